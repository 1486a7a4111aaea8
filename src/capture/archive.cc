#include "capture/archive.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <thread>

#include "base/output.h"

namespace tracelore {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileNameBytes = 120;
// Another recorder holds an earlier file only while it rewrites it.
constexpr int kHoldAttempts = 20;
constexpr std::chrono::milliseconds kLongestHoldPause(20);

// A client chooses the name, so it must not lead elsewhere.
std::string FileName(const std::string& session) {
  std::string name = session.substr(0, kMaxFileNameBytes);
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '_');
  return name;
}

template <typename IsTaken>
std::string FreeName(const std::string& wanted, const IsTaken& is_taken) {
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}~{}", wanted, number);
  return name;
}

}  // namespace

StatusOr<std::unique_ptr<Archive>> Archive::Open(const ArchiveOptions& options) {
  auto archive = std::make_unique<Archive>();
  archive->options_ = options;
  RETURN_IF_ERROR(Redactor::For(options.secrets, 0).status());
  const fs::path path = options.path;
  std::error_code error;
  if (path == "-" || fs::is_other(path, error) ||
      IsOneOf(path.extension().string(), {".gz", ".zst"}))
    return BadInput(options.path,
                    "a recording is written as it grows, so it cannot be a stream or compressed",
                    "give -o a .har file or a folder");
  archive->is_folder_ =
      fs::is_directory(path, error) || (!path.has_extension() && !fs::exists(path, error));
  const fs::path folder = archive->is_folder_ ? path : fs::absolute(path).parent_path();
  if (fs::create_directories(folder, error); error)
    return BadInput(options.path, fmt::format("its folder cannot be made ({})", error.message()),
                    "give -o another path");
  ASSIGN_OR_RETURN(
      archive->claim_,
      archive->is_folder_
          ? OutputClaim::OnFolder(options.path, options.overwrites && !options.shares_folder)
          : OutputClaim::OnFile(options.path));
  if (!archive->is_folder_) RETURN_IF_ERROR(HarFile::Check(options.path, !options.overwrites));
  if (archive->is_folder_) archive->ListEarlierFiles();
  ASSIGN_OR_RETURN(archive->redactor_, Redactor::For(options.secrets, archive->ChooseSalt()));
  return archive;
}

// Each further salt in one place would rule out more guesses at a password.
std::uint32_t Archive::ChooseSalt() const {
  std::optional<std::uint32_t> salt = is_folder_ ? std::nullopt : HarFile::SaltIn(options_.path);
  std::error_code error;
  for (fs::directory_iterator file(options_.path, error), end; !salt && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".har") salt = HarFile::SaltIn(file->path());
  }
  return salt.value_or(std::random_device()());
}

void Archive::ListEarlierFiles() {
  std::error_code error;
  for (fs::directory_iterator file(options_.path, error), end; file != end; file.increment(error)) {
    const fs::path& path = file->path();
    if (path.extension() == ".har" && file->is_regular_file(error)) earlier_.try_emplace(path);
  }
}

std::string Archive::PathOf(const std::string& session, bool may_replace) const {
  if (!is_folder_) return options_.path;
  const auto path_of = [&](const std::string& name) {
    return (fs::path(options_.path) / (name + ".har")).string();
  };
  return path_of(FreeName(FileName(session), [&](const std::string& name) {
    const std::string path = path_of(name);
    const auto is_there = [&](const auto& own) { return own.second.path() == path; };
    if (files_.contains(path) || finished_.contains(path) ||
        (may_replace && std::ranges::any_of(files_, is_there)))
      return true;
    if (may_replace) return !HarFile::Check(path, false).ok() || !claim_.Hold(name + ".har");
    // Making the file takes the name before another recorder can.
    std::FILE* made = std::fopen(path.c_str(), "wxe");
    if (made == nullptr) return errno == EEXIST;
    std::fclose(made);
    return false;
  }));
}

StatusOr<HarFile*> Archive::FileAt(const std::string& path, bool is_draft) {
  if (const auto open = files_.find(path); open != files_.end()) return &open->second;
  const fs::path own = path;
  if (is_folder_) claim_.Hold(own.filename());
  if (!is_draft) earlier_.erase(path);
  if (!is_draft && options_.overwrites && options_.is_same_run)
    overwritten_[path] = HarFile::OwnText(path);
  // Hidden, so that it is not read with its folder.
  const fs::path draft = own.parent_path() / ("." + own.filename().string() + ".draft");
  ASSIGN_OR_RETURN(HarFile file, HarFile::Open(is_draft ? draft : own, !options_.overwrites));
  return &(files_[path] = std::move(file));
}

