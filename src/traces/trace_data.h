#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/skipped.h"
#include "learn/table.h"

namespace tracelore {

// What the input says, before any judgement: a row for each trace, with no labels yet.
struct TraceData {
  struct File {
    std::string name;
    std::string format;
    // Rows read from a table have their line number plus this as their sequence number.
    std::uint64_t first_sequence = 0;
  };

  Table table;
  std::vector<File> files;
  // The column that the format itself gives as the outcome, if it does.
  std::string outcome_column;
  std::size_t span_count = 0;  // Records as written; 0 for tables.
  // Columns left out because they only repeat where a traced callee runs.
  std::set<std::string> callee_addresses;
  Skipped skipped;

  bool from_spans() const { return span_count > 0; }
  // Where a user finds the row with this sequence number: "FILE:LINE".
  std::string Place(std::uint64_t sequence) const;
};

}  // namespace tracelore
