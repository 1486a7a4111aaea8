#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "learn/table.h"

namespace tracelore {

// The table's column for each name in a file's header, added where it is new. Names match those of
// earlier files whatever their case. A name that repeats within the header gets a number.
StatusOr<std::vector<std::size_t>> AddHeader(const std::vector<std::string>& names,
                                             std::string_view where, Table& table);

}  // namespace tracelore
