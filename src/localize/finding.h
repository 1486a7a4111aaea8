#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learn/search/rule_search.h"
#include "localize/prepare/prepared_traces.h"
#include "localize/slowness.h"

namespace tracelore {

// How often some traces fail. Counts are weighted.
struct FailureRate {
  double traces = 0;
  double faults = 0;
  double low = 0;  // Of the 95% interval.
  double high = 1;

  double rate() const { return traces > 0 ? faults / traces : 0; }
};

// What can be said of some requests beside a rule's own. Failures of any origin count.
enum class Health : std::uint8_t { kTooFew, kWorks, kFails };

struct Moment {
  RowId row = 0;
  Time time;          // The epoch if unknown.
  std::string trace;  // Its id or place.
};

// A rule with one condition replaced, under which requests work.
struct WorkingCombination {
  std::vector<Condition> conditions;
  Condition change;
  FailureRate failures;
};

// A value that first appeared shortly before an outage.
struct Rollout {
  Condition condition;
  Moment first_seen;
};

// A rule with its evidence.
struct Finding {
  enum class Kind : std::uint8_t { kStanding, kNew, kWorse, kOutage };
  static constexpr std::size_t kMostExamples = 3;

  Rule rule;
  Kind kind = Kind::kStanding;
  FailureRate inside;
  FailureRate outside;                // The other traces at risk in the same period.
  std::optional<FailureRate> before;  // The same conditions before the rule's start.
  double share = 0;                   // Of all faults.
  Moment first_fault;
  Moment last_fault;
  std::string message;  // The commonest of its errors.
  double message_share = 0;
  std::vector<std::string> examples;  // The latest failed traces that match.
  std::vector<Alternative> alternatives;
  std::vector<WorkingCombination> working;
  std::vector<Rollout> rollouts;
  std::optional<double> evidence;  // As in FoundRule.
  std::optional<double> lead;
  std::optional<Slowness> slowness;  // Nothing if it is about failures.

  // Reports list the greatest first: what is new, and then what adds the most faults.
  std::pair<bool, double> urgency() const {
    return {kind != Kind::kStanding, inside.faults - (before ? before->rate() * inside.traces : 0)};
  }
};

FailureRate RateAmong(const RowSet& rows, const PreparedTraces& traces);
Moment MomentOf(RowId row, const PreparedTraces& traces);

// The few commonest, with their counts. Messages that differ only in numbers and ids are one.
std::vector<std::pair<std::string, std::size_t>> CommonMessages(const std::vector<RowId>& faults,
                                                                const Column& messages);
// The rows within the rule's lifetime, whatever its conditions.
RowSet RowsDuring(const Lifetime& lifetime, const Table& table);

// Counts the rule's evidence on the rows of `among`. Nothing if it matches no fault there.
std::optional<Finding> Substantiate(Rule rule, const RowSet& among, const PreparedTraces& traces);

}  // namespace tracelore
