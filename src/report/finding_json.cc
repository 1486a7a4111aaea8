#include "report/finding_json.h"

#include <array>
#include <cmath>

#include "base/yaml.h"

namespace tracelore {
namespace {

constexpr int kRulesVersion = 1;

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

template <typename Item, typename Convert>
Tree ListOf(const std::vector<Item>& items, Convert convert) {
  Tree list = Tree::Array();
  for (const Item& item : items) list.Push(convert(item));
  return list;
}

Tree TextOrNull(const std::string& text) { return text.empty() ? Tree::Null() : text; }
Tree Nats(std::optional<double> nats) {
  return nats ? Tree::Number(std::round(*nats * 10) / 10) : Tree::Null();
}
Tree Interval(const FailureRate& rate) {
  return Tree::Array({Tree::Number(rate.low), Tree::Number(rate.high)});
}

Tree RateJson(const FailureRate& rate) {
  return Tree::Object({{"traces", Tree::Number(rate.traces)},
                       {"faults", Tree::Number(rate.faults)},
                       {"rate", Tree::Number(rate.rate())}});
}

Tree MomentJson(const Moment& moment) {
  if (moment.trace.empty()) return Tree::Null();
  return Tree::Object(
      {{"time", moment.time == Time() ? Tree::Null() : FormatTimestamp(moment.time)},
       {"trace", moment.trace},
       {"position", Tree::Int(moment.row + 1)}});
}

// What a rules file and a report both say.
Tree RuleJson(const Finding& finding) {
  const Rule& rule = finding.rule;
  return Tree::Object({{"id", rule.id},
                       {"conditions", ListOf(rule.conditions, ConditionJson)},
                       {"origin", TextOrNull(rule.origin)},
                       {"traces", Tree::Number(finding.inside.traces)},
                       {"faults", Tree::Number(finding.inside.faults)},
                       {"rate", Tree::Number(rule.rate)}});
}

Tree FindingJson(const Finding& finding) {
  static constexpr std::array kKinds = {"standing", "new", "worse", "outage"};
  Tree json = RuleJson(finding);
  json.Add("kind", kKinds.at(static_cast<std::size_t>(finding.kind)));
  json.Add("interval", Interval(finding.inside));
  json.Add("rate_elsewhere", Tree::Number(finding.outside.rate()));
  json.Add("interval_elsewhere", Interval(finding.outside));
  json.Add("share", Tree::Number(finding.share));
  json.Add("since", MomentJson(finding.first_fault));
  json.Add("last", MomentJson(finding.last_fault));
  json.Add("before", finding.before ? RateJson(*finding.before) : Tree::Null());
  json.Add("message", TextOrNull(finding.message));
  json.Add("examples", Tree::Strings(finding.examples));
  json.Add("alternatives", ListOf(finding.alternatives, [](const Alternative& alternative) {
             return Tree::Object({{"replaces", alternative.replaces},
                                  {"conditions", ListOf(alternative.conditions, ConditionJson)}});
           }));
  json.Add("working", ListOf(finding.working, [](const WorkingCombination& working) {
             Tree combination = RateJson(working.failures);
             combination.Add("conditions", ListOf(working.conditions, ConditionJson));
             return combination;
           }));
  json.Add("rollouts", ListOf(finding.rollouts, [](const Rollout& rollout) {
             return Tree::Object({{"condition", ConditionJson(rollout.condition)},
                                  {"since", MomentJson(rollout.first_seen)}});
           }));
  json.Add("evidence", Nats(finding.evidence));
  json.Add("lead", Nats(finding.lead));
  return json;
}

}  // namespace

Tree FindingsJson(const std::vector<Finding>& findings) { return ListOf(findings, FindingJson); }

std::string RulesFile(const Diagnosis& diagnosis) {
  const Tree rules = ListOf(diagnosis.findings, [](const Finding& finding) {
    Tree rule = RuleJson(finding);
    const bool has_start =
        finding.kind != Finding::Kind::kStanding && finding.first_fault.time != Time();
    if (has_start) rule.Add("since", FormatTimestamp(finding.first_fault.time));
    return rule;
  });
  return ToYaml(Tree::Object(
      {{"format", "tracelore-rules"}, {"version", Tree::Int(kRulesVersion)}, {"rules", rules}}));
}

}  // namespace tracelore
