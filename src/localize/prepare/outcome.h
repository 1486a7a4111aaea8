#pragma once

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// Turns the outcome column into the table's labels, and drops the rows that have no outcome.
// Fills in `outcome`, `faults` and `fault_labels`.
Status LabelRows(const LocalizeOptions& options, PreparedTraces& traces);

}  // namespace tracelore
