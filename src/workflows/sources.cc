#include "workflows/sources.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/hash.h"
#include "base/text.h"
#include "localize/digest/digest_file.h"
#include "localize/settings.h"
#include "openapi/contract_reader.h"
#include "store/trace_store.h"
#include "traces/trace_reader.h"
#include "traffic/addresses.h"
#include "traffic/formats/wiremock.h"
#include "traffic/recording_reader.h"
#include "traffic/redaction/redaction.h"
#include "traffic/rpc/recorded_calls.h"
#include "virtualize/settings.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOtherHost = "a request to a host that --only-host leaves out";
constexpr const char* kOtherKind = "a file of another kind in the folder";
constexpr const char* kRepairsEnding = ".repairs";
constexpr const char* kDefaultSettings = "tracelore.yaml";
// At a time, so that a large file takes no memory.
constexpr std::uintmax_t kHashedBytes = 1 << 20;

template <typename Options>
Status ReadSettingsInto(const std::string& path, Options& options) {
  if (path.empty() && !fs::exists(kDefaultSettings)) return OkStatus();
  ASSIGN_OR_RETURN(Input input, Input::Open(path.empty() ? kDefaultSettings : path));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  return ApplySettings(text, input.name(), options);
}

// At any depth, by name, and without hidden ones or the bodies of mappings.
std::vector<std::string> FilesIn(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.') ||
        entry->path().filename() == "__files") {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(error)) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

// Later ones are surer to be what a folder is about.
enum class Content : std::uint8_t { kOther, kRows, kTraffic, kSpans, kDigest };

bool HoldsDigest(Input& input) { return IsDigestFile(input.Peek(kDigestHeadBytes).value_or("")); }

Content Sniff(const std::string& path, const std::string& encoding) {
  StatusOr<Input> input = Input::Open(path, encoding);
  const std::string extension = fs::path(path).extension();
  if (!input.ok() || IsOneOf(extension, {".md", ".py", ".sh", ".html"})) return Content::kOther;
  if (HoldsDigest(*input)) return Content::kDigest;
  if (IsRecording(*input).value_or(false)) return Content::kTraffic;
  if (IsOneOf(extension, {".yaml", ".yml"})) return Content::kOther;
  const TraceContent content = SniffTraces(*input).value_or(TraceContent::kNone);
  return content == TraceContent::kSpans  ? Content::kSpans
         : content == TraceContent::kRows ? Content::kRows
                                          : Content::kOther;
}

}  // namespace

Status ReadSettings(const std::string& path, LocalizeOptions& options) {
  return ReadSettingsInto(path, options);
}

Status ReadSettings(const std::string& path, EngineOptions& options) {
  return ReadSettingsInto(path, options);
}

Status CheckMostlyUsable(const Skipped& skipped, std::size_t exchanges, std::string_view gate) {
  const auto unwanted = skipped.reasons().find(kOtherHost);
  const std::size_t lost =
      skipped.total() - (unwanted == skipped.reasons().end() ? 0 : unwanted->second.count);
  if (lost <= exchanges) return OkStatus();
  return NoVerdict(gate,
                   fmt::format("{} of {} recorded exchanges are unusable", lost, lost + exchanges),
                   "`tracelore inspect` says why; record them again");
}

Status Sources::ExpandFolders(std::optional<bool> wants_traffic) {
  for (const std::string& path : std::exchange(paths, {})) {
    if (std::error_code missing; !fs::is_directory(path, missing)) {
      paths.push_back(path);
      continue;
    }
    std::vector<std::pair<Content, std::string>> files;
    Content best = Content::kOther;
    for (const std::string& file : FilesIn(path)) {
      const Content content = files.emplace_back(Sniff(file, encoding), file).first;
      if (wants_traffic.value_or(content == Content::kTraffic) == (content == Content::kTraffic))
        best = std::max(best, content);
    }
    if (best == Content::kOther) {
      return BadInput(path,
                      fmt::format("this folder holds no {} in a known format",
                                  wants_traffic == true ? "recordings" : "traces"),
                      "name the files, to see why each is refused");
    }
    for (const auto& [content, file] : files) {
      (content == best ? paths : passed_over_).push_back(file);
      names_[file] = fs::path(file).lexically_relative(path);
    }
  }
  return OkStatus();
}

