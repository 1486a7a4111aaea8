#pragma once

#include <span>
#include <vector>

#include "learn/search/pattern.h"
#include "learn/search/tally.h"

namespace tracelore::search {

// A pattern's extension by one test.
struct Offer {
  Test test;
  Tally tally;
  double score = 0;  // Gain less penalty.
};

// The pattern to extend, and what an extension must achieve.
struct Terms {
  const Frame& frame;
  Tally parent;
  double paid = 0;           // The pattern's PenaltyBeforeTest().
  double floor = 0;          // The score to beat.
  bool needs_gain = true;    // Whether it must also gain more than the pattern does.
  double success_scale = 1;  // Successes of the pattern for each one in the histogram.
};

// How the rows of a pattern spread over the slots of one feature.
struct Histogram {
  std::span<const std::uint32_t> faults;
  std::span<const std::uint32_t> successes;
  std::span<const std::uint32_t> failing_slots;  // Those of values with a fault.
};

// Appends the tests of the feature that meet the terms: all single values, and the best of each
// other form.
void AddOffers(const Feature& feature, const Histogram& histogram, const Terms& terms,
               std::vector<Offer>& offers);

}  // namespace tracelore::search
