#include "evaluation/comparison/rerun.h"
#include "traffic/recording_reader.h"
#include "workflows/commands.h"
#include "workflows/repairs.h"

namespace tracelore {
namespace {

// None unless every entry is usable.
std::vector<Session> WholeSessionsIn(const std::string& text) {
  Input input = Input::FromText("recording.har", text);
  Recording recording;
  if (!ReadRecording(input, recording).ok() || recording.skipped.total() > 0) return {};
  return std::move(recording.sessions);
}

bool HoldSameRuns(const std::string& old, const std::string& fresh) {
  const std::vector<Session> before = WholeSessionsIn(old);
  const std::vector<Session> after = WholeSessionsIn(fresh);
  return !before.empty() &&
         std::ranges::equal(before, after, [](const Session& a, const Session& b) {
           return a.name == b.name && comparison::IsSameRun(a, b);
         });
}

}  // namespace

Status Run(RecordCommand& command, const Style& /*style*/, std::ostream& out) {
  Hosting& hosting = command.hosting;
  RecorderOptions& options = command.recorder;
  hosting.server.streams_bodies = true;
  hosting.is_commands_proxy |= options.upstream.empty();
  options.archive.is_same_run = HoldSameRuns;
  options.archive.on_test_recorded = [&](const std::string& session) {
    RetireRepairs(options.archive.path, session, command.remark);
  };
  options.access = hosting.Access();
  options.warn = WithoutRepeats(command.remark);
  ASSIGN_OR_RETURN(const std::unique_ptr<Recorder> recorder, Recorder::Create(options));
  hosting.on_bound = [&](const std::string& url) { recorder->ListensAt(url); };
  const auto pass = [&](Incoming& incoming, const Responder& reply) {
    recorder->Handle(incoming, reply);
  };
  ASSIGN_OR_RETURN(command.exit_status, hosting.Run(pass, options.upstream, command.remark, out));
  return FinishRecorder(*recorder, options.archive.path, command.remark);
}

}  // namespace tracelore
