#pragma once
#include <algorithm>
#include <utility>
#include <vector>

namespace tracelore {

// A prediction of one class against the truth, in weighted rows.
struct Confusion {
  double true_positives = 0;
  double false_positives = 0;
  double false_negatives = 0;

  // Each is 0 where its denominator is.
  double Precision() const;
  double Recall() const;
  double F1() const;
};

double LogChoose(double n, double k);

// ln of the one-sided Fisher exact test: the chance that `drawn` of `rows` rows, of which `marked`
// are marked, include `hits` or more marked ones.
double LogFisherTail(double hits, double drawn, double marked, double rows);

// Wilson's 95% interval for a share that was seen in `trials` independent trials.
std::pair<double, double> WilsonInterval(double share, double trials);

// The z with P(Z > z) = `tail` for a standard normal Z.
double NormalUpperQuantile(double tail);

// The value that this share of the values lie below. It reorders them, and there must be one.
template <typename Value>
Value QuantileOf(std::vector<Value>& values, double share) {
  const std::size_t rank = std::min(
      values.size() - 1, static_cast<std::size_t>(share * static_cast<double>(values.size())));
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

}  // namespace tracelore
