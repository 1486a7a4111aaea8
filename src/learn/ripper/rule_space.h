#pragma once

#include <vector>

#include "learn/row_set.h"
#include "learn/rule.h"

namespace tracelore::ripper {

// A condition with the rows that meet it.
struct Test {
  Condition condition;
  RowSet rows;
};
using Conjunction = std::vector<Test>;

// The conditions that a table allows. Text columns are one-hot encoded: a set of rows for each
// value. It ignores labels, so one space serves any number of outputs.
class RuleSpace {
 public:
  // `table` must outlive the space.
  explicit RuleSpace(const Table& table);

  std::size_t row_count() const { return table_.row_count(); }
  // How many conditions there are to choose from, which sets the price of naming one.
  double condition_count() const { return condition_count_; }

  double Weight(const RowSet& rows) const { return SharedWeight(rows, rows); }
  double SharedWeight(const RowSet& a, const RowSet& b) const;
  RowSet Cover(const Conjunction& rule) const;

  // Adds the conditions of highest FOIL gain until the rule covers no negative among `rows`, or
  // none is left that keeps `min_positives`.
  void Grow(Conjunction& rule, const RowSet& rows, const RowSet& positives,
            double min_positives) const;

 private:
  struct NumberColumn {
    const Column* column;
    std::vector<RowId> ascending;
  };
  struct Search;

  void SearchThresholds(const NumberColumn& numbers, Search& search) const;

  const Table& table_;
  bool unit_weights_ = true;
  double condition_count_ = 0;
  std::vector<Test> value_tests_;  // No two have the same rows; the earliest column stands for all.
  std::vector<NumberColumn> number_columns_;
};

}  // namespace tracelore::ripper
