#include "workflows/model_cache.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "base/hash.h"
#include "base/json.h"
#include "base/output.h"
#include "base/own_program.h"
#include "engines/engines.h"
#include "traffic/session_lines.h"

namespace tracelore {
namespace {

namespace fs = std::filesystem;

// Room for the services of a few projects. Those that were not used for longest go first.
constexpr std::uintmax_t kMostCachedBytes = 256 << 20;

// Empty if there is none.
fs::path CacheFolder() {
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing changes the environment.
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  // NOLINTEND(concurrency-mt-unsafe)
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "tracelore";
  return home != nullptr && fs::path(home).is_absolute() ? fs::path(home) / ".cache/tracelore"
                                                         : fs::path();
}

std::string BeyondItsLine(const Exchange& exchange) {
  const Pseudonyms masks = exchange.pseudonyms.value_or(Pseudonyms());
  std::string text = fmt::format("{} {} {} {} {} {}", exchange.origin, exchange.duration.count(),
                                 exchange.is_callback, masks.sent, masks.answered, masks.marked);
  for (const Beat& beat : exchange.beats)
    text += fmt::format(" {} {}", static_cast<int>(beat.kind), beat.at.count());
  return text + "\n";
}

// Empty if nothing is to be cached, as when the program cannot be told from another version.
std::string WayOfLearning(const EngineOptions& options) {
  if (CacheFolder().empty() || IsSlowToLearn(options.engine)) return "";
  std::error_code unknown;
  const fs::path program = OwnProgram();
  const auto built = fs::last_write_time(program, unknown).time_since_epoch().count();
  const std::uintmax_t size = fs::file_size(program, unknown);
  if (unknown) return "";
  return fmt::format("{} {} {} {} {} {} {} {} {}\n", program.string(), built, size, options.engine,
                     options.history, options.copy, options.seed, options.is_one_service,
                     options.routes);
}

std::string ReadingName(const std::string& fingerprint, const EngineOptions& options) {
  const std::string way = WayOfLearning(options);
  return way.empty() || fingerprint.empty() ? "" : Sha256(way + fingerprint) + ".reading";
}

std::string EntryName(const std::vector<Session>& sessions, const EngineOptions& options) {
  std::string all = WayOfLearning(options);
  if (all.empty() || sessions.empty()) return "";
  for (const Tree& contract : *options.contracts) all += ToJson(contract);
  for (const Session& session : sessions) {
    all += "\n";
    for (const std::string& line : ToSessionLines({session})) all += Sha256(line);
    for (const Exchange& exchange : session.exchanges) all += BeyondItsLine(exchange);
  }
  return Sha256(all) + ".yaml";
}

void MakeRoom(const fs::path& folder) {
  std::error_code gone;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (fs::directory_iterator entry(folder, gone); entry != end(entry); entry.increment(gone))
    newest_first.emplace(entry->last_write_time(gone), entry->path());
  std::uintmax_t bytes = 0;
  for (const auto& [used, path] : newest_first) {
    const std::uintmax_t size = fs::file_size(path, gone);
    bytes += gone ? 0 : size;
    if (bytes > kMostCachedBytes) fs::remove(path, gone);
  }
}

// Empty if there is none.
std::string Fetch(const std::string& name) {
  const fs::path path = CacheFolder() / name;
  std::ostringstream cached;
  cached << std::ifstream(path, std::ios::binary).rdbuf();
  std::error_code missing;
  fs::last_write_time(path, fs::file_time_type::clock::now(), missing);
  return std::move(cached).str();
}

void Deposit(const std::string& name, std::string_view text) {
  const fs::path folder = CacheFolder();
  std::error_code unusable;
  fs::create_directories(folder, unusable);
  fs::permissions(folder, fs::perms::owner_all, unusable);
  if (!unusable && WriteWholeFile(folder / name, text).ok()) MakeRoom(folder);
}

}  // namespace

StatusOr<ModelFile> ModelCache::LearnOrRecall(std::vector<Session> sessions) {
  latest_entry_ = EntryName(sessions, options_);
  if (latest_entry_.empty()) return LearnModel(std::move(sessions), options_);
  StatusOr<ModelFile> model = ParseModelFile(Fetch(latest_entry_), ModelFile().name);
  if (model.ok()) return model;
  model = LearnModel(std::move(sessions), options_);
  if (model.ok()) Deposit(latest_entry_, FormatModelFile(*model));
  return model;
}

void ModelCache::NoteReading(const std::string& fingerprint, const Tree& protocols,
                             const std::vector<std::string>& remarks) const {
  const std::string name = ReadingName(fingerprint, options_);
  if (name.empty() || latest_entry_.empty()) return;
  Deposit(name, ToJson(Tree::Object({{"protocols", protocols},
                                     {"remarks", Tree::Strings(remarks)},
                                     {"entry", latest_entry_}})));
}

std::optional<ModelFile> ModelCache::RecallReading(const std::string& fingerprint,
                                                   std::vector<std::string>& remarks) const {
  const std::string name = ReadingName(fingerprint, options_);
  if (name.empty()) return std::nullopt;
  const Tree note = ParseJson(Fetch(name)).value_or(Tree());
  if (!note["entry"].text().ends_with(".yaml")) return std::nullopt;
  StatusOr<ModelFile> model = ParseModelFile(Fetch(note["entry"].text()), ModelFile().name);
  if (!model.ok()) return std::nullopt;
  model->protocols = note["protocols"];
  for (const Tree& remark : note["remarks"].items()) remarks.push_back(remark.text());
  return *std::move(model);
}

}  // namespace tracelore
