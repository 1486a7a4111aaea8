#pragma once

#include <optional>

#include "localize/slow/attributes.h"
#include "localize/slow/place_times.h"

namespace tracelore::slow {

// The adjusted ratio above which traces gather most clearly in one period, version or replica.
// Nothing if they do so at none. With `must_matter`, a trace is slow only if its request was held
// up noticeably, which rules most places out before anything costly is done.
std::optional<double> ChooseCut(const PlaceTimes& times,
                                const std::vector<Attributes::Groups>& deployments,
                                bool must_matter);

// The position after which nearly all traces are slower than nearly all before. Labels discard
// size, so this finds what the search cannot at a place that few traces pass.
std::optional<std::size_t> FindJump(const PlaceTimes& times, double alpha);

}  // namespace tracelore::slow
