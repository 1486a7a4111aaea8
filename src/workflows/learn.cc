#include <future>

#include "base/formats.h"
#include "base/text.h"
#include "engines/engines.h"
#include "evaluation/examiner.h"
#include "report/document_report.h"
#include "report/fidelity_report.h"
#include "traffic/abridged.h"
#include "workflows/commands.h"
#include "workflows/model_card.h"
#include "workflows/overrides_file.h"

namespace tracelore {
namespace {

void CheckOverrides(const ModelFile& learned, const LearnCommand& command) {
  const std::string path = FindOverrides(command.model_path);
  if (path.empty()) return;
  // Read back, so that an error can name the model's lines.
  StatusOr<ModelFile> model = ParseModelFile(FormatModelFile(learned), command.model_path);
  if (model.ok()) model = WithOverridesFile(*model, path);
  command.remark(model.ok() ? "the overrides in " + path + " fit the new model"
                            : "warning: " + std::string(model.status().message()));
}

}  // namespace

Status Run(LearnCommand& command, const Style& style, std::ostream& out) {
  if (style.json() && !command.explain.empty())
    return BadInput("--explain", "an explanation is text", "leave out --format json");
  RETURN_IF_ERROR(formats::kModel.CheckBeforeReplacing(command.model_path, "-o"));
  RETURN_IF_ERROR(ReadSettings(command.sources.settings, command.options));
  if (std::string& checkpoint = command.options.network.checkpoint; checkpoint.empty())
    checkpoint = command.model_path + ".checkpoint";
  command.options.Announce("reading the recordings");
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadTraffic());
  command.options.contracts = command.sources.contracts();
  if (!command.sources.HasMoreThanSessions())
    RETURN_IF_ERROR(command.sources.CheckUsable(recording));
  const bool has_sessions = !recording.sessions.empty();
  command.check &= has_sessions;
  std::optional<RoutedTraffic> traffic;
  const auto launch =
      IsSlowToLearn(command.options.engine) ? std::launch::deferred : std::launch::async;
  auto check = std::async(launch, [&, sessions = Abridged(recording.sessions)]() mutable {
    SortByContent(sessions);
    traffic.emplace(std::move(sessions), command.options.routes);
    return command.check ? CheckFidelity(*traffic, command.options) : std::nullopt;
  });
  ASSIGN_OR_RETURN(
      ModelFile model,
      LearnModel(command.explain.empty() ? std::move(recording.sessions) : recording.sessions,
                 command.options));
  model.protocols = command.sources.protocols().ToTree();
  command.options.Announce("writing the model");
  // Someone who does not wait for the check has the model all the same.
  if (check.wait_for(Duration()) != std::future_status::ready)
    RETURN_IF_ERROR(WriteModelFile(command.model_path, model));

  if (command.check) command.options.Announce("measuring fidelity");
  Learning learning{
      .engine = model.engine, .model_path = command.model_path, .model = DescribeModel(model)};
  // The model is learned, so a check that fails must not fail the command.
  if (StatusOr<std::optional<Evaluation>> checked = check.get(); checked.ok()) {
    learning.held_out = *std::move(checked);
  } else {
    command.remark("warning: the check failed at " + std::string(checked.status().message()));
  }
  learning.survey = Survey(*traffic, recording);
  learning.documents = DocumentsJson(model.contracts);
  if (has_sessions)
    learning.advice =
        Advise(*traffic, learning.model, learning.held_out ? &*learning.held_out : nullptr);
  model.measured = MeasuredJson(learning);
  RETURN_IF_ERROR(WriteModelFile(command.model_path, model));
  std::string explanation;
  if (!command.explain.empty()) {
    ASSIGN_OR_RETURN(explanation,
                     ExplainModel(recording.sessions, command.options, model, command.explain));
  }
  command.options.Announce("");
  std::vector<std::string> lines = Split(explanation, "\n");
  for (std::string& line : lines) line = Printable(line);
  out << DescribeLearning(learning, style) << Join(lines, "\n") << std::flush;
  CheckOverrides(model, command);
  return OkStatus();
}

}  // namespace tracelore
