#include "workflows/commands.h"

namespace tracelore {

Status Run(RecordCommand& command, const Style& /*style*/, std::ostream& out) {
  Hosting& hosting = command.hosting;
  RecorderOptions& options = command.recorder;
  hosting.server.streams_bodies = true;
  hosting.is_commands_proxy |= options.upstream.empty();
  options.access = hosting.Access();
  options.warn = WithoutRepeats(command.remark);
  ASSIGN_OR_RETURN(const std::unique_ptr<Recorder> recorder, Recorder::Create(options));
  hosting.on_ready = [&](const std::string& url) { recorder->ListensAt(url); };
  const auto pass = [&](Incoming& incoming, const Responder& reply) {
    recorder->Handle(incoming, reply);
  };
  ASSIGN_OR_RETURN(command.exit_status, hosting.Run(pass, options.upstream, command.remark, out));
  return FinishRecorder(*recorder, options.archive.path, command.remark);
}

}  // namespace tracelore
