#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/input.h"

namespace tracelore {

struct CsvRecord {
  std::span<const std::string> cells;  // Trimmed, and valid only during the visit.
  std::size_t line = 0;                // Where the record ends.
};

// Visits every record that is not a blank line, and stops at the first error.
Status ForEachCsvRecord(Input& input, char separator,
                        const std::function<Status(const CsvRecord&)>& visit);

}  // namespace tracelore
