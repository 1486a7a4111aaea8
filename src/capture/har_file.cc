#include "capture/har_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/formats.h"
#include "base/input.h"
#include "base/json.h"
#include "base/output.h"
#include "base/text.h"
#include "traffic/recording_reader.h"

namespace tracelore {
namespace {

// The creator's version is that of this layout.
const std::string& FirstLine() {
  static const std::string line = fmt::format("{}\"version\":\"{}\"}},\"entries\":[\n",
                                              kOwnHarStart, formats::kRecording.version);
  return line;
}

constexpr std::string_view kPagesStart = "],\"pages\":[\n";
constexpr std::string_view kEnd = "]}}\n";
constexpr std::string_view kSeparator = ",\n";
// Fewer bytes of pages are written again after each entry, which needs no gap.
constexpr std::size_t kCheapBytes = 4 << 10;
constexpr std::size_t kHeadBytes = 64 << 10;

StatusOr<std::string> ReadWhole(const std::string& path) {
  ASSIGN_OR_RETURN(Input input, Input::Open(path));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  return std::string(text);
}

// Nothing if the line is no entry with one of the redactor's secrets.
std::optional<std::string> Purged(std::string_view line, Redactor& redactor) {
  if (!redactor.known().OccursIn(line)) return std::nullopt;
  const Tree entry = ParseJson(line).value_or(Tree());
  HarNotes notes;
  Exchange exchange = ReadHarEntry(entry, notes);
  if (entry["request"].absent()) return std::nullopt;
  bool has_changed = redactor.ReplaceRecurring(exchange);
  for (std::string* note : {&notes.page, &notes.failure}) {
    const std::string old = std::exchange(*note, redactor.WithoutKnown(*note));
    has_changed |= old != *note;
  }
  return has_changed ? std::optional(HarEntry(exchange, notes)) : std::nullopt;
}

bool EntryHoldsSecret(std::string_view line, const Redactor& redactor) {
  const Substitutions& known = redactor.known();
  if (!known.OccursIn(line)) return false;
  const Tree entry = ParseJson(line).value_or(Tree());
  if (entry["request"].absent()) return false;
  HarNotes notes;
  Exchange exchange = ReadHarEntry(entry, notes);
  exchange.request.target.insert(0, entry["_mount"].text());
  return known.Apply(exchange.request) || known.Apply(exchange.response) ||
         redactor.WithoutKnown(notes.page) != notes.page;
}

// Returns an errno, or 0.
int WriteAll(int file, std::size_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) return errno;
    bytes.remove_prefix(written);
    offset += written;
  }
  return 0;
}

// Keeps the latest file open, for as long as its path leads to it.
class LatestFile {
 public:
  LatestFile() = default;
  LatestFile(const LatestFile&) = delete;
  LatestFile& operator=(const LatestFile&) = delete;
  ~LatestFile() { Close(); }

  // Returns an errno, or 0.
  int Write(const std::string& path, std::size_t offset, std::string_view bytes) {
    struct stat now {};
    if (stat(path.c_str(), &now) != 0) return errno;
    if (file_ < 0 || now.st_dev != opened_.st_dev || now.st_ino != opened_.st_ino ||
        now.st_mode != opened_.st_mode) {
      Close();
      file_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
      if (file_ < 0) return errno;
      opened_ = now;
    }
    // Taking the room first keeps a full disk from tearing the file. Unlike the zeros of fallocate,
    // spaces leave it valid if the program is killed next.
    const auto size = static_cast<std::size_t>(now.st_size);
    const std::size_t end = std::max(size, offset + bytes.size());
    const int error = WriteAll(file_, size, std::string(end - size, ' '));
    return error != 0 ? error : WriteAll(file_, offset, bytes);
  }

 private:
  void Close() {
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  int file_ = -1;
  struct stat opened_ {};
};

}  // namespace

