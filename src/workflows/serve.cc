#include "traffic/recording_reader.h"
#include "workflows/commands.h"
#include "workflows/overrides_file.h"
#include "workflows/stand_in_server.h"

namespace tracelore {
namespace {

StatusOr<ModelFile> ReadOrLearn(ServeCommand& command) {
  Sources& sources = command.sources;
  ASSIGN_OR_RETURN(Input* const first, sources.First());
  ASSIGN_OR_RETURN(const std::string_view start, first->PeekText(4096));
  if (IsModelFile(start)) {
    if (sources.paths.size() > 1) {
      return BadInput(sources.paths[1], "a model cannot be combined with other files",
                      "serve one model, or only recordings");
    }
    if (command.overrides.empty()) command.overrides = FindOverrides(sources.paths.front());
    ASSIGN_OR_RETURN(const std::string_view text, first->ReadRest());
    return ParseModelFile(text, first->name());
  }
  ASSIGN_OR_RETURN(const bool is_traffic, IsRecording(*first));
  if (!is_traffic) {
    return BadInput(AtLine(first->name(), 1), "this is neither a model nor recorded HTTP traffic",
                    "give a model from `tracelore learn`, or a HAR file");
  }
  ASSIGN_OR_RETURN(Recording recording, sources.ReadUsableTraffic());
  return LearnModel(std::move(recording.sessions), command.options);
}

StatusOr<std::unique_ptr<HttpServer>> Start(ServeCommand& command) {
  ASSIGN_OR_RETURN(ModelFile file, ReadOrLearn(command));
  command.options.Announce("");
  if (!command.overrides.empty()) {
    ASSIGN_OR_RETURN(file, WithOverridesFile(file, command.overrides));
    command.remark("using the overrides in " + command.overrides);
  }
  command.server.stop_on_signals = true;
  return StartStandIn(file, command.options.seed, command.server);
}

}  // namespace

Status Run(ServeCommand& command, const Style& /*style*/, std::ostream& out) {
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpServer> server, Start(command));
  out << "listening on " << server->url() << '\n' << std::flush;
  server->Wait();
  return OkStatus();
}

}  // namespace tracelore
