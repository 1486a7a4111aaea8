#include "workflows/fault_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/slowdown_text.h"
#include "report/style.h"

namespace tracelore {
namespace {

using Sites = std::map<std::string, RequestSite>;

void AddFault(const KnownRule& cause, const KnownRules& known, const Bindings& bound,
              const Sites& sites, KnownFaults& faults, const Remark& remark) {
  const Rule& rule = cause.rule;
  const std::string name = "rule " + rule.id;
  std::vector<Condition> shown;
  std::vector<Condition> unused;
  for (const Condition& condition : rule.conditions) {
    const std::string& attribute = condition.attribute;
    if (!bound.contains(attribute)) {
      (known.IsVersion(attribute) && !sites.contains(attribute) ? unused : shown)
          .push_back(condition);
    } else if (std::ranges::none_of(bound.at(attribute), [&](const std::string& value) {
                 return condition.Accepts(value);
               })) {
      return remark(fmt::format("{} is unused: it needs {}, which --bind rules out", name,
                                ToString(condition)));
    }
  }
  if (unused.size() == rule.conditions.size() && (cause.added_ms == 0 || !unused.empty()))
    return remark(
        fmt::format("{} is unused: no request shows {}; --bind ATTRIBUTE=VALUE says that it holds",
                    name, ToString(rule)));
  KnownFault& fault = faults.emplace_back();
  fault.rule = rule;
  fault.delay = FromMilliseconds(cause.added_ms);
  remark(fmt::format(
      "{} {} {} of {}", name,
      cause.added_ms > 0 ? "adds " + Lasting(cause.added_ms) + " to" : "fails", Percent(rule.rate),
      shown.empty() ? "all requests" : "the requests with " + ToString(Rule{shown})));
  for (const Condition& condition : shown) {
    KnownFault::Test& test = fault.tests.emplace_back();
    test.condition = condition;
    test.site = sites.contains(condition.attribute) ? sites.at(condition.attribute)
                                                    : RequestSite::Of(condition.attribute);
    remark(fmt::format("  {} is read from {}", condition.attribute, test.site.Described()));
  }
  for (const Condition& condition : unused)
    remark(fmt::format("  {} is unused, since no request shows it; --bind decides it",
                       ToString(condition)));
}

}  // namespace

StatusOr<std::shared_ptr<const KnownFaults>> FaultRules::Read(const Remark& remark) const {
  ASSIGN_OR_RETURN(const KnownRules known, source.Read());
  std::vector<std::string> warnings;
  ASSIGN_OR_RETURN(const Bindings bound, known.ReadBindings(bindings, warnings));
  ASSIGN_OR_RETURN(const Sites sites, ReadSites(inputs, known));
  if (known.rules.empty())
    warnings.push_back(source.place + " has no rule, so no failure is injected");
  for (const std::string& warning : warnings) remark(warning);
  auto faults = std::make_shared<KnownFaults>();
  for (const KnownRule& rule : known.rules) AddFault(rule, known, bound, sites, *faults, remark);
  return std::shared_ptr<const KnownFaults>(std::move(faults));
}

void ReportInjections(const KnownFaults& faults, const Remark& remark) {
  for (const KnownFault& fault : faults) {
    remark(fmt::format("rule {} matched {}, and {} {}", fault.rule.id,
                       Counted(static_cast<double>(fault.matched), "request"),
                       fault.delay > Duration() ? "delayed" : "failed", fault.injected.load()));
    for (const KnownFault::Test& test : fault.tests) {
      if (!test.was_shown)
        remark(fmt::format("  {} was unused: no request showed it; give --bind or --input",
                           test.condition.attribute));
    }
  }
}

}  // namespace tracelore