Status HarFile::Check(const std::string& path, bool keeps_entries) {
  if (std::error_code missing; !std::filesystem::exists(path, missing)) return OkStatus();
  if (access(path.c_str(), W_OK) != 0) return CannotWrite(path);
  ASSIGN_OR_RETURN(Input input, Input::Open(path));
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kHeadBytes));
  RETURN_IF_ERROR(CheckOwnHarVersion(start, path));
  if (start.empty() || start.starts_with(FirstLine())) return OkStatus();
  if (!IsHar(start))
    return BadInput(path, "the recording would overwrite this file, which is no HAR file",
                    "give -o another path, or remove the file");
  if (!keeps_entries) return OkStatus();
  return BadInput(path, "this file is not as `record` leaves one, so nothing can be added to it",
                  "give -o another path, or replace it with --overwrite");
}

StatusOr<HarFile> HarFile::Open(std::string path, bool keeps_entries) {
  RETURN_IF_ERROR(Check(path, keeps_entries));
  std::string old;
  if (std::error_code missing; keeps_entries && std::filesystem::exists(path, missing)) {
    ASSIGN_OR_RETURN(old, ReadWhole(path));
  }
  HarFile file;
  file.path_ = std::move(path);
  RETURN_IF_ERROR(file.Rewrite(old, nullptr));
  return file;
}

std::string HarFile::OwnText(const std::string& path) {
  StatusOr<Input> input = Input::Open(path);
  if (!input.ok() || !input->Peek(kHeadBytes).value_or("").starts_with(FirstLine())) return "";
  return std::string(input->ReadRest().value_or(""));
}

bool HarFile::HoldsSecret(std::string_view lines, const Redactor& redactor) {
  return std::ranges::any_of(Split(lines, "\n"), [&](const std::string& line) {
    return EntryHoldsSecret(line, redactor);
  });
}

Status HarFile::MoveTo(const std::string& path) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) return CannotWrite(path);
  path_ = path;
  return OkStatus();
}

std::optional<std::uint32_t> HarFile::SaltIn(const std::string& path) {
  const std::string text = ReadWhole(path).value_or("");
  for (auto found = Mask::Find(text, 0); found; found = Mask::Find(text, found->first + 1)) {
    const auto [start, size] = *found;
    if (text[start] == 'M' || (start > 0 && text[start - 1] == '"'))
      return Mask::Parse(text.substr(start, size))->salt;
  }
  return std::nullopt;
}

void HarFile::AddPage(const std::string& id, Time start) {
  if (page_ids_.insert(id).second)
    pages_.append(pages_.empty() ? "" : kSeparator).append(ToJson(HarPage(id, start))).append("\n");
}

Status HarFile::Rewrite(std::string_view old, Redactor* redactor) {
  std::string text = FirstLine();
  has_entries_ = false;
  pages_.clear();
  page_ids_.clear();
  for (std::string& line : Split(old, "\n")) {
    if (redactor != nullptr) line = Purged(line, *redactor).value_or(line);
    const Tree entry = ParseJson(line).value_or(Tree());
    if (entry["request"].absent()) continue;
    AddPage(entry["pageref"].text(),
            ParseTimestamp(entry["startedDateTime"].text()).value_or(Time()));
    text.append(std::exchange(has_entries_, true) ? kSeparator : "")
        .append(Trim(line))
        .append("\n");
  }
  entries_end_ = text.size();
  gap_ = 0;
  segments_.clear();
  return WriteWholeFile(path_, text.append(kPagesStart).append(pages_).append(kEnd));
}

Status HarFile::WriteAt(std::size_t offset, std::string_view bytes) const {
  thread_local LatestFile latest;
  const int error = latest.Write(path_, offset, bytes);
  if (error == 0) return OkStatus();
  return BadInput(path_, fmt::format("cannot be written ({})", std::strerror(error)),
                  "keep the file in place, on a disk with free space");
}

