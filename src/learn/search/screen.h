#pragma once

#include <vector>

#include "learn/search/index.h"
#include "learn/search/offers.h"

namespace tracelore::search {

// Judges from a pattern's faults alone, set against each feature's spread over all successes,
// whether one more test could gain enough. That spares counting the pattern's own successes.
class Screen {
 public:
  // `needed` is what a test must gain within the pattern, beyond its own penalty.
  Screen(std::size_t faults, double needed);

  // One pass over the counts of all narrow features, from `first` on. It leaves marked only those
  // with a slot that stands out, since no other can pass by its values.
  void FindOutliers(const Index& index, const std::vector<std::uint32_t>& counts, std::size_t first,
                    std::vector<char>& marks) const;

  // Of a feature with many slots, it reads only the failing ones. It ignores the successes.
  bool Passes(const Feature& feature, const Histogram& histogram) const;

 private:
  // The log-likelihood ratio of `hits` among the faults, which bounds the gain.
  float Divergence(std::uint32_t hits, Feature::Odds odds) const {
    return static_cast<float>(hits) * odds.inside +
           static_cast<float>(faults_ - hits) * odds.outside - entropies_[hits];
  }

  std::uint32_t faults_;
  float needed_;
  std::vector<float> entropies_;
};

}  // namespace tracelore::search
