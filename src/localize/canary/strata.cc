#include "localize/canary/strata.h"

#include <algorithm>
#include <cmath>

namespace tracelore {
namespace {

constexpr double kConfidence = 1.645;  // One-sided 95%.
constexpr double kPower = 1.282;       // 90%.
// A count moves in whole steps, and the curve that it is tested by does not.
constexpr double kContinuity = 0.5;
// Times that are all the same still differ by a tick of the clock.
constexpr double kLeastLogVariance = 1e-3;

// Calls `add` for each stratum that both arms have, with its share of the baseline among those.
template <typename Add>
Harm WeighStrata(const std::vector<Stratum>& strata, Add add) {
  double all = 0;
  double covered = 0;
  for (const auto& [baseline, candidate] : strata) {
    all += baseline.count;
    covered += candidate.count > 0 ? baseline.count : 0;
  }
  Harm harm{.uncovered = all > 0 ? 1 - covered / all : 1};
  for (const Stratum& stratum : strata) {
    if (stratum.baseline.count == 0 || stratum.candidate.count == 0) continue;
    const double weight = stratum.baseline.count / covered;
    harm.baseline += weight * stratum.baseline.mean();
    harm.difference += weight * (stratum.candidate.mean() - stratum.baseline.mean());
    add(stratum.baseline, stratum.candidate, weight, harm);
  }
  return harm;
}

}  // namespace

Harm HarmInShares(const std::vector<Stratum>& strata) {
  double centre = 0;
  double variance = 0;
  double seen = 0;
  double expected = 0;
  double spread = 0;
  Harm harm =
      WeighStrata(strata, [&](Moments baseline, Moments candidate, double weight, Harm& sums) {
        // After Agresti and Coull, so that no fault among a few requests is no certainty.
        const auto share = [&](Moments it) {
          return (it.sum + weight * kConfidence * kConfidence / 2) /
                 (it.count + weight * kConfidence * kConfidence);
        };
        const double own = share(candidate);
        const double usual = share(baseline);
        centre += weight * (own - baseline.mean());
        variance += weight * weight *
                    (own * (1 - own) / candidate.count + usual * (1 - usual) / baseline.count);
        sums.variance += weight * usual * (1 - usual);
        // After Mantel and Haenszel.
        const double count = baseline.count + candidate.count;
        const double rate = (baseline.sum + candidate.sum) / count;
        seen += candidate.sum;
        expected += candidate.count * rate;
        spread += candidate.count * baseline.count * rate * (1 - rate) / (count - 1);
      });
  harm.at_most = centre + kConfidence * std::sqrt(variance);
  // The deviance of a count, since few faults are far from normal.
  seen -= kContinuity;
  if (seen > expected && spread > 0)
    harm.deviations =
        std::sqrt(2 * (seen * std::log(seen / expected) - seen + expected) * expected / spread);
  return harm;
}

Harm HarmInLogs(const std::vector<Stratum>& strata) {
  double variance = 0;
  Harm harm =
      WeighStrata(strata, [&](Moments baseline, Moments candidate, double weight, Harm& sums) {
        const auto scatter = [](Moments it) { return it.squares - it.sum * it.mean(); };
        const double pooled = std::max((scatter(baseline) + scatter(candidate)) /
                                           std::max(1.0, baseline.count + candidate.count - 2),
                                       kLeastLogVariance);
        variance += weight * weight *
                    (std::max(pooled, scatter(candidate) / candidate.count) / candidate.count +
                     pooled / baseline.count);
        sums.variance += weight * pooled;
      });
  harm.at_most = harm.difference + kConfidence * std::sqrt(variance);
  if (variance > 0) harm.deviations = harm.difference / std::sqrt(variance);
  return harm;
}

double RequestsNeeded(const Harm& harm, double tolerance) {
  return std::pow((kConfidence + kPower) / tolerance, 2) * harm.variance;
}

}  // namespace tracelore