Status HarFile::Append(const Exchange& exchange, const HarNotes& notes) {
  const std::string line =
      fmt::format("{}{}\n", has_entries_ ? kSeparator : "", HarEntry(exchange, notes));
  const std::size_t old_pages = pages_.size();
  const std::size_t old_size = entries_end_ + gap_ + kPagesStart.size() + old_pages + kEnd.size();
  AddPage(notes.page, exchange.time);
  const bool fits = line.size() < gap_;
  const std::size_t gap = fits                          ? gap_ - line.size()
                          : pages_.size() < kCheapBytes ? 0
                                                        : pages_.size();
  Status written;
  if (!fits) {
    written = WriteAt(entries_end_, fmt::format("{}{}{}{}{}", line, std::string(gap, ' '),
                                                kPagesStart, pages_, kEnd));
  } else if (pages_.size() > old_pages) {
    written = WriteAt(old_size - kEnd.size(), pages_.substr(old_pages).append(kEnd));
  }
  if (fits && written.ok()) written = WriteAt(entries_end_, line);
  if (!written.ok()) {
    if (pages_.size() > old_pages) page_ids_.erase(notes.page);
    pages_.resize(old_pages);
    std::error_code reported_above;
    std::filesystem::resize_file(path_, old_size, reported_above);
    return written;
  }
  entries_end_ += line.size();
  gap_ = gap;
  has_entries_ = true;
  return OkStatus();
}

StatusOr<std::string> HarFile::ReadAt(std::size_t start, std::size_t end) const {
  std::string bytes(end - start, ' ');
  std::ifstream file(path_, std::ios::binary);
  if (file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes)))
    return bytes;
  return BadInput(path_, "cannot be read back", "keep the file in place while recording");
}

Status HarFile::IndexNewEntries() {
  std::size_t at = segments_.empty() ? FirstLine().size() : segments_.back().end;
  if (at == entries_end_) return OkStatus();
  ASSIGN_OR_RETURN(const std::string text, ReadAt(at, entries_end_));
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (segments_.empty() || at - segments_.back().start >= TextFilter::kFittingBytes)
      segments_.emplace_back().start = at;
    segments_.back().filter.Add(line);
    segments_.back().end = at += line.size();
    rest.remove_prefix(line.size());
  }
  return OkStatus();
}

Status HarFile::Purge(std::span<const std::string> secrets, Redactor& redactor) {
  RETURN_IF_ERROR(IndexNewEntries());
  for (Segment& segment : segments_) {
    const auto may_hold = [&](const std::string& secret) { return segment.filter.MayHold(secret); };
    if (std::ranges::none_of(secrets, may_hold)) continue;
    ASSIGN_OR_RETURN(const std::string text, ReadAt(segment.start, segment.end));
    std::string purged = text;
    bool masks = false;
    const bool has_changed = redactor.known().Apply(
        purged, [&](const std::string& to) { masks |= Mask::Parse(to).has_value(); });
    const auto is_secret = [&](const std::string& page) { return redactor.known().OccursIn(page); };
    // In place, the file stays valid wherever the write stops. A mask changes lengths and
    // checksums, and a word is a secret only in some places of an entry.
    if (masks || purged.size() != text.size() || HoldsSecret(purged, redactor) ||
        (has_changed && std::ranges::any_of(page_ids_, is_secret)))
      return PurgeAll(redactor);
    if (has_changed) RETURN_IF_ERROR(WriteAt(segment.start, purged));
  }
  return OkStatus();
}

Status HarFile::PurgeAll(Redactor& redactor) {
  ASSIGN_OR_RETURN(const std::string old, ReadWhole(path_));
  return Rewrite(old, &redactor);
}

Status HarFile::Finish() {
  if (gap_ == 0) return OkStatus();
  ASSIGN_OR_RETURN(const std::string old, ReadWhole(path_));
  return Rewrite(old, nullptr);
}

}  // namespace tracelore
