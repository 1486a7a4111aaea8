#pragma once

#include <map>
#include <string>
#include <vector>

#include "state/examples/closeness.h"
#include "state_learner/structure/structure.h"
#include "virtualize/engine.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore::state {

// Up to which closeness the examples answer each operation. See Behaviour.
struct Choices {
  examples::Closeness For(const std::string& operation) const {
    const auto found = by_operation.find(operation);
    return found == by_operation.end() ? otherwise : found->second;
  }

  std::map<std::string, examples::Closeness> by_operation;
  // For those that no held-out test had.
  examples::Closeness otherwise = examples::Closeness::kRenamed;
};

// Lets examples and programs answer tests that neither learned from, and says which did better.
// Its cost is bounded, whatever the size of the recordings.
// `runs` is the number of sessions before they were split into tests.
Choices HoldContest(const RoutedTraffic& traffic, std::size_t runs, const Structure& structure,
                    const EngineOptions& options);

}  // namespace tracelore::state
