#pragma once

#include <optional>
#include <string>
#include <vector>

#include "localize/finding.h"
#include "localize/live/labeller.h"

namespace tracelore {

// An announced rule or outage. It is followed on every trace, so it can end without a learner.
// The rows of its finding's moments are sequence numbers.
struct TrackedRule {
  enum class End : std::uint8_t {
    kNone,
    kRepaired,    // What it matches works again.
    kGone,        // Nothing matches it any more, as after a rollback.
    kSuperseded,  // Another rule explains its faults.
  };

  Finding finding;
  End end = End::kNone;
  Time found;
  Time ended;
  std::uint32_t returns = 0;  // How often it came back soon after an end.
  Time calm_until;            // No end before then.

  // Sequence numbers.
  std::uint64_t learned_from = 0;  // The first row that its learner saw.
  std::uint64_t first_fault = 0;
  std::uint64_t last_fault = 0;
  std::uint64_t last_match = 0;
  std::uint64_t next = 0;  // The first row that it has not been shown.
  std::uint64_t longest_gap = 0;
  Time matched;

  // Page's cumulative sum: the nats by which the latest matches fit a repair better than the rule.
  double doubt = 0;
  Time doubted_since;
  // Unweighted matches up to its last fault, and those since.
  double faults = 0;
  double matches = 0;
  double successes_since = 0;

  const Rule& rule() const { return finding.rule; }
  bool is_live() const { return end == End::kNone; }
  bool is_outage() const { return rule().conditions.empty() && !finding.slowness; }
  double rate() const { return (faults + 0.5) / (matches + 1); }

  // Takes the rows of `matching` that are new to it, in order. Rows before `counted_from` are in
  // the finding's counts already.
  void Follow(const Table& table, const RowSet& faulty, const std::vector<RowId>& matching,
              Time now, std::uint64_t counted_from = 0);
  // For a rule that is gone: takes it for repaired if what it matches has come back and works.
  void FollowReturn(const Judged& judged, const RowSet& matching);
  // The end that the first `sequence` rows call for. What speaks for it must have lasted
  // `patience`.
  End DueEnd(std::uint64_t sequence, Time now, Duration patience) const;
};

struct RuleChange {
  enum class Kind : std::uint8_t { kFound, kRevised, kResolved };

  Kind kind = Kind::kFound;
  TrackedRule rule;
  Time time;
  std::uint64_t traces = 0;  // Seen by then.
};

// The rules that hold, and the latest that held.
struct Ledger {
  std::vector<TrackedRule> rules;
  std::vector<RuleChange> changes;  // That nobody has taken yet.

  // Null if there is none.
  TrackedRule* Live(const std::string& id);
  // The latest rule with these conditions and origin.
  const TrackedRule* Like(const Rule& rule) const;

  // One that held before gets its old id.
  void Announce(TrackedRule rule, Time now);
  void Revise(TrackedRule& rule, TrackedRule revision, Time now);
  void Resolve(TrackedRule& rule, TrackedRule::End end, Time now);
  // For one that was over before it was found. It keeps explaining its faults.
  void File(TrackedRule rule, TrackedRule::End end, Time now);
};

bool AreAlike(const Rule& a, const Rule& b);

// Turns the rows of a finding's moments into sequence numbers.
Finding InStream(Finding finding, const Table& table);

}  // namespace tracelore
