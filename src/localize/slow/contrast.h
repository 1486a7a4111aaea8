#pragma once

#include <optional>

#include "localize/slow/attributes.h"
#include "localize/slow/place_times.h"

namespace tracelore::slow {

// Real services drift almost twofold within hours, so less needs a condition to be a finding.
constexpr double kGrowth = 2;

// The traces of a rule at a place, beside those with the same inputs and another deployment or
// time.
struct Contrast {
  const PlaceTimes* times = nullptr;
  Rule rule;
  Picked inside;
  Picked like;
  bool is_across_time = true;  // Few like traces ran beside the rule's.

  // Of the first percentile that grew enough.
  double share = 0.5;
  double growth = 1;
  Picked slow;  // The part of `inside` whose median that percentile is.
  double added_ms = 0;

  double harm() const { return added_ms * added_ms * WeightOf(*times, slow); }
  double GrowthAt(double at, const Picked& some, const Picked& others) const {
    return QuantileAmong(*times, some, &Timed::adjusted, at) /
           QuantileAmong(*times, others, &Timed::adjusted, at);
  }
};

// Nothing unless the rule's traces are so much slower that it matters. The rule loses the
// conditions without which that is just as true.
std::optional<Contrast> Contrasted(const Rule& rule, const PlaceTimes& times,
                                   const Attributes& attributes, const Table& table);

// How much the median grew at another place in the matching rows; 1 if too few tell.
double GrowthElsewhere(const RowSet& matching, const PlaceTimes& other);

}  // namespace tracelore::slow
