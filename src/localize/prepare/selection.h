#pragma once

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// Keeps the rows that `since`, `until` and `where` select. That none is left is an error.
Status SelectTraces(const LocalizeOptions& options, PreparedTraces& traces);

// The attribute that a test of `where` names.
std::string TestedAttribute(const std::string& test);

}  // namespace tracelore
