#pragma once

#include <memory>
#include <string>
#include <vector>

#include "learn/rule.h"
#include "learn/table.h"

namespace tracelore {

// What a learner returns. Immutable, and independent of the table that it was learned from.
class Classifier {
 public:
  virtual ~Classifier() = default;

  // The label that it predicts. Columns are found by name.
  virtual std::string Classify(const Table& table, RowId row) const = 0;

  // The rules that predict `label`. `table` holds the rows that they should describe.
  virtual std::vector<Rule> Rules(const Table& table, std::string_view label) const = 0;
};

class Learner {
 public:
  virtual ~Learner() = default;

  // Rows without a label are left out; there must be one with a label. `previous` is this
  // learner's result for an earlier state of the table, or null. A learner may ignore it.
  virtual std::unique_ptr<Classifier> Learn(const Table& table,
                                            const Classifier* previous) const = 0;
};

}  // namespace tracelore
