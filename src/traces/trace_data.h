#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/skipped.h"
#include "learn/table.h"
#include "traces/outline.h"
#include "traces/span_store.h"
#include "traces/timing.h"

namespace tracelore {

// What the input says, before any judgement: spans, or a row for each trace with no labels yet.
struct TraceData {
  struct File {
    std::string name;
    std::string format;
    std::uint64_t lines_before = 0;  // In earlier files of rows.
  };

  SpanStore spans;
  Table table;
  std::vector<File> files;
  std::string log_format;  // As nginx takes it. If it is given, files of text are read by it.
  // Why these are not all the traces that were asked for, if that is known.
  std::vector<std::string> gaps;
  // The column that the format itself gives as the outcome, if it does.
  std::string outcome_column;
  std::size_t span_count = 0;  // Records as written; 0 for tables.
  Skipped skipped;
  std::vector<std::string> notes;  // Guesses that a user should see.

  // These come from turning spans into rows.
  std::set<std::string> callee_addresses;  // Columns that only repeat where a traced callee runs.
  std::set<std::pair<std::string, std::string>> calls;  // Caller and callee.
  std::set<std::string> inner_columns;  // Of spans that are no request to their service.
  std::size_t traces_with_weights = 0;
  std::size_t traces_split_off = 0;  // From others whose id they shared.
  bool has_status_codes = false;     // As in Judgement.
  Outlines outlines;
  TimeSteps steps;  // Of the rows' timings.

  bool from_spans() const { return span_count > 0; }
  // For the next row, which is on this line of the latest file.
  RowInfo RowAt(std::size_t line) const {
    return {.sequence = table.row_count(), .line = files.back().lines_before + line};
  }
  // Where a user finds the row with this RowInfo::line: "FILE:LINE".
  std::string Place(std::uint64_t line) const;
};

}  // namespace tracelore
