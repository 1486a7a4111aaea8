#pragma once

#include <optional>
#include <vector>

#include "learn/search/index.h"
#include "learn/search/offers.h"

namespace tracelore::search {

// The rows of a pattern within a universe. Its successes, which are many, are found on demand.
class LazyCover {
 public:
  // `universe` must be within the pattern's period, and outlive this.
  LazyCover(const Pattern& pattern, const Rows& universe);

  // Of rows that are known already.
  LazyCover(const Pattern& pattern, const Rows& universe, Rows rows);

  const Pattern& pattern() const { return pattern_; }
  const RowSet& faults() const { return faults_; }
  double fault_count() const { return fault_count_; }
  const RowSet& successes();
  // About `wanted` of its successes, from all over the universe, and how many each stands for.
  // With an `estimate` of many more, it does not find them all first.
  std::pair<std::vector<RowId>, double> SomeSuccesses(std::size_t wanted, double estimate);
  Tally Count() { return {fault_count_, static_cast<double>(successes().Count())}; }

 private:
  const Pattern& pattern_;
  const Rows& universe_;
  RowSet faults_;
  double fault_count_;
  std::optional<RowSet> successes_;
};

struct Effort {
  double floor = -1e18;         // The score that an offer must beat.
  bool needs_gain = true;       // Whether it must gain more than the pattern does.
  std::size_t successes = 600;  // How many to count; more where faults are many.
  // If set, skips the features that the faults do not point to, judging by this estimate.
  std::optional<Tally> screen;
  std::size_t first_feature = 0;  // Earlier narrow ones are not tried.
};

// The ways to add one test to the cover's pattern. Their tallies are estimates if the pattern has
// more successes than are counted.
std::vector<Offer> Extend(const Index& index, LazyCover& cover, const Frame& frame,
                          const Effort& effort);

// Keeps the `count` best, best first.
void KeepBest(std::vector<Offer>& offers, std::size_t count);

}  // namespace tracelore::search
