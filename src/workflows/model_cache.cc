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

// Empty if the program cannot be told from another version.
std::string EntryName(const std::vector<Session>& sessions, const EngineOptions& options) {
  std::error_code unknown;
  const fs::path program = OwnProgram();
  const auto built = fs::last_write_time(program, unknown).time_since_epoch().count();
  std::string all = fmt::format("{} {} {} {} {} {} {} {} {}\n", program.string(), built,
                                fs::file_size(program, unknown), options.engine, options.history,
                                options.copy, options.seed, options.is_one_service, options.routes);
  if (unknown) return "";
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

}  // namespace

StatusOr<ModelFile> LearnOrRecall(std::vector<Session> sessions, const EngineOptions& options) {
  const fs::path folder = CacheFolder();
  const bool can_cache = !folder.empty() && !sessions.empty() && !IsSlowToLearn(options.engine);
  const std::string name = can_cache ? EntryName(sessions, options) : "";
  if (name.empty()) return LearnModel(std::move(sessions), options);

  std::error_code unusable;
  std::ostringstream cached;
  cached << std::ifstream(folder / name, std::ios::binary).rdbuf();
  StatusOr<ModelFile> model = ParseModelFile(cached.view(), ModelFile().name);
  if (model.ok()) {
    fs::last_write_time(folder / name, fs::file_time_type::clock::now(), unusable);
    return model;
  }
  model = LearnModel(std::move(sessions), options);
  if (!model.ok()) return model;
  fs::create_directories(folder, unusable);
  fs::permissions(folder, fs::perms::owner_all, unusable);
  if (!unusable && WriteWholeFile(folder / name, FormatModelFile(*model)).ok()) MakeRoom(folder);
  return model;
}

}  // namespace tracelore
