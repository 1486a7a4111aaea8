#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "learn/column.h"

namespace tracelore {

// The fast path for CSV: a column for each name of the header, if every line is an ordinary row
// that ends in a line feed. Otherwise nothing, and CsvParser must read the lines. 64 bytes after
// them must be readable.
std::vector<Column> ReadPlainRows(std::string_view lines, char separator,
                                  const std::vector<std::string>& header);

}  // namespace tracelore
