#pragma once

#include "localize/finding.h"
#include "localize/slow/contrast.h"

namespace tracelore::slow {

// The contrast as users are told of it. Its rule must have its origin.
Finding AsFinding(const Contrast& contrast, const AllTimes& all, const Attributes& attributes,
                  const PreparedTraces& traces);

}  // namespace tracelore::slow