void Sources::CountPassedOver(Skipped& skipped) const {
  for (const std::string& file : passed_over_) skipped.Add(kOtherKind, file);
}

StatusOr<Input*> Sources::First() {
  RETURN_IF_ERROR(ExpandFolders(std::nullopt));
  ASSIGN_OR_RETURN(Input input, Take(0));
  return &first_.emplace(std::move(input));
}

StatusOr<Input> Sources::Take(std::size_t index) {
  if (index > 0 || !first_) return Input::Open(paths[index], encoding);
  Input input = std::move(*first_);
  first_.reset();
  return input;
}

Sources Sources::Unread() const {
  Sources copy;
  copy.paths = paths;
  copy.encoding = encoding;
  copy.secrets = secrets;
  copy.only_hosts = only_hosts;
  copy.schemas = schemas;
  return copy;
}

Sources Sources::Listed() const {
  Sources copy = Unread();
  copy.passed_over_ = passed_over_;
  copy.names_ = names_;
  return copy;
}

std::string Sources::RepairsFolder() const {
  std::error_code missing;
  return fs::is_directory(paths.front(), missing) ? (fs::path(paths.front()) / "repairs").string()
                                                  : paths.front() + kRepairsEnding;
}

bool Sources::IsStore() const { return paths.size() == 1 && TraceStore::IsStore(paths.front()); }

StatusOr<TraceData> Sources::ReadFromServer(const LocalizeOptions& options) const {
  TraceReader reader(options.real_values);
  ASSIGN_OR_RETURN(const Harvest harvest,
                   server.Read(options, [&](Input& input) { return reader.Read(input); }));
  ASSIGN_OR_RETURN(TraceData data, reader.Finish());
  data.files.resize(1);
  if (!harvest.gap.empty()) data.gaps.push_back(harvest.gap);
  if (server.since.empty())
    data.notes.push_back(
        fmt::format("These are the traces since {}; --since chooses another start.",
                    FormatTimestamp(std::chrono::floor<std::chrono::seconds>(harvest.since))));
  return data;
}

StatusOr<TraceData> Sources::ReadTraceData(const LocalizeOptions& options) {
  if (server.api != nullptr) return ReadFromServer(options);
  if (IsStore()) return TraceStore::ReadTraces(paths.front());
  RETURN_IF_ERROR(ExpandFolders(false));
  TraceReader reader(options.real_values, options.log_format);
  CountPassedOver(reader.skipped());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    ASSIGN_OR_RETURN(Input input, Take(i));
    if (i % (paths.size() / 20 + 1) == 0) options.Announce("reading " + input.name());
    if (IsRecording(input).value_or(false)) {
      return BadInput(AtLine(input.name(), 1), "this is recorded HTTP traffic, not traces",
                      "give it to `tracelore learn`, or inspect it on its own");
    }
    if (HoldsDigest(input))
      return BadInput(input.name(), "this is a digest, where single traces are needed",
                      "give digests alone, to `localize`, or merge them with `digest`");
    RETURN_IF_ERROR(reader.Read(input));
  }
  return reader.Finish();
}

StatusOr<PreparedTraces> Sources::ReadTraces(LocalizeOptions options, const std::string& settings) {
  RETURN_IF_ERROR(ReadSettings(settings, options));
  if (server.api != nullptr) {
    server.since = std::exchange(options.since, "");
    server.until = std::exchange(options.until, "");
  }
  if (AreFiles()) {
    RETURN_IF_ERROR(ExpandFolders(false));
    ASSIGN_OR_RETURN(Input* const first, First());
    if (HoldsDigest(*first)) {
      TraceDigest digest({~std::size_t{0}, ~std::size_t{0}});
      RETURN_IF_ERROR(ReadInto(digest, options, [](Input& input) {
                        return BadInput(input.name(), "these traces cannot be read beside digests",
                                        "merge them with `tracelore digest` first");
                      }).status());
      return PrepareDigest(digest, options, paths.front());
    }
  }
  ASSIGN_OR_RETURN(TraceData data, ReadTraceData(options));
  return Prepare(std::move(data), options);
}

