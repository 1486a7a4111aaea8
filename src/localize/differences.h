#pragma once

#include <string>
#include <vector>

#include "localize/finding.h"

namespace tracelore {

// How one attribute's values are spread over faults and over successes. It is no finding: nothing
// is tested, and no attribute is seen beside another.
struct Spread {
  struct Value {
    std::string text;  // Or a range of numbers.
    double of_faults = 0;
    double of_successes = 0;
  };

  std::string attribute;
  std::vector<Value> values;  // Those that are most in excess among faults come first.
};

// The attributes that differ most come first.
std::vector<Spread> RankDifferences(const PreparedTraces& traces);

// In a small table, such as a matrix of builds: the fewest and shortest combinations under which
// the unexplained faults lie and nothing succeeds. They are too few to be beyond chance.
std::vector<Finding> SmallestCombinations(const PreparedTraces& traces, const RowSet& explained);

}  // namespace tracelore
