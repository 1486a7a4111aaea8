#pragma once

#include <functional>
#include <vector>

#include "learn/rule.h"
#include "learn/search/sample.h"

namespace tracelore {

// A condition of a rule, and another that selects nearly the same traces in its place.
struct Alternative {
  std::string replaces;  // The attribute.
  std::vector<Condition> conditions;
};

struct FoundRule {
  enum class Standing : std::uint8_t { kHeadline, kMinor, kEnded, kSuspect };

  Rule rule;  // Without conditions, it is a burst of unknown cause.
  Standing standing = Standing::kHeadline;
  bool is_new = false;  // It has a start, or what it names did not occur at first.
  double evidence = 0;  // Nats beyond significance.
  double lead = 0;      // Nats ahead of the best clearly different rule.
  std::vector<Alternative> alternatives;
};

// The search stops here, since each further rule costs more than the last.
constexpr std::size_t kMaxRules = 150;

struct SearchOptions {
  // Bounds the chance of any rule where faults are independent and have no cause.
  double alpha = 0.01;
  // Whether the rows are in order of time. If not, rules get no lifetimes.
  bool is_ordered = true;
  // Hears how many rules there are so far.
  std::function<void(std::size_t)> progress;
  // In a stream, a cause that was always there has been found, so a start is no surprise.
  bool expects_starts = false;
  // For a few causes that each have many faults. A rare pair of conditions may then be missed.
  bool is_quick = false;
};

// The rules on `columns` that best explain which of the sampled rows are in `faults`, strongest
// first. docs/rule-search.md gives the method. The result does not depend on the thread count.
std::vector<FoundRule> SearchRules(const Table& table, const std::vector<const Column*>& columns,
                                   const RowSet& faults, const search::Sample& sample,
                                   const SearchOptions& options);

}  // namespace tracelore
