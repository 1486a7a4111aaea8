#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "learn/table.h"

namespace tracelore {

// Replaces the numbers of a column by the part of their domain that they fall in, and returns the
// column's name. "amount=sign" gives negative, zero and positive; "items=10,40" gives "below 10",
// "10 to below 40" and "40 or more".
StatusOr<std::string> ApplyPartition(std::string_view specification, Table& table);

}  // namespace tracelore
