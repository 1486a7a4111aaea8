#pragma once

#include <cstdint>

#include "learn/cells.h"
#include "learn/row_set.h"

namespace tracelore {

// Removes the rows whose cell is not between `low` and `high`, inclusive. Uses AVX2 where the
// processor has it.
void KeepInRange(const Cells& cells, std::uint32_t low, std::uint32_t high, RowSet& rows);

// The same, one cell at a time.
void KeepInRangePlainly(const Cells& cells, std::uint32_t low, std::uint32_t high, RowSet& rows);

}  // namespace tracelore
