#pragma once

#include <optional>

#include "localize/slow/attributes.h"
#include "localize/slow/place_times.h"

namespace tracelore::slow {

// About how many are tried for a period that lasts to the end.
constexpr double kStartsAndCuts = 256;

// An adjusted ratio above which traces gather in one period, version or replica.
struct Cut {
  double ratio = 0;
  double nats = 0;
  std::optional<std::pair<std::size_t, std::size_t>> period;  // Its first and last position.
};

// The clearest for a period, and that for a deployment, the clearer first. With `must_matter`, a
// trace is slow only if its request was held up noticeably, which rules most places out before
// anything costly is done.
std::vector<Cut> ChooseCuts(const PlaceTimes& times,
                            const std::vector<Attributes::Groups>& deployments, bool must_matter);

// The position after which nearly all traces are slower than nearly all before. Labels discard
// size, so this finds what the search cannot at a place that few traces pass.
std::optional<std::size_t> FindJump(const PlaceTimes& times, double alpha);

}  // namespace tracelore::slow
