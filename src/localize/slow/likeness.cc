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
  RegressionTree(const std::vector<const Attributes::Groups*>& inputs, PlaceTimes& times)
      : inputs_(inputs), times_(times) {
    for (const Timed& timed : times.traces) logs_.push_back(std::log(timed.ratio));
  }

  void Grow(const Picked& node, int depth) {
    Total all;
    double squares = 0;
    for (const std::uint32_t i : node) {
      all = {all.count + 1, all.sum + logs_[i]};
      squares += logs_[i] * logs_[i];
    }
    const double variance = std::max(squares / all.count - std::pow(all.sum / all.count, 2), 1e-6);
    Division best;
    for (std::size_t i = 0; i < inputs_.size() && depth < kDepth && all.count >= 2 * kLeastInLeaf;
         ++i)
      Consider(*inputs_[i], node, all, variance, best);
    if (best.input == nullptr) {
      const double norm = QuantileAmong(times_, node, &Timed::ratio, kNormQuantile);
      for (const std::uint32_t i : node) times_.traces[i].adjusted /= static_cast<float>(norm);
      return;
    }
    std::array<Picked, 2> sides;
    for (const std::uint32_t i : node)
      sides.at(best.left[(*best.input)[times_.traces[i].row]] ? 0 : 1).push_back(i);
    for (const Picked& side : sides) Grow(side, depth + 1);
  }

 private:
  void Consider(const Attributes::Groups& input, const Picked& node, Total all, double variance,
                Division& best) const {
    std::vector<Total> totals(input.count);
    for (const std::uint32_t i : node) {
      Total& total = totals[input[times_.traces[i].row]];
      total = {total.count + 1, total.sum + logs_[i]};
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

  const std::vector<const Attributes::Groups*>& inputs_;
  PlaceTimes& times_;
  std::vector<double> logs_;
};

}  // namespace

void AdjustForInputs(const std::vector<const Attributes::Groups*>& inputs, PlaceTimes& times) {
  Picked all(times.traces.size());
  std::iota(all.begin(), all.end(), 0);
  RegressionTree(inputs, times).Grow(all, 0);
}

}  // namespace tracelore::slow
