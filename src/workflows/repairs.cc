#include "workflows/repairs.h"

#include <algorithm>
#include <filesystem>

#include "base/url.h"
#include "capture/archive.h"
#include "evaluation/comparison/comparison.h"
#include "traffic/recording_reader.h"
#include "virtualize/services.h"
#include "virtualize/translation.h"

namespace tracelore {
namespace {

// The recorded service whose paths are most like the request's, among those of a host that it
// names.
std::string OriginFor(const Recording& recording, Request& request) {
  std::string host(FindHeader(request.headers, "host").value_or(""));
  if (request.target.starts_with(kHostPrefix)) {
    const std::size_t end =
        std::min(request.target.find('/', kHostPrefix.size()), request.target.size());
    host = request.target.substr(kHostPrefix.size(), end - kHostPrefix.size());
    request.target.erase(0, end);
  }
  std::tuple<bool, std::ptrdiff_t, std::string> best;
  for (const Session& session : recording.sessions) {
    for (const Exchange& exchange : session.exchanges) {
      const std::string& target = exchange.request.target;
      best = std::max(best, {HostOf(SplitUrl(exchange.origin).authority) == HostOf(host),
                             std::ranges::mismatch(target, request.target).in1 - target.begin(),
                             exchange.origin});
    }
  }
  return std::get<2>(best).empty() ? std::string(kModelBase) : std::get<2>(best);
}

void LeadToService(const Recording& recording, Exchange& exchange) {
  const std::string stand_in =
      std::exchange(exchange.origin, OriginFor(recording, exchange.request));
  Relink(exchange.request, stand_in, exchange.origin);
  Relink(exchange.response, stand_in, exchange.origin);
  SetHeader(exchange.request.headers, "Host", SplitUrl(exchange.origin).authority);
}

Status CheckAnswers(const Model& model, const Session& repair) {
  const std::unique_ptr<ModelSession> played = model.Open(1);
  played->Select(repair.name);
  const auto send = [&](const Request& request) -> StatusOr<Response> {
    return played->Respond({.request = request, .now = SystemTime(), .base = kModelBase}).response;
  };
  ASSIGN_OR_RETURN(
      const comparison::Compared compared,
      comparison::Compare(RoutedTraffic({repair}), {[](std::size_t) { return OkStatus(); }, send},
                          {.allows_writes = true}));
  if (compared.differences.empty()) return OkStatus();
  return BadInput(
      "the repair was not kept",
      "with it the stand-in would still differ (" + compared.differences[0].titles[0] + ")",
      "record the test again, or give the answer by a stub or an override");
}

StatusOr<std::string> WriteRepair(const Session& repair, const Sources& recordings) {
  ASSIGN_OR_RETURN(
      const std::unique_ptr<Archive> archive,
      Archive::Open({.path = recordings.RepairsFolder(), .secrets = recordings.secrets}));
  for (const Exchange& exchange : repair.exchanges)
    RETURN_IF_ERROR(archive->Add({repair.name}, exchange, {}));
  ASSIGN_OR_RETURN(const Archive::Summary kept, archive->Close());
  return kept.files.front();
}

}  // namespace

StatusOr<Relearned> KeepRepair(
    Session repair, const Sources& recordings,
    const std::function<StatusOr<std::shared_ptr<const Model>>(Sources&)>& learn) {
  ASSIGN_OR_RETURN(const Recording recording, recordings.Unread().ReadTraffic());
  for (Exchange& exchange : repair.exchanges) LeadToService(recording, exchange);
  std::error_code ignored;
  std::filesystem::create_directories(recordings.RepairsFolder(), ignored);
  ASSIGN_OR_RETURN(const std::string file, WriteRepair(repair, recordings));
  Sources with_repair = recordings.Unread();
  const StatusOr<std::shared_ptr<const Model>> model = learn(with_repair);
  const Status works = model.ok() ? CheckAnswers(**model, repair) : model.status();
  if (works.ok()) return Relearned{*model, file};
  std::filesystem::remove(file, ignored);
  // Only if it is empty.
  std::filesystem::remove(recordings.RepairsFolder(), ignored);
  return works;
}

void RetireRepairs(const std::string& recordings, const std::string& session,
                   const Remark& remark) {
  namespace fs = std::filesystem;
  Sources sources;
  sources.paths = {recordings};
  std::error_code error;
  const std::vector<fs::path> files(fs::directory_iterator(sources.RepairsFolder(), error), {});
  for (const fs::path& file : files) {
    if (RecordingName(file.filename().string()) != session) continue;
    const fs::path hidden = file.parent_path() / ("." + file.filename().string());
    fs::rename(file, hidden, error);
    remark(error ? "warning: this repair hides what was just recorded; delete it: " + file.string()
                 : "the recording replaces a repair, which is now " + hidden.string());
  }
}

}  // namespace tracelore
