#include "base/url.h"
#include "report/canary_report.h"
#include "workflows/commands.h"
#include "workflows/rules_source.h"

namespace tracelore {
namespace {

constexpr int kCannotTell = 3;

StatusOr<Tree> AskForVerdict(const RulesSource& watch, const CanaryCommand& command) {
  const LocalizeOptions& options = command.options;
  if (!options.failure.judges_root() || !options.failure.uses_status() || !options.label.empty() ||
      !options.where.empty() || !options.until.empty())
    return BadInput("canary", "a watch has settled which traces count and fail",
                    "give such flags to `tracelore watch`; only --since applies here");
  return watch.AskWatch(
      "/api/canary" + (options.since.empty() ? "" : "?since=" + PercentEncode(options.since)),
      QuestionJson(command.question));
}

StatusOr<Tree> JudgeHere(CanaryCommand& command) {
  KeepArms(command.question, command.options);
  ASSIGN_OR_RETURN(PreparedTraces traces,
                   command.sources.ReadTraces(command.options, command.settings));
  ASSIGN_OR_RETURN(const CanaryVerdict verdict, JudgeCanary(command.question, traces));
  command.options.Announce("");
  return CanaryJson(verdict, traces);
}

}  // namespace

Status Run(CanaryCommand& command, const Style& style, std::ostream& out) {
  if (command.question.candidate.empty() && command.question.at.empty())
    return BadInput("canary", "nothing says which traces to judge",
                    "give --candidate ATTRIBUTE=VALUE, or --at TIME");
  const Sources& sources = command.sources;
  const RulesSource watch{sources.paths.size() == 1 ? sources.paths[0] : "", command.token,
                          sources.server.trusted};
  ASSIGN_OR_RETURN(const Tree report,
                   watch.is_watch() ? AskForVerdict(watch, command) : JudgeHere(command));
  out << DescribeCanary(report, style);
  if (report["verdict"].text() == "worse") return GateFailed("the candidate is worse");
  if (report["unjudged"].is_string())
    return NoVerdict("canary", report["unjudged"].text(),
                     "`tracelore inspect` says how the input was read");
  command.exit_status = report["verdict"].text() == "pass" ? 0 : kCannotTell;
  return OkStatus();
}

}  // namespace tracelore
