#pragma once

#include <string>
#include <vector>

#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// A rule with its evidence. Counts are weighted.
struct Finding {
  Rule rule;
  double traces = 0;
  double faults = 0;
  double rate_elsewhere = 0;
  std::vector<std::string> examples;  // The latest failed traces that match.
  // Whether chance is an unlikely explanation, given how many such rules could have been tried.
  bool significant = false;
};

// Weighs rules that were learned together, and orders them by the faults that they match.
// A rule is significant only on those `unexplained` rows that no significant rule before it
// matches.
std::vector<Finding> Weigh(std::vector<Rule> rules, const PreparedTraces& traces,
                           RowSet unexplained);

double Weight(const RowSet& rows, const Table& table);

}  // namespace tracelore
