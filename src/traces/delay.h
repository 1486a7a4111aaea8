#pragma once

#include "traces/time_splitter.h"
#include "traces/usual_times.h"

namespace tracelore {

// The span of the service that a slow request lost most time to, beside fast requests. For a callee
// that exports nothing, the call to it. There must be a passage.
CallTree::NodeId MostDelayed(const CallTree& tree,
                             const std::vector<TimeSplitter::Passage>& passages,
                             const UsualTimes& usual);

}  // namespace tracelore
