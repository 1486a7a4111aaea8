#pragma once

#include "localize/slow/contrast.h"

namespace tracelore::slow {

// Whether the slowness comes and goes with the day's traffic. It must have built up gradually or
// have been there at another time, and there must be a second sign: the other of these two, more
// traffic, or most other services slowing down with it.
bool FollowsLoad(const Contrast& contrast, const AllTimes& all, const Table& table);

// With each adjusted ratio divided by what the faster traces around it took.
PlaceTimes WithoutLoad(PlaceTimes times);

}  // namespace tracelore::slow
