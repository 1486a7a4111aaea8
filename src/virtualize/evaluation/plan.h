#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "traffic/recording.h"

namespace tracelore {

// Which sessions each fit learns from, and which it is tested on.
struct Plan {
  struct Fold {
    std::vector<std::size_t> learned;
    std::vector<std::size_t> tested;
  };

  // Empty if nothing can be held out. No session is tested twice.
  std::vector<Fold> folds;
  // A longer session counts only up to here.
  std::size_t max_exchanges = std::numeric_limits<std::size_t>::max();
};

// Tests every session. Makes fewer folds if there are fewer sessions.
Plan CrossValidation(std::size_t sessions, std::size_t folds);

// A plan whose cost is bounded, whatever the recordings hold: one fit on a sample, or, where
// sessions are few, as many of five folds as cost no more.
Plan QuickCheck(const std::vector<Session>& sessions);

}  // namespace tracelore
