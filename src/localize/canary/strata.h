#pragma once

#include <vector>

namespace tracelore {

// What was measured of some requests: 0 or 1, or the logarithm of a time.
struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void Add(double value) { *this = {count + 1, sum + value, squares + value * value}; }
  double mean() const { return sum / count; }
};

// Like requests, in both arms.
struct Stratum {
  Moments baseline;
  Moments candidate;
};

// The candidate against the baseline, with each stratum weighted as the baseline's traffic has it.
struct Harm {
  double baseline = 0;
  double difference = 0;
  double at_most = 0;     // With 95% confidence.
  double deviations = 0;  // By which the candidate is above what equal arms would give.
  double uncovered = 0;   // The share of the baseline's traffic that the candidate had none like.
  double variance = 0;    // Of one request, within its stratum.
};

Harm HarmInShares(const std::vector<Stratum>& strata);
Harm HarmInLogs(const std::vector<Stratum>& strata);

// The candidate's requests with which nine in ten harmless releases rule out this much.
double RequestsNeeded(const Harm& harm, double tolerance);

}  // namespace tracelore
