#include <filesystem>

#include "base/output.h"
#include "report/traffic_report.h"
#include "workflows/commands.h"

namespace tracelore {

Status Run(LearnCommand& command, const Style& style, std::ostream& out) {
  for (const std::string& path : command.sources.paths) {
    if (std::error_code missing; std::filesystem::equivalent(path, command.model_path, missing)) {
      return BadInput(path, "the model would overwrite this recording", "give -o another path");
    }
  }
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadUsableTraffic());
  ASSIGN_OR_RETURN(const ModelFile model, LearnModel(recording.sessions, command.options));
  RETURN_IF_ERROR(WriteWholeFile(command.model_path, FormatModelFile(model)));
  out << DescribeLearning(Survey(std::move(recording)), model.engine, command.model_path, style);
  return OkStatus();
}

}  // namespace tracelore
