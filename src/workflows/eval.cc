#include <fmt/core.h>

#include <thread>

#include "report/fidelity_report.h"
#include "virtualize/evaluation/examiner.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

constexpr std::size_t kDefaultFolds = 5;

}  // namespace

Status Run(EvalCommand& command, const Style& style, std::ostream& out) {
  command.options.Announce("reading the recordings");
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadUsableTraffic());
  const std::size_t sessions = recording.sessions.size();
  if (sessions == 1) {
    return BadInput(command.sources.paths.front(),
                    "there is only one session, so nothing can be held out",
                    "record another, as a second file or a second page of the HAR file");
  }
  if (command.folds > sessions) {
    return BadInput("--folds",
                    fmt::format("{} sessions are too few for {} folds", sessions, command.folds),
                    fmt::format("ask for {} at most, or record more", sessions));
  }
  const RoutedTraffic traffic(std::move(recording.sessions));
  const Plan plan = CrossValidation(sessions, command.folds > 0 ? command.folds : kDefaultFolds);
  ASSIGN_OR_RETURN(const Evaluation evaluation,
                   Evaluate(traffic, plan, command.options, std::thread::hardware_concurrency()));
  command.options.Announce("");
  out << DescribeEvaluation(Survey(traffic, recording), evaluation, style);
  const double exact = evaluation.overall.exact_share();
  if (exact >= command.min_exact) return OkStatus();
  return GateFailed(fmt::format("{} of the responses are exact, and --min-exact asks for {}",
                                Percent(exact), Percent(command.min_exact)));
}

}  // namespace tracelore
