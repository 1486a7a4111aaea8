#pragma once

#include "localize/slow/attributes.h"
#include "localize/slow/place_times.h"

namespace tracelore::slow {

// Sets each trace's adjusted ratio: against the norm of the requests that are like it. A regression
// tree on the inputs says which those are. It sees neither time nor deployments.
void AdjustForInputs(const std::vector<const Attributes::Groups*>& inputs, PlaceTimes& times);

}  // namespace tracelore::slow
