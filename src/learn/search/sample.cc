#include "learn/search/sample.h"

#include <algorithm>
#include <cmath>

#include "base/mix.h"

namespace tracelore::search {
namespace {

constexpr double kMaxCountedFaults = 200'000;
constexpr double kMaxCountedSuccesses = 1'000'000;
constexpr double kManyFaults = 5000;
constexpr double kAmpleSuccesses = 200'000;
constexpr double kSampledSuccessesPerFault = 6;
// A few very heavy rows must not thin all others away.
constexpr double kMaxOverTypicalWeight = 4;

// Up to so many rows, and one in so many, are strays if they weigh so many times as much as any
// other.
constexpr std::size_t kMaxStrayWeights = 10;
constexpr std::size_t kRowsForStrayWeight = 100;
constexpr double kStrayWeight = 20;

// The heaviest weight that is no stray. Beside a stray, all other rows would count for nothing.
double HeaviestSound(const Table& table, const RowSet& rows) {
  std::vector<double> weights;
  rows.ForEach([&](RowId row) { weights.push_back(table.weight(row)); });
  if (weights.empty()) return 1;
  const std::size_t strays = std::min(kMaxStrayWeights, weights.size() / kRowsForStrayWeight);
  std::ranges::partial_sort(weights, weights.begin() + static_cast<std::ptrdiff_t>(strays + 1),
                            std::greater());
  for (std::size_t i = strays; i > 0; --i) {
    if (weights[i - 1] > kStrayWeight * weights[i]) return weights[i];
  }
  return weights[0];
}

// The weight that one sampled row stands for.
double UnitWeight(const Table& table, const RowSet& rows, bool are_counts, double cap) {
  double sum = 0;
  double squares = 0;
  rows.ForEach([&](RowId row) {
    sum += table.weight(row);
    squares += table.weight(row) * table.weight(row);
  });
  if (sum == 0) return 1;
  return are_counts ? std::max(1.0, sum / cap)
                    : std::min(HeaviestSound(table, rows), kMaxOverTypicalWeight * squares / sum);
}

// Beside thousands of faults, further successes add time and little evidence.
double SuccessThinning(const RowSet& faults, const RowSet& population) {
  const auto failed = static_cast<double>(faults.CountShared(population));
  const double successes = static_cast<double>(population.Count()) - failed;
  return failed < kManyFaults
             ? 1
             : std::max(1.0,
                        successes / std::max(kAmpleSuccesses, kSampledSuccessesPerFault * failed));
}

// Counts say nothing about the order within one period.
void ShuffleWithinPeriods(const Table& table, std::vector<RowId>& rows) {
  for (std::size_t start = 0, i = 1; i < rows.size(); ++i) {
    if (table.sequence(rows[i]) != table.sequence(rows[start])) start = i;
    std::swap(rows[i], rows[start + Mix(i) % (i - start + 1)]);
  }
}

}  // namespace

Sample DrawSample(const Table& table, const RowSet& faults, const RowSet& population,
                  bool weights_are_counts) {
  const double thinning = table.is_weighted() ? 1 : SuccessThinning(faults, population);
  if (!table.is_weighted() && thinning == 1) return {population.ToVector()};
  Sample sample{
      .fault_weight = UnitWeight(table, population & faults, weights_are_counts, kMaxCountedFaults),
      .success_weight = thinning * UnitWeight(table, population - faults, weights_are_counts,
                                              kMaxCountedSuccesses)};
  population.ForEach([&](RowId row) {
    const double units =
        table.weight(row) / (faults.Has(row) ? sample.fault_weight : sample.success_weight);
    const double dice = std::ldexp(static_cast<double>(Mix(row) >> 11), -53);
    const auto copies = static_cast<std::size_t>(units + dice);
    sample.rows.insert(sample.rows.end(),
                       weights_are_counts ? copies : std::min<std::size_t>(copies, 1), row);
  });
  if (weights_are_counts) ShuffleWithinPeriods(table, sample.rows);
  return sample;
}

}  // namespace tracelore::search
