#pragma once

#include <optional>
#include <string>
#include <vector>

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// How long each row of a table took.
struct Durations {
  std::string column;
  std::string unit;
  std::vector<std::optional<Duration>> by_code;
  Column codes;

  std::optional<Duration> operator[](RowId row) const { return by_code[codes[row]]; }
};

// Nothing if no column says so by its name and its values.
std::optional<Durations> ReadDurations(const Table& table, std::vector<std::string>& notes);

// Gives the rows of a table their timings, where slowdowns are wanted and a column has them.
void TimeRows(const LocalizeOptions& options, PreparedTraces& traces);

}  // namespace tracelore
