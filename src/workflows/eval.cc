#include <fmt/core.h>

#include <thread>

#include "engines/engines.h"
#include "evaluation/examiner.h"
#include "report/fidelity_report.h"
#include "state_learner/splitting.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

constexpr std::size_t kDefaultFolds = 5;

StatusOr<Evaluation> EvaluateEngine(const RoutedTraffic& traffic, const EvalCommand& command,
                                    const std::string& engine) {
  EngineOptions options = command.options;
  options.engine = engine;
  Plan plan =
      CrossValidation(Summarise(traffic), command.folds > 0 ? command.folds : kDefaultFolds);
  const bool is_slow = IsSlowToLearn(engine);
  if (is_slow && command.folds == 0) plan.folds.resize(1);
  return Evaluate(traffic, plan, options, is_slow ? 1 : std::thread::hardware_concurrency());
}

}  // namespace

Status Run(EvalCommand& command, const Style& style, std::ostream& out) {
  RETURN_IF_ERROR(ReadSettings(command.sources.settings, command.options));
  command.options.Announce("reading the recordings");
  ASSIGN_OR_RETURN(Recording recording, command.sources.ReadUsableTraffic());
  command.options.contracts = command.sources.contracts();
  if (recording.sessions.size() == 1) recording.sessions = AsTests(std::move(recording.sessions));
  const std::size_t sessions = recording.sessions.size();
  if (sessions == 1) {
    return BadInput(
        command.sources.paths.front(),
        "there is only one session, so nothing can be held out unless it holds several tests",
        "record another, as a second file or a second page of the HAR file");
  }
  if (command.folds > sessions) {
    return BadInput("--folds",
                    fmt::format("{} sessions are too few for {} folds", sessions, command.folds),
                    fmt::format("ask for {} at most, or record more", sessions));
  }
  SortByContent(recording.sessions);
  const RoutedTraffic traffic(std::move(recording.sessions), command.options.routes);
  std::vector<Evaluation> evaluations;
  double exact = 0;
  for (const std::string& engine :
       command.engines.empty() ? std::vector{command.options.engine} : command.engines) {
    command.options.Announce("evaluating " + engine);
    ASSIGN_OR_RETURN(evaluations.emplace_back(), EvaluateEngine(traffic, command, engine));
    exact = std::max(exact, evaluations.back().overall.exact_share());
  }
  command.options.Announce("");
  const TrafficSurvey survey = Survey(traffic, recording);
  out << (command.engines.empty() ? DescribeEvaluation(survey, evaluations.front(), style)
                                  : DescribeSideBySide(survey, evaluations, style));
  if (command.min_exact == 0) return OkStatus();
  if (exact >= command.min_exact)
    return CheckMostlyUsable(recording.skipped, survey.exchanges, "--min-exact");
  return GateFailed(fmt::format("{} of the responses are exact, and --min-exact asks for {}",
                                Percent(exact), Percent(command.min_exact)));
}

}  // namespace tracelore
