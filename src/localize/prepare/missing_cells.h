#pragma once

#include "learn/row_set.h"
#include "learn/table.h"

namespace tracelore {

// For rows made from spans. A failed request stops early, so a cell that it lacks is unknown, not
// absent, unless successes that got as far often lack it too. An attribute that a service records
// only once its work has succeeded becomes a stand-in: it is an output, not an input.
void InterpretMissingCells(Table& table, const RowSet& faults);

}  // namespace tracelore
