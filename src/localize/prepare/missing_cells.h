#pragma once

#include "localize/prepare/prepared_traces.h"

// For rows made from spans.
namespace tracelore {

// The faults that passed the same services on the way to their origin.
struct FailurePath {
  std::vector<std::string> services;  // Empty if that is not known.
  std::string ending;                 // As in traces/facts.h.
  std::vector<RowId> rows;

  std::string origin() const { return services.empty() ? "" : services.back(); }
};

// The traces in which the service took part.
RowSet Reaching(std::string_view service, const Table& table);

// A failed request stops early, so a cell that it lacks is unknown, not absent, unless successes
// lack it too and failures that got as far do have it. An attribute that a service records only
// once its work has succeeded becomes a stand-in: it is an output, not an input.
void InterpretMissingCells(const std::vector<FailurePath>& paths, PreparedTraces& traces);

}  // namespace tracelore
