#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "traces/call_history.h"
#include "traces/failure.h"
#include "traces/trace_data.h"

namespace tracelore {

// Holds "error" or "ok" by the definition of failure; unknown in a trace with no span to judge.
constexpr std::string_view kRootStatusColumn = "root.status";
// Of a fault: a line for each service from the top to its origin, and one for how the path ends.
constexpr std::string_view kFailurePathColumn = "failure.path";
constexpr std::string_view kEndsInError = "error";
constexpr std::string_view kEndsUnaware = "unaware";    // The origin's span did not fail.
constexpr std::string_view kEndsInSilence = "silence";  // The origin exported none.
// Of a fault. A trace that has no span to judge has one too, if it shows a failure.
constexpr std::string_view kFailureMessageColumn = "failure.message";

struct FactOptions {
  FailureDefinition failure;
  // Whether the column holds what a span returned. That is an input only to later spans, so it is
  // unknown where the span failed or led to the failure.
  std::function<bool(const std::string& column)> is_output;
  // Of the earlier parts of a stream, if these traces are one. It is brought up to date.
  CallHistory* history = nullptr;
  // Of the successes, and of the faults on each path, so many get an outline, and then ever fewer.
  std::size_t outlined = 0;
  bool times_successes = false;  // Whether their rows say where the time went.
};

// Replaces the spans by a row for each trace, oldest first, with a column SERVICE:KEY for each
// attribute of its resources and spans. Where there are several values, the cell holds that of the
// failing path, or else of a random request. What a trace lacks is absent.
Status ExtractFacts(const FactOptions& options, TraceData& data);

// Of the judged spans' durations.
Duration PercentileOfSpans(const SpanStore& store, const FailureDefinition& failure,
                           double percentile);

}  // namespace tracelore
