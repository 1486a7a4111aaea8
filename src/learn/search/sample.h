#pragma once

#include <vector>

#include "learn/row_set.h"
#include "learn/table.h"

namespace tracelore::search {

// The rows that a search learns from. Each fault stands for as many requests as any other, and so
// does each success, so tests of significance on their counts are valid.
struct Sample {
  std::vector<RowId> rows;  // In order of time. A row may repeat.
  double fault_weight = 1;
  double success_weight = 1;
};

// From the rows of `population`. Weights that come from sampling are evened out by thinning the
// light rows. Weights that count requests repeat a row, up to a cap.
Sample DrawSample(const Table& table, const RowSet& faults, const RowSet& population,
                  bool weights_are_counts);

}  // namespace tracelore::search
