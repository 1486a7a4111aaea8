#pragma once

#include <vector>

#include "learn/search/offers.h"

namespace tracelore::search {

// Judges from a pattern's faults alone, set against each feature's spread over all successes,
// whether one more test could gain enough. That spares counting the pattern's own successes.
class Screen {
 public:
  // `needed` is what a test must gain within the pattern, beyond its own penalty.
  Screen(std::size_t faults, double needed);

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
