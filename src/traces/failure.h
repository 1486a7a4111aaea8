#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tracelore {

class CallTree;

// What makes a trace a fault. By default, its root span has the status error.
struct FailureDefinition {
  // Which spans are judged, in place of the root.
  bool any_span = false;
  std::string service;    // The requests that it receives; with `any_span`, all its spans.
  std::string operation;  // A span's name.

  // What fails a span, in place of its status. Either is enough.
  std::vector<std::string> statuses;  // HTTP or gRPC codes; "5xx" names a class.
  std::optional<std::chrono::nanoseconds> slower_than;
  std::optional<double>
      slower_than_percentile;  // It gives `slower_than`, once the traces are read.

  bool judges_root() const { return !any_span && service.empty() && operation.empty(); }
  bool uses_time() const { return slower_than || slower_than_percentile; }
  bool uses_status() const { return statuses.empty() && !uses_time(); }
  // Completes "A trace fails when".
  std::string Describe() const;
};

struct Judgement {
  bool is_known = false;                 // Whether the trace has a span to judge.
  std::uint32_t first = 0;               // The uppermost of those.
  std::optional<std::uint32_t> failing;  // The uppermost node that fails.
  bool is_slow = false;                  // Whether that fails only by its duration.
  bool has_status_code = false;          // Whether a judged span has one. Only if `statuses` asks.
};

Judgement Judge(const CallTree& tree, const FailureDefinition& definition);

// Of the longest span of the trace that is judged, if there is one.
std::optional<std::chrono::nanoseconds> JudgedDuration(const CallTree& tree,
                                                       const FailureDefinition& definition);

// Whether the span has the status error, or a code by which a server owns up to one. Many libraries
// leave the status of such a span unset.
bool Errs(const CallTree& tree, std::uint32_t node);

// Whether it is a call that failed without an answer.
bool GaveUp(const CallTree& tree, std::uint32_t node);

// Whether a status code is the given one, or in a class such as "5xx".
bool IsStatus(std::string_view code, std::string_view wanted);

}  // namespace tracelore
