#include "learn/ripper/description_length.h"

#include <algorithm>
#include <cmath>

namespace tracelore::ripper {
namespace {

// Conditions overlap, so a rule is charged only part of its plain length.
constexpr double kRedundancy = 0.5;

// To name `chosen` of `size` elements, each expected with probability `chance`.
double SubsetBits(double size, double chosen, double chance) {
  chance = std::clamp(chance, 1e-12, 1 - 1e-12);
  return -chosen * std::log2(chance) - (size - chosen) * std::log2(1 - chance);
}

double SubsetBitsExpecting(double size, double chosen, double expected) {
  return size > 0 ? SubsetBits(size, chosen, expected / size) : 0;
}

}  // namespace

double TheoryBits(std::size_t conditions, double possible) {
  if (conditions == 0) return 0;
  const auto k = static_cast<double>(conditions);
  const double length_bits = std::log2(k) + (conditions > 1 ? 2 * std::log2(std::log2(k)) : 0);
  return kRedundancy * (length_bits + SubsetBitsExpecting(std::max(possible, k), k, k));
}

double ExceptionBits(const Coverage& coverage, double false_positive_share) {
  const auto [covered, uncovered, false_positives, false_negatives] = coverage;
  const double errors = false_positives + false_negatives;
  // The larger side is coded by expectation, and the smaller by its own error rate.
  const bool mostly_covered = covered > uncovered;
  return std::log2(covered + uncovered + 1) +
         SubsetBitsExpecting(covered, false_positives,
                             mostly_covered ? false_positive_share * errors : false_positives) +
         SubsetBitsExpecting(
             uncovered, false_negatives,
             mostly_covered ? false_negatives : (1 - false_positive_share) * errors);
}

}  // namespace tracelore::ripper
