#include "report/diagnosis_report.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "report/traces_report.h"

namespace tracelore {
namespace {

constexpr std::size_t kShownSuspects = 5;

Tree ConditionJson(const Condition& condition) {
  Tree value;
  if (condition.is_comparison()) {
    value = Tree::Number(condition.bound);
  } else if (condition.op == Op::kIn) {
    value = Tree::Strings(condition.values);
  } else if (condition.op != Op::kAbsent) {
    value = condition.values.front();
  }
  return Tree::Object({{"attribute", condition.attribute},
                       {"op", std::string(Symbol(condition.op))},
                       {"value", value}});
}

Tree FindingsJson(const std::vector<Finding>& findings) {
  Tree list = Tree::Array();
  for (const Finding& finding : findings) {
    const Rule& rule = finding.rule;
    Tree conditions = Tree::Array();
    for (const Condition& condition : rule.conditions) conditions.Push(ConditionJson(condition));
    list.Push(Tree::Object({{"id", rule.id},
                            {"conditions", conditions},
                            {"origin", rule.origin.empty() ? Tree::Null() : rule.origin},
                            {"traces", Tree::Number(finding.traces)},
                            {"faults", Tree::Number(finding.faults)},
                            {"rate", Tree::Number(rule.rate)},
                            {"rate_elsewhere", Tree::Number(finding.rate_elsewhere)},
                            {"examples", Tree::Strings(finding.examples)}}));
  }
  return list;
}

std::string FindingText(const Finding& finding, std::size_t number, const Style& style) {
  return fmt::format("\n{}. {}\n   Matches {}, of which {} failed ({}). Elsewhere {} fail.\n{}",
                     number, style.Bold(ToString(finding.rule)), Counted(finding.traces, "trace"),
                     Grouped(finding.faults), Percent(finding.rule.rate),
                     Percent(finding.rate_elsewhere),
                     WrappedList("   ", "Examples:", finding.examples));
}

std::string Conclusion(const Diagnosis& diagnosis) {
  const PreparedTraces& traces = diagnosis.traces;
  if (traces.table.row_count() == 0)
    return "No trace has a known outcome, so there is nothing to explain.";
  if (traces.faults.empty()) {
    return "No trace failed, so there is nothing to explain. If some did, say which with --label "
           "and --fault.";
  }
  if (traces.faults.Count() == traces.table.row_count()) {
    return "Every trace failed, so there is nothing to compare with. Add traces that succeeded.";
  }
  if (diagnosis.findings.empty()) {
    return "Not enough evidence: the attributes that were not set aside gave no rule beyond "
           "chance.";
  }
  const Confusion& confusion = diagnosis.confusion;
  return fmt::format(
      "The rules explain {} of {}. On these traces: precision {:.3f}, recall {:.3f}, F1 {:.3f}.",
      Grouped(confusion.true_positives),
      Counted(confusion.true_positives + confusion.false_negatives, "fault"), confusion.Precision(),
      confusion.Recall(), confusion.F1());
}

std::string SuspectsText(const std::vector<Finding>& suspects) {
  if (suspects.empty()) return "";
  std::string text = "\nSuspects, which chance could explain:\n";
  for (std::size_t i = 0; i < std::min(suspects.size(), kShownSuspects); ++i) {
    text += fmt::format("  {} ({} of {} failed)\n", Printable(ToString(suspects[i].rule)),
                        Grouped(suspects[i].faults), Grouped(suspects[i].traces));
  }
  if (suspects.size() > kShownSuspects) {
    text +=
        fmt::format("  and {} more, which --format json lists\n", suspects.size() - kShownSuspects);
  }
  return text;
}

}  // namespace

std::string DiagnosisText(const Diagnosis& diagnosis, const Style& style) {
  std::string text = TracesHeadline(diagnosis.traces);
  std::size_t number = 0;
  for (const Finding& finding : diagnosis.findings) text += FindingText(finding, ++number, style);
  return fmt::format("{}\n{}\n", text, Conclusion(diagnosis));
}

std::string DescribeDiagnosis(const Diagnosis& diagnosis, const Style& style) {
  if (!style.json()) {
    return DiagnosisText(diagnosis, style) + SuspectsText(diagnosis.suspects) +
           (diagnosis.classifier ? SetAsideText(diagnosis.traces) : "");
  }
  Tree report = TracesJson(diagnosis.traces);
  report.Add("rules", FindingsJson(diagnosis.findings));
  report.Add("suspects", FindingsJson(diagnosis.suspects));
  report.Add("precision", Tree::Number(diagnosis.confusion.Precision()));
  report.Add("recall", Tree::Number(diagnosis.confusion.Recall()));
  report.Add("f1", Tree::Number(diagnosis.confusion.F1()));
  report.Add("conclusion", Conclusion(diagnosis));
  return ToJson(report) + "\n";
}

}  // namespace tracelore