Status Archive::RenameIfPurged(HarFile& file, const std::set<std::string>& old_pages) {
  const std::string stem = fs::path(file.path()).stem();
  for (const std::string& old : old_pages) {
    if (file.HasPage(old) || !stem.starts_with(FileName(old))) continue;
    const std::string path = PathOf(redactor_.WithoutKnown(old), false);
    claim_.Hold(fs::path(path).filename());
    return file.MoveTo(path);
  }
  return OkStatus();
}

Status Archive::PurgeEarlierFile(const std::string& path, std::deque<TextFilter>& filters,
                                 std::span<const std::string> secrets) {
  if (filters.empty()) {
    std::size_t bytes = 0;
    filters.emplace_back();
    for (const std::string& line : Split(HarFile::OwnText(path), "\n")) {
      if (bytes >= filters.size() * TextFilter::kFittingBytes) filters.emplace_back();
      filters.back().Add(line);
      bytes += line.size();
    }
  }
  const auto may_hold = [&](const TextFilter& filter) {
    return std::ranges::any_of(secrets, [&](const auto& secret) { return filter.MayHold(secret); });
  };
  if (std::ranges::none_of(filters, may_hold) ||
      !HarFile::HoldsSecret(HarFile::OwnText(path), redactor_))
    return OkStatus();
  const std::string name = fs::path(path).filename();
  for (int attempt = 1; !claim_.Hold(name); ++attempt) {
    claim_.Release(name);
    // A recorder that is still adding to it would lose exchanges.
    if (attempt == kHoldAttempts) return OkStatus();
    std::this_thread::sleep_for(kLongestHoldPause * (std::random_device()() % 100) / 100);
  }
  const absl::Cleanup release = [&] { claim_.Release(name); };
  if (std::error_code moved; !fs::exists(path, moved)) return OkStatus();
  ASSIGN_OR_RETURN(HarFile file, HarFile::Open(path, true));
  const std::set<std::string> pages = file.pages();
  RETURN_IF_ERROR(file.PurgeAll(redactor_));
  RETURN_IF_ERROR(RenameIfPurged(file, pages));
  if (file.path() == path) return OkStatus();
  claim_.Release(fs::path(file.path()).filename());
  earlier_.try_emplace(file.path());
  return OkStatus();
}

// A value may show itself to be a secret only now, as when it is first sent as a credential.
Status Archive::PurgeLateFinds() {
  while (purged_ < redactor_.known().sources().size()) {
    const std::vector<std::string>& all = redactor_.known().sources();
    const std::vector<std::string> fresh(all.begin() + static_cast<std::ptrdiff_t>(purged_),
                                         all.end());
    for (auto& [path, file] : files_) {
      // Only a folder's files have few pages, and names that follow from them.
      const std::set<std::string> pages = is_folder_ ? file.pages() : std::set<std::string>();
      RETURN_IF_ERROR(file.Purge(fresh, redactor_));
      RETURN_IF_ERROR(RenameIfPurged(file, pages));
    }
    for (auto& [path, filters] : earlier_) RETURN_IF_ERROR(PurgeEarlierFile(path, filters, fresh));
    purged_ += fresh.size();
  }
  return OkStatus();
}

Status Archive::Write(const SessionId& session, Exchange& exchange, HarNotes& notes) {
  redactor_.ReplaceEvident(exchange);
  redactor_.ReplaceRecurring(exchange);
  auto place = places_.find(session);
  const auto test = tests_.find(session.name);
  if (test != tests_.end()) test->second &= notes.failure.empty();
  // A service that is down must not cost the recording that is there.
  const bool would_replace =
      options_.overwrites && (is_folder_ ? place == places_.end() : files_.empty());
  if (!notes.failure.empty() && would_replace) {
    ++summary_.unanswered;
    return PurgeLateFinds();
  }
  if (place == places_.end()) {
    const std::string name = redactor_.SessionName(session.name);
    ASSIGN_OR_RETURN(HarFile* const file,
                     FileAt(PathOf(name, options_.overwrites), test != tests_.end()));
    RETURN_IF_ERROR(PurgeLateFinds());
    const auto is_taken = [&](const std::string& page) { return file->HasPage(page); };
    place = places_.emplace(session, Place{FreeName(name, is_taken), file}).first;
    ++summary_.sessions;
  }
  RETURN_IF_ERROR(PurgeLateFinds());
  notes.page = redactor_.WithoutKnown(place->second.page);
  notes.failure = redactor_.WithoutKnown(notes.failure);
  const std::pair described(place->second.file, notes.descriptors);
  if (described_.contains(described)) notes.descriptors.clear();
  RETURN_IF_ERROR(place->second.file->Append(exchange, notes));
  described_.insert(described);
  ++(notes.failure.empty() ? summary_.exchanges : summary_.unanswered);
  return OkStatus();
}

