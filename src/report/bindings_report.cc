#include "report/bindings_report.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "report/rules_file.h"
#include "report/slowdown_text.h"

namespace tracelore {
namespace {

std::string Sentence(const std::string& start, const std::vector<Condition>& conditions,
                     const std::string& end) {
  return conditions.empty() ? ""
                            : "   " + start + Printable(ToString(Rule{conditions})) + end + "\n";
}

std::string RuleText(const KnownRule& known, const Style& style) {
  const Rule& rule = known.rule;
  std::string evidence =
      known.traces > 0
          ? fmt::format("{} of {} failed ({})", Grouped(known.faults),
                        Counted(known.traces, "trace"), Percent(known.faults / known.traces))
          : Percent(rule.rate) + " fail";
  if (known.added_ms > 0)
    evidence = fmt::format("{} take {} longer", Percent(rule.rate), Lasting(known.added_ms));
  if (!rule.origin.empty()) evidence += ", in " + rule.origin;
  if (!known.since.empty()) evidence += ", since " + known.since;
  return fmt::format("{}: {}\n   {}.\n", Printable(rule.id), style.Bold(ToString(rule)),
                     Printable(evidence));
}

Tree HazardsJson(const std::vector<Hazard>& hazards) {
  Tree list = Tree::Array();
  for (const Hazard& hazard : hazards) {
    Tree json = KnownRuleJson(hazard.known);
    json.Add("only_for", ConditionsJson(hazard.inputs));
    json.Add("running", ConditionsJson(hazard.running));
    json.Add("retired", ConditionsJson(hazard.retired));
    list.Push(std::move(json));
  }
  return list;
}

Tree KnownRulesJson(const std::vector<KnownRule>& rules) {
  Tree list = Tree::Array();
  for (const KnownRule& rule : rules) list.Push(KnownRuleJson(rule));
  return list;
}

Tree AvoidanceJson(const Avoidance& avoidance) {
  Tree changes = Tree::Array();
  Tree unchanged = Tree::Object();
  for (const Routing& service : avoidance.services) {
    Tree routes = Tree::Array();
    for (const Route& route : service.routes)
      routes.Push(Tree::Object(
          {{"when", ConditionsJson(route.when)}, {"versions", Tree::Strings(route.versions)}}));
    if (service.is_changed()) {
      changes.Push(Tree::Object({{"attribute", service.attribute},
                                 {"current", Tree::Strings(service.current)},
                                 {"routes", routes}}));
    } else {
      unchanged.Add(service.attribute, Tree::Strings(service.current));
    }
  }
  return Tree::Object({{"safe", Tree::Bool(avoidance.is_safe())},
                       {"changes", changes},
                       {"unchanged", unchanged},
                       {"conflict", KnownRulesJson(avoidance.conflict)},
                       {"unavoidable", KnownRulesJson(avoidance.unavoidable)}});
}

}  // namespace

std::string DescribeCheck(const Checked& checked, const std::vector<std::string>& warnings,
                          const Style& style) {
  if (style.json()) {
    return ToJson(Tree::Object(
               {{"passed", Tree::Bool(checked.violated.empty() && checked.has_verdict)},
                {"checked", Tree::Int(checked.rules)},
                {"rules", HazardsJson(checked.violated)},
                {"dormant", HazardsJson(checked.dormant)},
                {"warnings", Tree::Strings(warnings)}})) +
           "\n";
  }
  const std::string rules = Counted(static_cast<double>(checked.rules), "rule");
  std::string text =
      !checked.has_verdict ? "These rules cannot vouch for this deployment.\n"
      : checked.violated.empty()
          ? fmt::format("This deployment meets no known cause of failure ({} checked).\n", rules)
          : fmt::format("This deployment meets {} of {}.\n", checked.violated.size(), rules);
  for (const Hazard& hazard : checked.violated) {
    text += "\n" + RuleText(hazard.known, style) +
            Sentence("It applies only to requests with ", hazard.inputs, ".") +
            Sentence("It also needs ", hazard.running, ", which you did not rule out.");
  }
  for (const Hazard& hazard : checked.dormant) {
    text += "\nNot met: " + RuleText(hazard.known, style) +
            Sentence("It would apply if ", hazard.retired, " came back.");
  }
  return text;
}

std::string DescribeAvoidance(const Avoidance& avoidance, const Style& style) {
  if (style.json()) return ToJson(AvoidanceJson(avoidance)) + "\n";
  std::string text;
  for (const Routing& service : avoidance.services) {
    if (!service.is_changed()) continue;
    text += fmt::format("{}, now {}:\n", style.Bold(service.attribute),
                        Printable(Join(service.current, ", ")));
    for (const Route& route : service.routes) {
      const std::string requests = !route.when.empty()
                                       ? "requests with " + ToString(Rule{route.when})
                                   : service.routes.size() > 1 ? "the others"
                                                               : "all requests";
      text += "   " +
              Printable(fmt::format("Send {} to {}.", requests, Join(route.versions, ", "))) + "\n";
    }
  }
  if (!avoidance.conflict.empty()) text += "No choice of versions escapes all of these rules:\n";
  for (const KnownRule& rule : avoidance.conflict) text += RuleText(rule, style);
  if (!avoidance.unavoidable.empty())
    text += "These rules name no version, so no change escapes them:\n";
  for (const KnownRule& rule : avoidance.unavoidable) text += RuleText(rule, style);
  if (!text.empty()) return text;
  text = "The current versions meet no rule. Nothing needs to change.\n";
  for (const Routing& service : avoidance.services)
    text += fmt::format("   {} runs {}.\n", Printable(service.attribute),
                        Printable(Join(service.current, ", ")));
  return text;
}

}  // namespace tracelore
