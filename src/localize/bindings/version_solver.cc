#include "localize/bindings/version_solver.h"

#include <algorithm>
#include <cadical.hpp>

namespace tracelore {
namespace {

constexpr int kSatisfiable = 10;

bool Lists(const std::vector<std::string>& versions, const std::string& version) {
  return std::ranges::count(versions, version) > 0;
}

}  // namespace

bool AcceptsVersion(const Rule& rule, const std::string& service, const std::string& version) {
  return std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
    return condition.attribute != service || condition.Accepts(version);
  });
}

VersionSolver::VersionSolver(std::vector<ServiceChoice> services, const std::vector<Rule>& rules)
    : services_(std::move(services)), solver_(std::make_unique<CaDiCaL::Solver>()) {
  solver_->set("quiet", 1);
  for (const ServiceChoice& service : services_) {
    const int changes = changes_.emplace_back(NewVariable());
    std::vector<int>& runs = runs_.emplace_back();
    for (const std::string& version : service.available) {
      runs.push_back(NewVariable());
      AddClause({changes, Lists(service.current, version) ? runs.back() : -runs.back()});
    }
    AddClause(runs);
    if (service.is_pinned) AddClause({-changes});
  }
  for (const Rule& rule : rules) AddRule(rule);
  CountChanges();
}

VersionSolver::~VersionSolver() = default;

void VersionSolver::AddClause(const std::vector<int>& literals) {
  for (const int literal : literals) solver_->add(literal);
  solver_->add(0);
}

void VersionSolver::AddRule(const Rule& rule) {
  std::vector<int> ways = {-escapes_.emplace_back(NewVariable())};
  for (std::size_t i = 0; i < services_.size(); ++i) {
    const ServiceChoice& service = services_[i];
    if (std::ranges::count(rule.conditions, service.attribute, &Condition::attribute) == 0)
      continue;
    ways.push_back(NewVariable());
    for (std::size_t version = 0; version < runs_[i].size(); ++version) {
      if (AcceptsVersion(rule, service.attribute, service.available[version]))
        AddClause({-ways.back(), -runs_[i][version]});
    }
  }
  AddClause(ways);
}

// A sequential counter (Sinz 2005).
void VersionSolver::CountChanges() {
  for (const int changes : changes_) {
    const std::vector<int> before = std::exchange(more_changes_than_, {});
    for (std::size_t count = 0; count <= before.size(); ++count) {
      const int more = more_changes_than_.emplace_back(NewVariable());
      if (count < before.size()) AddClause({-before[count], more});
      count == 0 ? AddClause({-changes, more}) : AddClause({-changes, -before[count - 1], more});
    }
  }
}

bool VersionSolver::Allows(const std::vector<int>& assumptions) {
  for (const int literal : assumptions) solver_->assume(literal);
  return solver_->solve() == kSatisfiable;
}

std::vector<int> VersionSolver::Escaping(const std::vector<std::size_t>& rules) const {
  std::vector<int> literals;
  for (const std::size_t rule : rules) literals.push_back(escapes_[rule]);
  return literals;
}

// In order: preferred versions, untouched services, current versions, and no others.
std::vector<int> VersionSolver::Wishes() const {
  std::vector<int> preferred;
  std::vector<int> kept;
  std::vector<int> unused;
  for (std::size_t i = 0; i < services_.size(); ++i) {
    const ServiceChoice& service = services_[i];
    for (std::size_t version = runs_[i].size(); version-- > 0;) {
      const std::string& name = service.available[version];
      if (Lists(service.preferred, name)) preferred.push_back(runs_[i][version]);
      Lists(service.current, name) ? kept.push_back(runs_[i][version])
                                   : unused.push_back(-runs_[i][version]);
    }
  }
  std::vector<int> wishes = preferred;
  for (const int changes : changes_) wishes.push_back(-changes);
  wishes.insert(wishes.end(), kept.begin(), kept.end());
  wishes.insert(wishes.end(), unused.begin(), unused.end());
  return wishes;
}

std::optional<Bindings> VersionSolver::Choose() {
  std::vector<int> granted = escapes_;
  if (!Allows(granted)) return std::nullopt;
  const auto grant = [&](int wish) {
    granted.push_back(wish);
    if (Allows(granted)) return true;
    granted.pop_back();
    return false;
  };
  for (const int more : more_changes_than_) {
    if (grant(-more)) break;
  }
  for (const int wish : Wishes()) grant(wish);
  Allows(granted);
  Bindings chosen;
  for (std::size_t i = 0; i < services_.size(); ++i) {
    for (std::size_t version = 0; version < runs_[i].size(); ++version) {
      if (solver_->val(runs_[i][version]) > 0)
        chosen[services_[i].attribute].push_back(services_[i].available[version]);
    }
  }
  return chosen;
}

std::vector<std::size_t> VersionSolver::Conflict(std::vector<std::size_t> rules) {
  for (std::size_t i = rules.size(); i-- > 0;) {
    std::vector<std::size_t> fewer = rules;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (!Allows(Escaping(fewer))) rules = fewer;
  }
  return rules;
}

}  // namespace tracelore
