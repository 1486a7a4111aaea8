#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "localize/known_rules.h"

namespace CaDiCaL {  // NOLINT(readability-identifier-naming)
class Solver;
}

namespace tracelore {

struct ServiceChoice {
  std::string attribute;
  std::vector<std::string> current;
  std::vector<std::string> available;  // With the current ones; the likelier come first.
  std::vector<std::string> preferred;
  bool is_pinned = false;
};

bool AcceptsVersion(const Rule& rule, const std::string& service, const std::string& version);

// Chooses versions with a SAT solver. A service may run several, so a rule is escaped only if one
// of its services runs none that the rule accepts.
class VersionSolver {
 public:
  // Where it is all the same, the later services change. Conditions on other attributes are taken
  // to hold.
  VersionSolver(std::vector<ServiceChoice> services, const std::vector<Rule>& rules);
  ~VersionSolver();

  // The versions of each service that escape all rules, with the fewest services
  // changed. Nothing if none do.
  std::optional<Bindings> Choose();
  // Some of the rules with these indices, which cannot all be escaped, though any fewer can.
  std::vector<std::size_t> Conflict(std::vector<std::size_t> rules);

 private:
  int NewVariable() { return ++variables_; }
  void AddClause(const std::vector<int>& literals);
  void AddRule(const Rule& rule);
  void CountChanges();
  bool Allows(const std::vector<int>& assumptions);
  std::vector<int> Escaping(const std::vector<std::size_t>& rules) const;
  std::vector<int> Wishes() const;

  std::vector<ServiceChoice> services_;
  std::unique_ptr<CaDiCaL::Solver> solver_;
  int variables_ = 0;
  std::vector<std::vector<int>> runs_;  // By service and available version.
  std::vector<int> changes_;
  std::vector<int> escapes_;
  std::vector<int> more_changes_than_;
};

}  // namespace tracelore
