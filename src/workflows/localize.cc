#include "base/output.h"
#include "base/text.h"
#include "localize/methods.h"
#include "report/diagnosis_report.h"
#include "report/rules_file.h"
#include "report/tree_report.h"
#include "workflows/commands.h"
#include "workflows/rules_source.h"

namespace tracelore {
namespace {

constexpr std::size_t kOutlinedInFiles = 1000;

Status PrintTree(const Diagnosis& diagnosis, const std::string& format, std::ostream& out) {
  const auto* tree = dynamic_cast<const DecisionTree*>(diagnosis.classifier.get());
  if (tree == nullptr) {
    return BadInput("--tree", "no tree was learned",
                    "use --method tree, on traces that fail and traces that succeed");
  }
  out << (format == "dot" ? TreeDot(*tree) : TreeText(*tree, diagnosis.traces.table));
  return OkStatus();
}

Status Gate(const Diagnosis& diagnosis) {
  const auto count = static_cast<double>(diagnosis.findings.size() + diagnosis.outages.size());
  if (count > 0) return GateFailed("--fail-on-findings: " + Counted(count, "finding"));
  if (diagnosis.fails_widely())
    return GateFailed(
        "--fail-on-findings: over a quarter of the traces fail, and no rule says why");
  if (diagnosis.traces.outcome.guessed)
    return NoVerdict("--fail-on-findings", "nothing says which outcomes are failures",
                     "name them with --fault");
  const std::string loss = diagnosis.traces.Unjudged();
  if (loss.empty()) return OkStatus();
  return NoVerdict("--fail-on-findings", loss,
                   "the report says where; mend the input, or select the rest with --where");
}

Status GateOnSlowdowns(const Diagnosis& diagnosis) {
  constexpr std::string_view kGate = "--fail-on-slowdowns";
  if (const std::size_t count = diagnosis.slowdowns.ongoing.size(); count > 0)
    return GateFailed(std::string(kGate) + ": " + Counted(static_cast<double>(count), "slowdown"));
  if (!diagnosis.slowdowns.could_tell)
    return NoVerdict(kGate, "too few successful traces say how long they took",
                     "give spans with times, or a table with a duration column");
  const std::string loss = diagnosis.traces.source.gaps.empty()
                               ? diagnosis.traces.source.skipped.HeavyLoss()
                               : diagnosis.traces.source.gaps.front();
  return loss.empty() ? OkStatus()
                      : NoVerdict(kGate, loss, "the report says where; mend the input");
}

}  // namespace

Status Run(LocalizeCommand& command, const Style& style, std::ostream& out) {
  RETURN_IF_ERROR(CheckRulesPath(command.rules_path));
  if (command.fail_on_slowdowns && !command.options.finds_slowdowns())
    return BadInput("--fail-on-slowdowns",
                    "none is looked for with --failures-only or --slower-than",
                    "leave that out, or use --fail-on-findings");
  if (style.format == Style::Format::kHtml) {
    command.options.outlined = kOutlinedInFiles;
    command.options.shows_differences = true;
  }
  ASSIGN_OR_RETURN(PreparedTraces traces,
                   command.sources.ReadTraces(command.options, command.settings));
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Diagnose(std::move(traces), command.options));
  command.options.Announce("");
  if (!command.rules_path.empty())
    RETURN_IF_ERROR(WriteWholeFile(command.rules_path, RulesFile(KnownFrom(diagnosis))));
  if (command.tree_format.empty()) {
    out << DescribeDiagnosis(diagnosis, style);
  } else {
    RETURN_IF_ERROR(PrintTree(diagnosis, command.tree_format, out));
  }
  Status verdict = command.fail_on_slowdowns ? GateOnSlowdowns(diagnosis) : OkStatus();
  const Status on_findings = command.fail_on_findings ? Gate(diagnosis) : OkStatus();
  return verdict.ok() || IsGateFailure(on_findings) ? on_findings : verdict;
}

}  // namespace tracelore
