#pragma once

#include <cstddef>

// The coding scheme of Quinlan (1995), as RIPPER uses it. Lengths are in bits.
namespace tracelore::ripper {

// To send a rule of `conditions` conditions, chosen among `possible`.
double TheoryBits(std::size_t conditions, double possible);

struct Coverage {
  double covered = 0;
  double uncovered = 0;
  double false_positives = 0;
  double false_negatives = 0;
};

// To send which rows a rule set gets wrong, when `false_positive_share` of its errors are expected
// among the rows that it covers.
double ExceptionBits(const Coverage& coverage, double false_positive_share);

}  // namespace tracelore::ripper
