#pragma once

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// If a column of the table says when its requests ran, gives the rows their times and sorts them.
void OrderByTime(PreparedTraces& traces);

}  // namespace tracelore
