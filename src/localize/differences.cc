#include "localize/differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kMostAttributes = 20;
constexpr std::size_t kMostTestedValues = 6;
constexpr double kRanges = 8;
constexpr Code kNumbersAsValues = 16;

constexpr std::size_t kMostRowsOfMatrix = 1000;
constexpr Code kMostValuesInMatrix = 50;
constexpr std::size_t kMostColumnsOfMatrix = 20;
constexpr std::size_t kMostCombinedConditions = 3;
constexpr std::size_t kMostCombinations = 5;
// A combination for each fault would only list the faults.
constexpr std::size_t kLeastCombinationFaults = 2;

// With weights in place of shares.
std::vector<Spread::Value> Tallies(const Column& column, const PreparedTraces& traces) {
  std::vector<Spread::Value> by_code(column.code_count());
  for (RowId row = 0; row < column.size(); ++row) {
    Spread::Value& value = by_code[column[row]];
    (traces.faults.Has(row) ? value.of_faults : value.of_successes) += traces.table.weight(row);
  }
  const auto weight = [](const Spread::Value& it) { return it.of_faults + it.of_successes; };
  std::vector<Spread::Value> values = {by_code[kAbsent]};
  values[0].text = "(absent)";
  std::vector<Code> codes;
  double all = 0;
  for (Code code = kFirstValue; code < column.code_count(); ++code)
    all += weight(by_code[codes.emplace_back(code)]);
  const bool has_ranges = column.is_numeric() && codes.size() > kNumbersAsValues;
  if (has_ranges) std::ranges::sort(codes, {}, [&](Code code) { return column.number(code); });
  for (std::size_t i = 0; i < codes.size();) {
    const std::size_t first = i;
    Spread::Value& value = values.emplace_back();
    for (; i < codes.size() && (i == first || (has_ranges && weight(value) < all / kRanges)); ++i) {
      value.of_faults += by_code[codes[i]].of_faults;
      value.of_successes += by_code[codes[i]].of_successes;
    }
    value.text =
        column.text(codes[first]) + (i > first + 1 ? " to " + column.text(codes[i - 1]) : "");
  }
  std::erase_if(values, [&](const Spread::Value& it) { return weight(it) == 0; });
  return values;
}

struct Combination {
  std::vector<Condition> conditions;
  std::size_t faults = 0;
};

// Depth first, over the values of one fault.
void Narrow(const std::vector<std::pair<Condition, RowSet>>& tests, std::size_t first,
            const RowSet& cover, const RowSet& open, const RowSet& faults,
            std::vector<Condition>& chosen, Combination& best) {
  const std::size_t count = cover.CountShared(open);
  if (count < best.faults || (count == best.faults && chosen.size() >= best.conditions.size()))
    return;
  if (!chosen.empty() && (cover - faults).empty()) {
    best = {chosen, count};
    return;
  }
  for (std::size_t i = first; i < tests.size() && chosen.size() < kMostCombinedConditions; ++i) {
    chosen.push_back(tests[i].first);
    Narrow(tests, i + 1, cover & tests[i].second, open, faults, chosen, best);
    chosen.pop_back();
  }
}

}  // namespace

std::vector<Spread> RankDifferences(const PreparedTraces& traces) {
  std::multimap<double, Spread, std::greater<>> ranked;
  for (const Column& column : traces.table.columns()) {
    std::vector<Spread::Value> values = Tallies(column, traces);
    double faults = 0;
    double successes = 0;
    for (const Spread::Value& value : values)
      std::tie(faults, successes) =
          std::pair(faults + value.of_faults, successes + value.of_successes);
    if (faults == 0 || successes == 0 || values.size() < 2) continue;
    // The likelihood ratio, less what chance gives with so many values.
    double nats = 0;
    for (Spread::Value& value : values) {
      const double share = (value.of_faults + value.of_successes) / (faults + successes);
      for (const auto& [count, all] :
           {std::pair(&value.of_faults, faults), {&value.of_successes, successes}}) {
        nats += *count > 0 ? *count * std::log(*count / all / share) : 0;
        *count /= all;
      }
    }
    nats -= std::min(static_cast<double>(values.size() - 1),
                     2 * faults * std::log(static_cast<double>(values.size())));
    std::ranges::stable_sort(values, std::greater(), [](const Spread::Value& it) {
      return it.of_faults - it.of_successes;
    });
    values.resize(std::min(values.size(), kMostTestedValues));
    ranked.insert({nats, {column.name(), std::move(values)}});
  }
  std::vector<Spread> differences;
  for (auto& [nats, difference] : ranked) {
    if (differences.size() < kMostAttributes) differences.push_back(std::move(difference));
  }
  return differences;
}

std::vector<Finding> SmallestCombinations(const PreparedTraces& traces, const RowSet& explained) {
  const Table& table = traces.table;
  RowSet open = traces.faults - explained;
  const RowSet all = RowSet::Full(table.row_count());
  if (traces.source.from_spans() || table.row_count() > kMostRowsOfMatrix ||
      table.columns().size() > kMostColumnsOfMatrix || (all - traces.faults).empty())
    return {};
  const std::size_t unexplained = open.Count();
  std::vector<Finding> suspects;
  while (!open.empty() && suspects.size() < kMostCombinations) {
    Combination best;
    open.ForEach([&](RowId fault) {
      std::vector<std::pair<Condition, RowSet>> tests;
      for (const Column& column : table.columns()) {
        if (column[fault] < kFirstValue || column.code_count() > kMostValuesInMatrix) continue;
        const Condition test{column.name(), Op::kEquals, {column.text(column[fault])}};
        tests.emplace_back(test, Cover(test, table));
      }
      std::vector<Condition> chosen;
      Narrow(tests, 0, all, open, traces.faults, chosen, best);
    });
    if (best.faults < std::min(kLeastCombinationFaults, unexplained)) break;
    const Rule rule{.conditions = best.conditions, .id = NewRuleId(best.conditions)};
    open -= Cover(rule, table);
    suspects.push_back(*Substantiate(rule, all, traces));
  }
  // Among many scattered faults, some always share a few values.
  return 2 * open.Count() <= unexplained ? suspects : std::vector<Finding>();
}

}  // namespace tracelore
