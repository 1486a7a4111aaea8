#include "localize/slow/likeness.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numeric>

#include "base/work.h"

namespace tracelore::slow {
namespace {

constexpr int kDepth = 5;
constexpr double kLeastInLeaf = 20;
// In variances. Chance gives about one for each text that a split may put on either side.
constexpr double kLeastGain = 20;
constexpr std::uint64_t kWorkPerCell = 4;

struct Total {
  double count = 0;
  double sum = 0;
};

struct Division {
  double merit = 0;
  const Attributes::Groups* input = nullptr;
  std::bitset<256> left;
};

class RegressionTree {
 public:
  RegressionTree(const Inputs& inputs, const std::vector<RowId>& rows,
                 const std::vector<double>& values)
      : inputs_(inputs), rows_(rows), values_(values) {}

  void Grow(const Picked& members, int depth, std::vector<Picked>& leaves) const {
    Picked node = members;
    std::erase_if(node, [&](std::uint32_t i) { return std::isnan(values_[i]); });
    Total all;
    double squares = 0;
    for (const std::uint32_t i : node) {
      all = {all.count + 1, all.sum + values_[i]};
      squares += values_[i] * values_[i];
    }
    const double variance = std::max(squares / all.count - std::pow(all.sum / all.count, 2), 1e-6);
    Division best;
    for (std::size_t i = 0; i < inputs_.size() && depth < kDepth && all.count >= 2 * kLeastInLeaf;
         ++i)
      Consider(*inputs_[i], node, all, variance, best);
    if (best.input == nullptr) return leaves.push_back(members);
    std::array<Picked, 2> sides;
    for (const std::uint32_t i : members)
      sides.at(best.left[(*best.input)[rows_[i]]] ? 0 : 1).push_back(i);
    for (const Picked& side : sides) Grow(side, depth + 1, leaves);
  }

 private:
  void Consider(const Attributes::Groups& input, const Picked& node, Total all, double variance,
                Division& best) const {
    std::vector<Total> totals(input.count);
    for (const std::uint32_t i : node) {
      Total& total = totals[input[rows_[i]]];
      total = {total.count + 1, total.sum + values_[i]};
    }
    counted_work += kWorkPerCell * node.size();
    std::vector<std::size_t> order;
    for (std::size_t group = 0; group < totals.size(); ++group) {
      if (totals[group].count > 0) order.push_back(group);
    }
    const bool is_text = !input.column->is_numeric();
    if (is_text)
      std::ranges::stable_sort(order, {},
                               [&](std::size_t it) { return totals[it].sum / totals[it].count; });
    const double price = kLeastGain + (is_text ? static_cast<double>(order.size()) - 2 : 0);
    Total left;
    std::bitset<256> groups;
    for (const std::size_t group : order) {
      left = {left.count + totals[group].count, left.sum + totals[group].sum};
      groups.set(group);
      const double right = all.count - left.count;
      if (std::min(left.count, right) < kLeastInLeaf) continue;
      const double gain = std::pow(left.sum - all.sum * left.count / all.count, 2) * all.count /
                          (left.count * right);
      if (gain / variance - price > best.merit) best = {gain / variance - price, &input, groups};
    }
  }

  const Inputs& inputs_;
  const std::vector<RowId>& rows_;
  const std::vector<double>& values_;
};

}  // namespace

std::vector<Picked> LikeRequests(const Inputs& inputs, const std::vector<RowId>& rows,
                                 const std::vector<double>& values) {
  Picked all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Picked> leaves;
  RegressionTree(inputs, rows, values).Grow(all, 0, leaves);
  return leaves;
}

void AdjustForInputs(const Inputs& inputs, PlaceTimes& times) {
  std::vector<RowId> rows;
  std::vector<double> logs;
  for (const Timed& timed : times.traces) {
    rows.push_back(timed.row);
    logs.push_back(std::log(timed.ratio));
  }
  for (const Picked& leaf : LikeRequests(inputs, rows, logs)) {
    const double norm = QuantileAmong(times, leaf, &Timed::ratio, kNormQuantile);
    for (const std::uint32_t i : leaf) times.traces[i].adjusted /= static_cast<float>(norm);
  }
}

}  // namespace tracelore::slow
