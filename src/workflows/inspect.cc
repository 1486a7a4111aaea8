#include "report/traces_report.h"
#include "report/traffic_report.h"
#include "traffic/recording_reader.h"
#include "workflows/commands.h"

namespace tracelore {

Status Run(InspectCommand& command, const Style& style, std::ostream& out) {
  ASSIGN_OR_RETURN(Input* const first,
                   command.sources.AreFiles() ? command.sources.First() : nullptr);
  if (first != nullptr && IsRecording(*first).value_or(false)) {
    ASSIGN_OR_RETURN(Recording recording, command.sources.ReadTraffic());
    EngineOptions learning;
    RETURN_IF_ERROR(ReadSettings(command.settings, learning));
    out << DescribeTraffic(Survey(std::move(recording), learning.routes), style);
  } else {
    ASSIGN_OR_RETURN(const PreparedTraces traces,
                     command.sources.ReadTraces(command.options, command.settings));
    command.options.Announce("");
    out << DescribeTraces(traces, style);
  }
  return OkStatus();
}

}  // namespace tracelore
