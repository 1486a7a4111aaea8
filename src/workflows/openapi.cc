#include <filesystem>

#include "base/json.h"
#include "base/yaml.h"
#include "openapi/document_writer.h"
#include "traffic/addresses.h"
#include "traffic/recording_reader.h"
#include "traffic/session_lines.h"
#include "virtualize/services.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

struct Described {
  std::vector<Session> sessions;
  std::vector<std::string> routes;
  std::vector<std::vector<std::string>> services;  // That of the sessions comes first.
};

StatusOr<Described> FromModel(const ModelFile& model, const std::vector<std::string>& hosts) {
  Described described;
  const ModelFile* chosen = nullptr;
  for (std::size_t i = 0; i <= model.others.size(); ++i) {
    const ModelFile& service = i == 0 ? model : model.others[i - 1];
    if (!IsAtAnyOf(service.origins.empty() ? "" : service.origins[0], hosts)) continue;
    described.services.push_back(service.origins);
    if (chosen == nullptr) chosen = &service;
  }
  if (chosen == nullptr)
    return BadInput("--only-host", "the model has no such host", "`hosts` in the model lists them");
  if (!IsOneOf(model.engine, {"state", "replay"}) || chosen->bulk.empty())
    return BadInput(model.name, "this model keeps no exchanges to take schemas from",
                    "give the recordings in its place");
  ASSIGN_OR_RETURN(described.sessions,
                   FromSessionLines(chosen->bulk, model.name, chosen->bulk_line));
  for (const std::string& name : chosen->program["operations"].keys())
    described.routes.push_back(name.substr(0, name.find(' ', name.find(' ') + 1)));
  return described;
}

StatusOr<Described> FromRecordings(Sources& sources) {
  EngineOptions options;
  RETURN_IF_ERROR(ReadSettings(sources.settings, options));
  ASSIGN_OR_RETURN(const Recording recording, sources.ReadUsableTraffic());
  Described described{.routes = options.routes, .services = FindServices(recording.sessions)};
  described.sessions = SessionsAt(recording.sessions, described.services[0]);
  std::erase(described.services[0], "");
  return described;
}

}  // namespace

Status Run(OpenApiCommand& command, const Style& /*style*/, std::ostream& out) {
  Sources& sources = command.sources;
  const std::string title =
      RecordingName(std::filesystem::path(sources.paths.front()).filename().string());
  ASSIGN_OR_RETURN(const std::optional<ModelFile> model, sources.ReadModel());
  ASSIGN_OR_RETURN(Described described,
                   model ? FromModel(*model, sources.only_hosts) : FromRecordings(sources));
  if (described.services.size() > 1)
    sources.remark(
        "this describes only the busiest of several services; --only-host chooses another");
  const Tree document =
      OpenApiDocument(RoutedTraffic(std::move(described.sessions), described.routes),
                      title.empty() ? "Service" : title, described.services[0]);
  out << (command.format == "json" ? ToJson(document) + "\n" : ToYaml(document, true));
  return OkStatus();
}

}  // namespace tracelore
