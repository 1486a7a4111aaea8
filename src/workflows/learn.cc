#include <filesystem>

#include "base/output.h"
#include "report/traffic_report.h"
#include "traffic/recording_reader.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

bool HoldsRecording(const std::string& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  StatusOr<Input> input = Input::Open(path);
  return input.ok() && IsRecording(*input).value_or(false);
}

}  // namespace

Status Run(LearnCommand& command, const Style& style, std::ostream& out) {
  if (HoldsRecording(command.model_path)) {
    return BadInput(command.model_path, "the model would overwrite this recording",
                    "give -o another path");
  }
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadUsableTraffic());
  ASSIGN_OR_RETURN(const ModelFile model, LearnModel(recording.sessions, command.options));
  RETURN_IF_ERROR(WriteWholeFile(command.model_path, FormatModelFile(model)));
  out << DescribeLearning(Survey(std::move(recording)), model.engine, command.model_path, style);
  return OkStatus();
}

}  // namespace tracelore
