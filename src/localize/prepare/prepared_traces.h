#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/status.h"
#include "learn/row_set.h"
#include "learn/table.h"
#include "localize/options.h"
#include "traces/call_history.h"
#include "traces/trace_data.h"

namespace tracelore {

struct Outcome {
  std::string column;
  std::vector<std::string> failing;  // The values that count as a fault.
  bool guessed = false;              // Whether nothing but their rarity marks them as failing.
  bool is_unsaid = false;            // The table has only durations, so no trace is known to fail.
  std::string definition;            // Completes "A trace fails when", where values do not say it.
};

constexpr const char* kConstantReason = "the same in every trace";

struct SetAside {
  std::string attribute;
  std::string reason;
  std::optional<std::string> constant;  // Its value, where that is the reason.
};

// A service in which failures begin. Tables have one, without a name.
struct Origin {
  std::string service;
  RowSet faults;
  RowSet at_risk;  // Its faults, and the successes that reached it.
};

// Traces that only repeat one that had just failed, and so are no new evidence.
struct Repeats {
  RowSet rows;
  // The client or request with the most repeated faults, if it has many.
  std::string attribute;
  std::string value;
  std::size_t its_traces = 0;
  std::size_t its_faults = 0;
  // The rows of clients that fail so much of the traffic that each is a cause, and their columns.
  RowSet of_heavy_clients;
  std::set<std::string> heavy_attributes;
};

// Traces ready for a learner, and every decision that was made on the way.
struct PreparedTraces {
  Table table;  // Labelled; only the traces whose outcome is known, oldest first.
  RowSet faults;
  std::vector<std::string> fault_labels;
  std::vector<Origin> origins;  // Most faults first.
  Column messages;              // Of errors. It has no cells if the input has no messages.
  Repeats repeats;
  // Set aside, since they follow the outcome. Yet a large answer takes longer.
  std::vector<Column> answer_sizes;
  // For optional attributes, the faults that lack them, but may only have stopped too early.
  std::map<std::string, RowSet> doubtful_absences;
  bool weights_are_counts = false;  // A row stands for alike requests, not for a sample.
  bool is_stream = false;           // The rows are in order of arrival, whatever it looks like.

  Outcome outcome;
  std::string time_column;
  std::string durations;          // Of a table: the column that timed its rows, and its unit.
  std::vector<std::string> kept;  // Patterns of attributes that are never set aside.
  std::vector<SetAside> set_aside;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  TraceData source;        // Without its table.
  double trace_count = 0;  // With assembled traces that lack an outcome.
  double doubtful = 0;     // Traces that lack one, and show a failure.

  // Of a digest: the faults that it left out, and how many successes a kept one stands for.
  double unsampled_faults = 0;
  double success_thinning = 1;

  double fault_count() const;
  // Why no gate may pass on these traces. Empty if what was left out cannot hide a failure.
  std::string Unjudged() const;
  // A trace id, or where the input has none, the file and line.
  std::string Identify(RowId row) const;
};

StatusOr<PreparedTraces> Prepare(TraceData data, LocalizeOptions options);

// Steps of Prepare(), which a stream takes apart. The first turns spans into rows, and the others
// need rows with labels.
Status MakeRows(TraceData& data, const LocalizeOptions& options, CallHistory* history = nullptr);
void DescribeLabelled(const LocalizeOptions& options, PreparedTraces& traces);
void ScreenLabelled(const LocalizeOptions& options, PreparedTraces& traces);

// How many requests the rows stand for.
double Weight(const RowSet& rows, const Table& table);

}  // namespace tracelore
