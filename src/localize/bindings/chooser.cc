#include "localize/bindings/chooser.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace tracelore {

Chooser::Chooser(const std::vector<ServiceChoice>& services, const std::vector<Rule>& rules)
    : services_(services), rules_(rules) {
  for (const Rule& rule : rules) {
    Indices& named = services_of_rule_.emplace_back();
    for (std::size_t i = 0; i < services.size(); ++i) {
      if (std::ranges::count(rule.conditions, services[i].attribute, &Condition::attribute) > 0)
        named.push_back(i);
    }
  }
}

std::optional<Bindings> Chooser::Choose(const Indices& rules) {
  Bindings chosen;
  for (std::size_t service = 0; service < services_.size(); ++service) {
    const Bindings& alone = *Solve({{service}, {}});
    chosen.insert(alone.begin(), alone.end());
  }
  for (Indices counted;;) {
    const std::size_t before = counted.size();
    std::ranges::copy_if(rules, std::back_inserter(counted),
                         [&](std::size_t rule) { return IsMet(rule, chosen); });
    if (counted.size() == before) return chosen;
    std::ranges::sort(counted);
    for (const Problem& problem : Separate(counted)) {
      const std::optional<Bindings>& part = Solve(problem);
      if (!part) return std::nullopt;
      for (const auto& [service, versions] : *part) chosen[service] = versions;
    }
  }
}

std::vector<Chooser::Problem> Chooser::Separate(const Indices& rules) const {
  Indices leaders(services_.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  for (const std::size_t rule : rules) {
    const Indices& named = services_of_rule_[rule];
    for (const std::size_t service : named)
      std::ranges::replace(leaders, std::size_t{leaders[service]}, std::size_t{leaders[named[0]]});
  }
  std::map<std::size_t, Indices> rules_by_leader;
  for (const std::size_t rule : rules)
    rules_by_leader[leaders[services_of_rule_[rule].front()]].push_back(rule);
  std::vector<Problem> problems;
  for (const auto& [leader, joining] : rules_by_leader) {
    Indices& services = problems.emplace_back(Indices(), joining).first;
    for (std::size_t service = 0; service < leaders.size(); ++service) {
      if (leaders[service] == leader) services.push_back(service);
    }
  }
  return problems;
}

const std::optional<Bindings>& Chooser::Solve(const Problem& problem) {
  const auto [solution, is_new] = solved_.try_emplace(problem);
  if (!is_new) return solution->second;
  std::vector<ServiceChoice> services;
  for (const std::size_t service : problem.first) services.push_back(services_[service]);
  std::vector<Rule> rules;
  for (const std::size_t rule : problem.second) rules.push_back(rules_[rule]);
  return solution->second = VersionSolver(std::move(services), rules).Choose();
}

bool Chooser::IsMet(std::size_t rule, const Bindings& chosen) const {
  return std::ranges::all_of(services_of_rule_[rule], [&](std::size_t service) {
    const std::string& name = services_[service].attribute;
    return std::ranges::any_of(chosen.at(name), [&](const std::string& version) {
      return AcceptsVersion(rules_[rule], name, version);
    });
  });
}

}  // namespace tracelore
