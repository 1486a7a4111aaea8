#pragma once

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// Fills in `origins` and `messages`. For spans, it also decides what missing cells mean.
void FindOrigins(const LocalizeOptions& options, PreparedTraces& traces);

}  // namespace tracelore
