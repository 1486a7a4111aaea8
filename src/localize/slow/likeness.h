#pragma once

#include "localize/slow/attributes.h"
#include "localize/slow/place_times.h"

namespace tracelore::slow {

using Inputs = std::vector<const Attributes::Groups*>;

// Groups the positions of `rows` by a regression tree on the inputs, so that those of one group
// have like values. A row whose value is NaN gets a group, and has no say in them.
std::vector<Picked> LikeRequests(const Inputs& inputs, const std::vector<RowId>& rows,
                                 const std::vector<double>& values);

// Sets each trace's adjusted ratio: against the norm of the requests that are like it.
void AdjustForInputs(const Inputs& inputs, PlaceTimes& times);

}  // namespace tracelore::slow
