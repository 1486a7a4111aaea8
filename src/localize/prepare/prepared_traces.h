#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "learn/row_set.h"
#include "learn/table.h"
#include "localize/options.h"
#include "traces/trace_data.h"

namespace tracelore {

struct Outcome {
  std::string column;
  std::vector<std::string> failing;  // The values that count as a fault.
  bool guessed = false;              // Whether nothing but their rarity marks them as failing.
};

constexpr const char* kConstantReason = "the same in every trace";

struct SetAside {
  std::string attribute;
  std::string reason;
};

// Traces ready for a learner, and every decision that was made on the way.
struct PreparedTraces {
  Table table;  // Labelled; only the traces whose outcome is known.
  RowSet faults;
  std::vector<std::string> fault_labels;

  Outcome outcome;
  std::vector<SetAside> set_aside;
  std::vector<std::string> notes;
  TraceData source;             // Without its table.
  std::size_t trace_count = 0;  // With assembled traces that lack an outcome.

  // A trace id, or where the input has none, the file and line.
  std::string Identify(RowId row) const;
};

StatusOr<PreparedTraces> Prepare(TraceData data, const LocalizeOptions& options);

}  // namespace tracelore
