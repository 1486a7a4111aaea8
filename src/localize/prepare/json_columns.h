#pragma once

#include "learn/table.h"

namespace tracelore {

// Replaces each column of JSON objects by a column for each of their fields.
void ExpandJsonColumns(Table& table);

}  // namespace tracelore
