#pragma once

#include <string_view>

#include "base/status.h"
#include "traces/span.h"
#include "traces/trace_data.h"

namespace tracelore {

// Holds "error" or "ok"; unknown in a trace whose root span was not exported.
constexpr std::string_view kRootStatusColumn = "root.status";

// Adds a row for each trace, oldest first, with a column SERVICE:KEY for each attribute of its
// resources and spans. Where a service repeats, its last value wins. What a trace lacks is absent.
Status ExtractFacts(const SpanStore& store, TraceData& data);

}  // namespace tracelore
