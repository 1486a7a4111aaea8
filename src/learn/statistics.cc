#include "learn/statistics.h"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

namespace tracelore {
namespace {

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

double Confusion::Precision() const {
  return Share(true_positives, true_positives + false_positives);
}

double Confusion::Recall() const { return Share(true_positives, true_positives + false_negatives); }

double Confusion::F1() const { return Share(2 * Precision() * Recall(), Precision() + Recall()); }

double LogChoose(double n, double k) {
  // std::lgamma writes to a global, so threads cannot share it.
  int sign = 0;
  return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

// Sums in log space, since strong rules have tails far below the smallest double.
double LogFisherTail(double hits, double drawn, double marked, double rows) {
  if (hits <= std::max(0.0, drawn + marked - rows)) return 0;
  double log_term =
      LogChoose(marked, hits) + LogChoose(rows - marked, drawn - hits) - LogChoose(rows, drawn);
  double log_sum = log_term;
  const auto further_terms = std::llround(std::min(drawn, marked) - hits);
  for (long long i = 0; i < further_terms && log_term > log_sum - 40; ++i) {
    const double k = hits + static_cast<double>(i);
    log_term += std::log((marked - k) * (drawn - k) / ((k + 1) * (rows - marked - drawn + k + 1)));
    log_sum = std::max(log_sum, log_term) + std::log1p(std::exp(-std::abs(log_sum - log_term)));
  }
  return std::min(log_sum, 0.0);
}

std::pair<double, double> WilsonInterval(double share, double trials) {
  constexpr double kZ = 1.959964;
  if (trials <= 0) return {0, 1};
  const double slack = kZ * kZ / trials;
  const double centre = (share + slack / 2) / (1 + slack);
  const double radius = std::sqrt(slack * share * (1 - share) + slack * slack / 4) / (1 + slack);
  return {share == 0 ? 0 : centre - radius, share == 1 ? 1 : centre + radius};
}

double NormalUpperQuantile(double tail) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail);
}

}  // namespace tracelore
