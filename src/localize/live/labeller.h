#pragma once

#include <set>
#include <string>

#include "learn/packed_rows.h"
#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"
#include "traces/call_history.h"
#include "traces/stream/assembler.h"

namespace tracelore {

// Traces whose outcome is known, with their attributes as they came.
struct Judged {
  Table table;
  RowSet faults;
  // Of the selected traces that were left out, as in RowOutcomes.
  std::size_t unjudged = 0;
  std::size_t doubtful = 0;
  std::size_t split_off = 0;  // As in TraceData.

  // The successes that meet the rule's conditions and reach its origin, and such faults that begin
  // there. Its lifetime does not count.
  RowSet Matching(const Rule& rule) const;
  void Keep(const RowSet& rows);
};

// What one part of a stream needs to know of the parts before it.
struct StreamContext {
  enum class Kind : std::uint8_t { kNone, kSpans, kRows };

  Kind kind = Kind::kNone;
  std::string outcome_column;
  std::vector<std::string> outcomes;  // The values seen there, which say what a new one means.
  // As in TraceData.
  std::set<std::string> callee_addresses;
  std::set<std::pair<std::string, std::string>> calls;
  std::set<std::string> inner_columns;
  TimeSteps steps;
  std::optional<bool> has_status_codes;  // Nothing until spans come. No store keeps it.
};

// Checks the options that would otherwise fail on each part of a stream.
Status CheckForStreams(const LocalizeOptions& options);

// These do the steps of Prepare() that need only the trace itself. They leave out the traces that
// are not selected, or have no outcome.
StatusOr<Judged> JudgeRows(TraceData data, const LocalizeOptions& options, StreamContext& context);
StatusOr<Judged> JudgeSpans(Assembler::Closed closed, const LocalizeOptions& options,
                            StreamContext& context, CallHistory& calls, Outlines& outlines);

// The other steps. The rows stay as they are.
PreparedTraces PrepareJudged(Judged judged, const LocalizeOptions& options,
                             const StreamContext& context);

}  // namespace tracelore