StatusOr<std::string> Sources::ReadInto(TraceDigest& digest, const LocalizeOptions& options,
                                        const std::function<Status(Input&)>& read_traces) {
  if (server.api != nullptr) {
    ASSIGN_OR_RETURN(const Harvest harvest, server.Read(options, read_traces));
    return harvest.gap;
  }
  RETURN_IF_ERROR(ExpandFolders(false));
  for (std::size_t i = 0; i < paths.size(); ++i) {
    ASSIGN_OR_RETURN(Input input, Take(i));
    RETURN_IF_ERROR(HoldsDigest(input) ? MergeDigests(input, digest) : read_traces(input));
  }
  return std::string();
}

bool Sources::IsFromFolder(const std::string& place) const {
  return names_.contains(place.substr(0, place.rfind(": mapping ")));
}

Status Sources::ReadFile(std::size_t index, Recording& recording, std::vector<Tree>& contracts) {
  ASSIGN_OR_RETURN(Input input, Take(index));
  RETURN_IF_ERROR(
      ReadRecording(input, recording, IsFromFolder(paths[index]) ? names_[paths[index]] : ""));
  for (const ApiDocument& document : std::exchange(recording.documents, {})) {
    std::vector<std::string> warnings;
    ASSIGN_OR_RETURN(Tree contract, ReadContract(document, recording.side_files, warnings));
    contracts.push_back(std::move(contract));
    for (const std::string& warning : warnings) remark("warning: " + warning);
  }
  return OkStatus();
}

void Sources::NamePassedOver(Recording& recording) const {
  std::vector<std::string> unused;
  for (const std::string& file : passed_over_) {
    if (std::error_code error;
        recording.side_files.contains(fs::weakly_canonical(fs::absolute(file, error), error)))
      continue;
    recording.ignored.Add(kOtherKind, unused.emplace_back(file));
  }
  if (!unused.empty()) remark("these are no recordings, and are not used: " + Join(unused, ", "));
  if (!recording.mangled.empty())
    remark(fmt::format(
        "warning: {} should hold JSON that does not parse, as when a filter has replaced a secret; "
        "such a body is only replayed as text. The first is {}",
        Counted(static_cast<double>(recording.mangled.size()), "exchange"), recording.mangled[0]));
}

std::string Sources::RepairsBeside() const {
  if (paths.empty() || IsFromFolder(paths.front())) return "";
  const std::string repairs = paths.front() + kRepairsEnding;
  const auto is_inside = [&](const std::string& path) { return path.starts_with(repairs); };
  return FilesIn(repairs).empty() || std::ranges::any_of(paths, is_inside) ? "" : repairs;
}

std::string Sources::Fingerprint() const {
  if (!schemas.empty()) return "";
  std::string all = fmt::format("{} {} {} {} {} {} {} {} {} {}", std::tuple(encoding), only_hosts,
                                secrets.names, secrets.harmless, secrets.patterns, secrets.enabled,
                                secrets.takes_namesakes, paths, names_, passed_over_);
  std::vector<std::string> files = FilesIn(RepairsBeside());
  all += fmt::format("{}", files);
  files.insert(files.end(), paths.begin(), paths.end());
  for (const std::string& file : files) {
    std::error_code unknown;
    const std::uintmax_t size = fs::file_size(file, unknown);
    if (unknown || file == "-") return "";
    std::ifstream bytes(file, std::ios::binary);
    std::string part(std::min(size + 1, kHashedBytes), '\0');
    while (bytes.read(part.data(), std::ssize(part))) all += Sha256(part);
    if (!bytes.eof()) return "";
    all += Sha256(std::string_view(part).substr(0, bytes.gcount())) + "\n";
  }
  return Sha256(all);
}

