#include "learn/ripper/rule_space.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

namespace tracelore::ripper {

// The best next condition so far, for a rule that covers `rows`.
struct RuleSpace::Search {
  RowSet rows;
  RowSet positives;
  double log_precision = 0;
  double min_positives = 0;
  double best_gain = 1e-9;
  std::optional<Test> best;

  // No condition that keeps this many positives can gain more than the best has.
  bool Hopeless(double positive_weight) const {
    return positive_weight < min_positives || -positive_weight * log_precision <= best_gain;
  }

  bool Improves(double positive_weight, double weight) {
    if (Hopeless(positive_weight)) return false;
    const double gain =
        positive_weight * (std::log2((positive_weight + 1) / (weight + 1)) - log_precision);
    if (gain <= best_gain) return false;
    best_gain = gain;
    return true;
  }
};

RuleSpace::RuleSpace(const Table& table) : table_(table) {
  for (RowId row = 0; row < row_count(); ++row) unit_weights_ &= table.weight(row) == 1;
  absl::flat_hash_set<RowSet> distinct = {RowSet(row_count()), RowSet::Full(row_count())};
  for (const Column& column : table.columns()) {
    const Code end = column.is_numeric() ? kFirstValue : column.code_count();
    std::vector<RowSet> holders(end, RowSet(row_count()));
    std::vector<RowId> numbered;
    for (RowId row = 0; row < row_count(); ++row) {
      if (column[row] < end) {
        holders[column[row]].Add(row);
      } else {
        numbered.push_back(row);
      }
    }
    for (Code code = kAbsent; code < end; ++code) {
      if (!distinct.insert(holders[code]).second) continue;
      Condition condition{column.name(), Op::kAbsent};
      if (code != kAbsent) condition = {column.name(), Op::kEquals, {column.text(code)}};
      value_tests_.push_back({std::move(condition), std::move(holders[code])});
    }
    if (numbered.empty()) continue;
    std::ranges::stable_sort(numbered, {}, [&](RowId row) { return column.number(column[row]); });
    number_columns_.push_back({&column, std::move(numbered)});
    condition_count_ += 2.0 * (column.code_count() - kFirstValue);
  }
  condition_count_ += static_cast<double>(value_tests_.size());
}

double RuleSpace::SharedWeight(const RowSet& a, const RowSet& b) const {
  if (unit_weights_) return static_cast<double>(a.CountShared(b));
  double weight = 0;
  (a & b).ForEach([&](RowId row) { weight += table_.weight(row); });
  return weight;
}

RowSet RuleSpace::Cover(const Conjunction& rule) const {
  RowSet rows = RowSet::Full(row_count());
  for (const Test& test : rule) rows &= test.rows;
  return rows;
}

void RuleSpace::Grow(Conjunction& rule, const RowSet& rows, const RowSet& positives,
                     double min_positives) const {
  RowSet covered = rows & Cover(rule);
  while (!(covered - positives).empty()) {
    Search search{
        .rows = covered, .positives = covered & positives, .min_positives = min_positives};
    search.log_precision = std::log2((Weight(search.positives) + 1) / (Weight(covered) + 1));
    const Test* best_value_test = nullptr;
    for (const Test& test : value_tests_) {
      const double kept = SharedWeight(test.rows, search.positives);
      if (!search.Hopeless(kept) && search.Improves(kept, SharedWeight(test.rows, covered))) {
        best_value_test = &test;
      }
    }
    if (best_value_test != nullptr) search.best = *best_value_test;
    for (const NumberColumn& numbers : number_columns_) SearchThresholds(numbers, search);
    if (!search.best) return;
    covered &= search.best->rows;
    rule.push_back(std::move(*search.best));
  }
}

void RuleSpace::SearchThresholds(const NumberColumn& numbers, Search& search) const {
  const Column& column = *numbers.column;
  std::optional<Condition> best;
  const auto sweep = [&](auto first, auto last, Op op) {
    double weight = 0;
    double positive_weight = 0;
    double bound = 0;
    for (; first != last; ++first) {
      if (!search.rows.Has(*first)) continue;
      const double number = column.number(column[*first]);
      if (weight > 0 && number != bound && search.Improves(positive_weight, weight)) {
        best = {column.name(), op, {}, bound};
      }
      bound = number;
      weight += table_.weight(*first);
      if (search.positives.Has(*first)) positive_weight += table_.weight(*first);
    }
  };
  sweep(numbers.ascending.begin(), numbers.ascending.end(), Op::kAtMost);
  sweep(numbers.ascending.rbegin(), numbers.ascending.rend(), Op::kAtLeast);
  if (best) search.best = {*best, tracelore::Cover(*best, table_)};
}

}  // namespace tracelore::ripper