Status Archive::Add(const SessionId& session, Exchange exchange, HarNotes notes) {
  const std::lock_guard lock(mutex_);
  Status written = Write(session, exchange, notes);
  failure_.Update(written);
  return written;
}

bool Archive::IsSameRun(const std::string& old, const HarFile& file) {
  const bool is_same = !old.empty() && options_.is_same_run &&
                       !HarFile::HoldsSecret(old, redactor_) &&
                       options_.is_same_run(old, HarFile::OwnText(file.path()));
  summary_.unchanged_files += is_same ? 1 : 0;
  return is_same;
}

Status Archive::FinishFile(const std::string& opened_as, HarFile& file) {
  RETURN_IF_ERROR(file.Finish());
  summary_.files.push_back(file.path());
  const std::string& old = overwritten_[opened_as];
  return IsSameRun(old, file) ? WriteWholeFile(file.path(), old) : OkStatus();
}

Status Archive::FinishDraft(const std::string& path, HarFile& draft, bool is_kept) {
  RETURN_IF_ERROR(draft.Finish());
  const fs::path own = path;
  finished_.insert(path);
  if (is_kept) summary_.files.push_back(path);
  if (!is_kept || IsSameRun(HarFile::OwnText(path), draft)) {
    std::error_code only_litter;
    fs::remove(draft.path(), only_litter);
    return OkStatus();
  }
  RETURN_IF_ERROR(draft.MoveTo(own.parent_path() / redactor_.WithoutKnown(own.filename())));
  earlier_[draft.path()].clear();
  return OkStatus();
}

void Archive::BeginTest(const std::string& session) {
  const std::lock_guard lock(mutex_);
  failure_.Update(FinishTest(session, false));
  if (is_folder_ && options_.overwrites) tests_[session] = true;
}

Status Archive::FinishTest(const std::string& session, bool is_whole) {
  const auto test = tests_.extract(session);
  if (!test) return OkStatus();
  Status outcome;
  bool is_kept = false;
  for (auto place = places_.lower_bound({session});
       place != places_.end() && place->first.name == session; place = places_.erase(place)) {
    HarFile* const file = place->second.file;
    const auto open =
        std::ranges::find_if(files_, [&](const auto& own) { return &own.second == file; });
    const std::string& path = open->first;
    std::error_code missing;
    is_kept = is_whole && (test.mapped() || !fs::exists(path, missing));
    if (is_whole && !is_kept)
      outcome = BadInput(path, "a request got no answer, so this file stays as it was",
                         "check the real service, or delete the file to record the test anyway");
    failure_.Update(FinishDraft(path, *file, is_kept));
    claim_.Release(fs::path(path).filename());
    std::erase_if(described_, [&](const auto& schema) { return schema.first == file; });
    files_.erase(open);
  }
  if (is_kept && options_.on_test_recorded) options_.on_test_recorded(session);
  return outcome;
}

Status Archive::EndTest(const std::string& session, bool is_whole) {
  const std::lock_guard lock(mutex_);
  const Status outcome = FinishTest(session, is_whole);
  return failure_.ok() ? outcome : failure_;
}

StatusOr<Archive::Summary> Archive::Close() {
  const std::lock_guard lock(mutex_);
  while (!tests_.empty()) failure_.Update(FinishTest(std::string(tests_.begin()->first), false));
  for (auto& [path, file] : files_) failure_.Update(FinishFile(path, file));
  if (std::error_code missing; !is_folder_ && !fs::exists(options_.path, missing) && files_.empty())
    failure_.Update(FileAt(options_.path).status());
  RETURN_IF_ERROR(failure_);
  summary_.redacted = redactor_.counts();
  return summary_;
}

}  // namespace tracelore
