#pragma once

#include <functional>

#include "learn/search/model.h"

namespace tracelore::search {

struct Grown {
  Model model;
  // The best rule that was not significant, if it came close.
  std::optional<Cause> near_miss;
};

// Adds causes while one is significant at `alpha` and raises the score. `progress` hears how many
// there are so far. `is_quick` is as in SearchOptions.
Grown Grow(const Index& index, double alpha, bool is_quick,
           const std::function<void(std::size_t)>& progress);

}  // namespace tracelore::search