StatusOr<Recording> Sources::ReadFiles() {
  if (const std::string repairs = RepairsBeside(); !repairs.empty()) paths.push_back(repairs);
  RETURN_IF_ERROR(ExpandFolders(true));
  Recording recording;
  std::vector<Tree> contracts;
  std::vector<std::pair<std::string, Status>> unread;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Status read = ReadFile(i, recording, contracts);
    if (!read.ok() && !IsFromFolder(paths[i])) return read;
    if (!read.ok()) unread.emplace_back(paths[i], read);
  }
  if (unread.size() == paths.size()) return unread[0].second;
  for (const auto& [file, cause] : unread) {
    // It only looked like one, as a part of an OpenAPI document does.
    if (absl::IsNotFound(cause)) {
      passed_over_.push_back(file);
      continue;
    }
    recording.skipped.Add("a file that cannot be read", file);
    remark("warning: left out " + std::string(cause.message()));
  }
  NamePassedOver(recording);
  contracts_ = std::make_shared<std::vector<Tree>>(std::move(contracts));
  return recording;
}

StatusOr<std::vector<Mapping>> Sources::ReadMappings() {
  ASSIGN_OR_RETURN(Recording recording, ReadFiles());
  if (recording.sessions.empty() && contracts_->empty()) {
    std::ranges::stable_sort(recording.mappings, {}, InsertionIndex);
    return std::move(recording.mappings);
  }
  return BadInput(paths.front(), "this holds recordings, not WireMock mappings",
                  "give it without --stubs");
}

StatusOr<std::optional<ModelFile>> Sources::ReadModel() {
  ASSIGN_OR_RETURN(Input* const first, First());
  ASSIGN_OR_RETURN(const std::string_view start, first->Peek(4096));
  if (IsModelFile(start)) {
    if (paths.size() > 1)
      return BadInput(paths[1], "a model cannot be combined with other files",
                      "give one model, or only recordings");
    ASSIGN_OR_RETURN(const std::string_view text, first->ReadRest());
    return ParseModelFile(text, first->name());
  }
  ASSIGN_OR_RETURN(const bool is_traffic, IsRecording(*first));
  if (is_traffic) return std::nullopt;
  return BadInput(
      AtLine(first->name(), 1), "this is neither a model nor recorded HTTP traffic",
      "give a model from `tracelore learn`, HAR files, cassettes, mappings or an OpenAPI document");
}

StatusOr<Recording> Sources::ReadTraffic() {
  ASSIGN_OR_RETURN(Recording recording, ReadFiles());
  FinishRecording(recording);
  for (Session& session : recording.sessions) {
    std::erase_if(session.exchanges, [&](const Exchange& exchange) {
      const bool is_other = !exchange.is_callback && !IsAtAnyOf(exchange.origin, only_hosts);
      if (is_other) recording.skipped.Add(kOtherHost, session.name);
      return is_other;
    });
  }
  ASSIGN_OR_RETURN(rpc::Schema schema, rpc::ReadSchema(schemas));
  rpc::Codec codec = rpc::Unify(std::move(schema), recording);
  if (!schemas.empty() && !codec.forms.empty() &&
      std::ranges::none_of(codec.forms, [](const auto& form) { return form.second.is_named; }))
    remark(
        "warning: the schema of --proto fits none of the recorded calls, so their fields go by "
        "number");
  RETURN_IF_ERROR(Redact(recording, secrets));
  protocols_ = SetProtocolsAside(std::move(codec), recording);
  return recording;
}

StatusOr<Recording> Sources::ReadUsableTraffic() {
  ASSIGN_OR_RETURN(Recording recording, ReadTraffic());
  if (const auto count = static_cast<double>(protocols_.conversations.size()); count > 0)
    remark(fmt::format("left out {}, which only `learn` and `serve` use",
                       Counted(count, "conversation")));
  RETURN_IF_ERROR(CheckUsable(recording));
  return recording;
}

Status Sources::CheckUsable(const Recording& recording) const {
  if (!recording.sessions.empty()) return OkStatus();
  const auto& reasons = recording.skipped.reasons();
  if (reasons.empty())
    return BadInput(paths.front(), "it holds no exchanges", "record some traffic first");
  return BadInput(reasons.begin()->second.places.front(),
                  fmt::format("{}, and no other entry is usable", reasons.begin()->first),
                  "record again, and save the responses with their content");
}

}  // namespace tracelore
