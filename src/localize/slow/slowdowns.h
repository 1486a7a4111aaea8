#pragma once

#include <vector>

#include "localize/finding.h"

namespace tracelore {

// Each has its slowness. The most harmful come first.
struct Slowdowns {
  std::vector<Finding> ongoing;
  std::vector<Finding> ended;
  bool could_tell = false;  // Whether enough traces passed any one place.
};

// Among the successes that have a timing. docs/slowness.md gives the method.
Slowdowns FindSlowdowns(const PreparedTraces& traces, const LocalizeOptions& options);

struct SlowRows {
  RowSet matching;  // They meet the finding's conditions, and pass its place.
  RowSet slow;
};
// In any table with timings. The finding's lifetime does not count.
SlowRows RowsOfSlowdown(const Finding& slowdown, const Table& table);

}  // namespace tracelore
