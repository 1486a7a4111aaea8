#include "report/rules_file.h"

#include <fmt/core.h>

#include <set>

#include <algorithm>
#include <cmath>
#include "base/formats.h"
#include "base/text.h"
#include "base/yaml.h"

namespace tracelore {
namespace {

constexpr std::string_view kRulesFormat = "tracelore-rules";

constexpr double kLongestDelayMs = 3'600'000;
constexpr const char* kOutage = "the traces end in failures that no rule explains";

Tree IfAny(const std::string& text) { return text.empty() ? Tree() : text; }

std::vector<std::string> TextsOf(const Tree& list) {
  if (list.is_scalar()) return {list.text()};
  std::vector<std::string> texts;
  for (const Tree& item : list.items()) texts.push_back(item.text());
  return texts;
}

StatusOr<Condition> ReadCondition(const Tree& json, std::string_view file) {
  const auto refuse = [&](const std::string& cause) {
    return BadInput(AtLine(file, json.line()), cause,
                    "write a condition like {attribute: region, op: \"=\", value: eu}");
  };
  Condition condition{json["attribute"].text()};
  if (condition.attribute.empty()) return refuse("a condition has no attribute");
  const std::string op = json["op"].absent() ? "=" : Lower(json["op"].text());
  while (Symbol(condition.op) != op) {
    if (condition.op == Op::kAbsent)
      return refuse(fmt::format("'{}' is none of =, !=, in, <, <=, >, >= and absent", op));
    condition.op = static_cast<Op>(static_cast<int>(condition.op) + 1);
  }
  if (condition.op == Op::kAbsent) return condition;
  const Tree& value = json["value"];
  if (!value.is_scalar() && (condition.op != Op::kIn || !value.is_array() || value.size() == 0))
    return refuse(fmt::format("the condition on {} needs a value", condition.attribute));
  if (!condition.is_comparison()) {
    condition.values = TextsOf(value);
  } else if (const std::optional<double> bound = ParseNumber(value.text())) {
    condition.bound = *bound;
  } else {
    return refuse(fmt::format("{} needs a number", op));
  }
  return condition;
}

StatusOr<KnownRule> ReadRule(const Tree& json, std::string_view file, bool is_slowdown) {
  KnownRule known{.traces = ParseNumber(json["traces"].text()).value_or(0),
                  .faults = ParseNumber(json["faults"].text()).value_or(0)};
  Rule& rule = known.rule;
  ASSIGN_OR_RETURN(rule.conditions, ReadConditions(json["conditions"], file));
  rule.rate = json["rate"].absent() ? 1 : ParseNumber(json["rate"].text()).value_or(-1);
  if (!json["conditions"].is_array() || rule.rate < 0 || rule.rate > 1)
    return BadInput(AtLine(file, json.line()),
                    "a rule needs a list of conditions, and a rate from 0 to 1 if it has one",
                    "mend it, or remove it");
  if (is_slowdown) {
    known.added_ms = ParseNumber(json["added_ms"].text()).value_or(0);
    if (known.added_ms <= 0 || known.added_ms > kLongestDelayMs)
      return BadInput(AtLine(file, json.line()),
                      "a slowdown needs added_ms, above 0 and up to an hour",
                      "mend it, or remove it");
    rule.rate = std::clamp(ParseNumber(json["delayed"].text()).value_or(rule.rate), 0.0, 1.0);
  }
  if (json["origin"].is_string()) rule.origin = json["origin"].text();
  rule.id = json["id"].absent() ? NewRuleId(rule.conditions, rule.origin) : json["id"].text();
  const Tree& since = json["since"].is_object() ? json["since"]["time"] : json["since"];
  if (since.is_string()) known.since = since.text();
  return known;
}

}  // namespace

Tree ConditionsJson(const std::vector<Condition>& conditions) {
  Tree list = Tree::Array();
  for (const Condition& condition : conditions) {
    Tree value;
    if (condition.is_comparison()) {
      value = Tree::Number(condition.bound);
    } else if (condition.op == Op::kIn) {
      value = Tree::Strings(condition.values);
    } else if (condition.op != Op::kAbsent) {
      value = condition.values.front();
    }
    list.Push(Tree::Object({{"attribute", condition.attribute},
                            {"op", std::string(Symbol(condition.op))},
                            {"value", value}}));
  }
  return list;
}

StatusOr<std::vector<Condition>> ReadConditions(const Tree& json, std::string_view file) {
  std::vector<Condition> conditions;
  for (const Tree& item : json.items()) {
    ASSIGN_OR_RETURN(conditions.emplace_back(), ReadCondition(item, file));
  }
  return conditions;
}

Tree KnownRuleJson(const KnownRule& known) {
  const Rule& rule = known.rule;
  return Tree::Object({{"id", rule.id},
                       {"conditions", ConditionsJson(rule.conditions)},
                       {"origin", rule.origin.empty() ? Tree::Null() : rule.origin},
                       {"traces", Tree::Number(known.traces)},
                       {"faults", Tree::Number(known.faults)},
                       {"rate", Tree::Number(rule.rate)},
                       {"since", known.since.empty() ? Tree() : known.since},
                       {"added_ms", known.added_ms > 0 ? Tree::Number(known.added_ms) : Tree()}});
}

Tree AttributesJson(const std::vector<SeenAttribute>& attributes) {
  Tree list = Tree::Array();
  for (const SeenAttribute& seen : attributes) {
    Tree json = Tree::Object({{"name", seen.name}});
    if (seen.is_version) {
      json.Add("versions", Tree::Strings(seen.values));
      json.Add("running", Tree::Strings(seen.running));
    }
    list.Push(std::move(json));
  }
  return list;
}

KnownRules KnownFrom(const Diagnosis& diagnosis) {
  KnownRules known{.attributes = SeenIn(diagnosis.traces), .unjudged = diagnosis.traces.Unjudged()};
  if (!diagnosis.outages.empty() || diagnosis.fails_widely()) known.outage = kOutage;
  if (diagnosis.is_incomplete) known.incomplete = kIncompleteRules;
  for (const std::vector<Finding>* list : {&diagnosis.findings, &diagnosis.slowdowns.ongoing}) {
    for (const Finding& finding : *list) {
      const Time start = finding.first_fault.time;
      const bool has_start = finding.kind != Finding::Kind::kStanding && start != Time();
      KnownRule& rule = known.rules.emplace_back(
          KnownRule{finding.rule, finding.inside.traces, finding.inside.faults,
                    has_start ? FormatTimestamp(start) : ""});
      if (!finding.slowness) continue;
      rule.added_ms = std::round(finding.slowness->added_ms);
      rule.rule.rate = finding.slowness->delayed;
    }
  }
  return known;
}

std::string RulesFile(const KnownRules& known) {
  Tree rules = Tree::Array();
  Tree slowdowns = Tree::Array();
  for (const KnownRule& rule : known.rules)
    (rule.added_ms > 0 ? slowdowns : rules).Push(KnownRuleJson(rule));
  return ToYaml(Tree::Object({{"format", std::string(kRulesFormat)},
                              {"version", Tree::Int(formats::kRules.version)},
                              {"rules", rules},
                              {"slowdowns", slowdowns.size() > 0 ? slowdowns : Tree()},
                              {"attributes", AttributesJson(known.attributes)},
                              {"unjudged", IfAny(known.unjudged)},
                              {"outage", IfAny(known.outage)},
                              {"incomplete", IfAny(known.incomplete)}}));
}

StatusOr<KnownRules> ReadRules(const Tree& document, std::string_view file) {
  const bool is_own = document["format"].text() == kRulesFormat;
  if (is_own)
    RETURN_IF_ERROR(
        formats::kRules.CheckVersion(ParseInteger(document["version"].text()).value_or(0), file));
  if (!document["rules"].is_array())
    return BadInput(file, "this holds no list of rules",
                    "write one with `tracelore localize --save`, or give the URL of a watch");
  const auto text = [&](const char* key) {
    return document[key].is_string() ? document[key].text() : "";
  };
  KnownRules known{
      .unjudged = text("unjudged"), .outage = text("outage"), .incomplete = text("incomplete")};
  // A report has these in other words.
  if (document["outages"].size() > 0 || document["fails_widely"] == Tree::Bool(true))
    known.outage = kOutage;
  for (const Tree& warning : document["warnings"].items()) {
    if (warning.text() == kIncompleteRules) known.incomplete = kIncompleteRules;
  }
  // The latest come first, and only the latest word on a rule counts.
  std::set<std::string> ids;
  for (const auto& [live, ended] :
       {std::pair("rules", "ended"), {"slowdowns", "ended_slowdowns"}}) {
    const bool are_slowdowns = std::string_view(live) == "slowdowns";
    for (const Tree& json : document[live].items()) {
      ASSIGN_OR_RETURN(known.rules.emplace_back(), ReadRule(json, file, are_slowdowns));
      ids.insert(known.rules.back().rule.id);
    }
    for (const Tree& json : document[ended].items()) {
      if (!ids.insert(json["id"].text()).second || json["reason"].text() != "gone") continue;
      ASSIGN_OR_RETURN(known.gone.emplace_back(), ReadRule(json, file, are_slowdowns));
    }
  }
  for (const Tree& json : document["never_worked"].items()) {
    if (!ids.insert(json["id"].text()).second) continue;
    ASSIGN_OR_RETURN(known.gone.emplace_back(), ReadRule(json, file, false));
  }
  for (const Tree& json : document["attributes"].items()) {
    if (json["name"].is_scalar())
      known.attributes.push_back({json["name"].text(), !json["versions"].absent(),
                                  TextsOf(json["versions"]), TextsOf(json["running"])});
  }
  known.CompleteAttributes();
  return known;
}

}  // namespace tracelore
