#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "localize/bindings/version_solver.h"

namespace tracelore {

// Makes the choices of a VersionSolver from small problems. A rule counts only once a choice has
// met it, and services that no such rule joins are chosen apart.
class Chooser {
 public:
  Chooser(const std::vector<ServiceChoice>& services, const std::vector<Rule>& rules);

  // The versions of each service that escape the rules with these indices. Nothing if none do.
  std::optional<Bindings> Choose(const std::vector<std::size_t>& rules);

 private:
  using Indices = std::vector<std::size_t>;
  using Problem = std::pair<Indices, Indices>;  // Services, and the rules that join them.

  std::vector<Problem> Separate(const Indices& rules) const;
  const std::optional<Bindings>& Solve(const Problem& problem);
  bool IsMet(std::size_t rule, const Bindings& chosen) const;

  const std::vector<ServiceChoice>& services_;
  const std::vector<Rule>& rules_;
  std::vector<Indices> services_of_rule_;
  std::map<Problem, std::optional<Bindings>> solved_;
};

}  // namespace tracelore
