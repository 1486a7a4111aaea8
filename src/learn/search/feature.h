#pragma once

#include <cstdint>
#include <vector>

#include "learn/column.h"

namespace tracelore::search {

// Like a code, but numbers are in ascending order.
using Rank = std::uint32_t;

// A column as the search sees it. A column with several values in a row gives several features.
struct Feature {
  enum class Kind : std::uint8_t {
    kText,
    kFewNumbers,
    kManyNumbers,  // Counted in bins.
    kHasValue,     // Whether one value is among a row's.
    kLargest,      // Of a row's numbers.
    kSmallest,
  };

  // -ln of the share of all successes that are inside some slots, and outside them.
  struct Odds {
    explicit Odds(double share);

    float inside;
    float outside;
  };

  const Column* column = nullptr;
  Kind kind = Kind::kText;
  double choices = 1;        // How many values a condition could name.
  double prior_cost = 0;     // Of naming the column, in nats.
  double least_penalty = 0;  // Of a test that names a value or a bound.
  std::vector<Code> code_of_rank;

  // Histograms have a slot for each rank, or for each bin. The first two are the marks.
  std::vector<Rank> slot_starts;            // With one more, past the last rank.
  std::vector<std::uint32_t> slot_of_rank;  // Empty unless binned.
  std::vector<Odds> odds;                   // Of each slot.
  // For numbers: of the values up to each slot, and of those above it unless that is all the rest.
  std::vector<Odds> odds_up_to;
  std::vector<Odds> odds_above;

  Cells faults;
  Cells successes;

  Rank last_rank() const { return static_cast<Rank>(code_of_rank.size() - 1); }
  std::size_t slot_count() const { return slot_starts.size() - 1; }
  bool is_narrow() const { return slot_count() <= 128; }
  bool has_equality() const { return kind <= Kind::kFewNumbers || kind == Kind::kHasValue; }
  bool has_lower_bounds() const { return is_numeric() && kind != Kind::kSmallest; }
  bool has_upper_bounds() const { return is_numeric() && kind != Kind::kLargest; }
  bool is_numeric() const { return kind != Kind::kText && kind != Kind::kHasValue; }
};

// The features of a column on the given rows, without their prior cost. None if nothing varies.
std::vector<Feature> MakeFeatures(const Column& column, const std::vector<RowId>& faults,
                                  const std::vector<RowId>& successes);

}  // namespace tracelore::search
