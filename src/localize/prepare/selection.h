#pragma once

#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// Keeps the rows that `since`, `until` and `where` select. That none is left is an error.
Status SelectTraces(const LocalizeOptions& options, PreparedTraces& traces);

// The rows that pass a test of `where`.
StatusOr<RowSet> Passing(const std::string& test, const Table& table);
// The same for several. An attribute that the table lacks is absent.
RowSet PassingAll(const std::vector<std::string>& tests, const Table& table);

// The attribute that a test of `where` names.
std::string TestedAttribute(const std::string& test);

// The first row at or after a time, or an age before the newest trace. `option` gave the text.
StatusOr<std::size_t> RowAt(const std::string& text, std::string_view option,
                            PreparedTraces& traces);

}  // namespace tracelore
