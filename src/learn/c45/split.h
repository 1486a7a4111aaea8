#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learn/c45/options.h"
#include "learn/table.h"

namespace tracelore::c45 {

// A row, or the fraction of it that reached a node.
struct Case {
  RowId row = 0;
  double weight = 1;
};
using Cases = std::vector<Case>;

// The weight of each class, indexed by its label code less kFirstValue.
using Distribution = std::vector<double>;

double Total(const Distribution& distribution);
Distribution Tally(const Cases& cases, const Column& labels);

// How a node sends rows to its branches.
struct Split {
  enum class Form : std::uint8_t {
    kEachValue,  // A branch for each value, in code order.
    kOneValue,   // `value`, then the rest.
    kThreshold,  // At most `threshold`, then above it.
  };

  std::size_t column = 0;
  Form form = Form::kEachValue;
  Code value = kUnknown;
  double threshold = 0;
  // kEachValue and kThreshold end in a branch for absent cells if the column has any.
  std::size_t branch_count = 2;

  // Nothing for an unknown cell.
  std::optional<std::size_t> Branch(const Column& cells, RowId row) const;
};

// The cases of each branch. One with an unknown cell goes down all, in proportion to their weight.
std::vector<Cases> Partition(const Split& split, const Cases& cases, const Table& table);

// Picks the split with the best gain ratio among those of at least average gain.
class SplitChooser {
 public:
  // `table` must outlive the chooser.
  SplitChooser(const Table& table, const C45Options& options);

  std::optional<Split> Choose(const Cases& cases) const;

 private:
  struct Candidate {
    Split split;
    double gain = 0;
    double ratio = 0;
  };

  std::optional<Candidate> SplitText(std::size_t column, const Cases& cases, double total) const;
  std::optional<Candidate> SplitNumber(std::size_t column, const Cases& cases, double total) const;
  bool HasManyValues(const Column& column) const;

  const Table& table_;
  C45Options options_;
  std::size_t class_count_;
  std::vector<bool> has_absent_;
  bool all_have_many_values_ = true;
};

}  // namespace tracelore::c45
