#pragma once

#include "traces/trace_data.h"

namespace tracelore {

// If the table has a row for each span and not for each trace, moves its rows into the spans.
void ConvertSpanRows(TraceData& data);

}  // namespace tracelore
