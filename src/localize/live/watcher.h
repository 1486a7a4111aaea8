#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "localize/live/budget.h"
#include "localize/live/tracker.h"

namespace tracelore {

// Turns batches into changes of rules. It has no clock, thread or file of its own, so a live run
// and a replay differ only in their driver. One thread uses it.
class Watcher {
 public:
  // Rows that are ready to be learned from, in steps if the driver wants.
  struct Rows {
    std::shared_ptr<const Judged> judged;
    PackedRows packed;
    std::size_t taken = 0;
  };

  explicit Watcher(WatchOptions options, Knowledge knowledge = {});
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  const WatchOptions& options() const { return options_; }
  const Knowledge& knowledge() const { return known_; }
  Assembler& assembler() { return assembler_; }

  void NoteClock() { options_.has_clock = true; }

  // Whether the attribute's values must be kept from a store.
  bool IsSecret(const std::string& name) const;

  // These refuse a batch before anything of it counts.
  Status ExpectSpans() { return Expect(StreamContext::Kind::kSpans); }
  StatusOr<Judged> Judge(TraceData rows);

  // Drops the rows whose trace id was seen. All that it gives must be taken before the next call.
  Rows Admit(Judged judged, Time now);
  void Take(Rows& rows, std::size_t count, Time now);
  // Judges some of the traces that are due. False if there were none.
  bool CloseTraces(Time now);

  // Ends rules, and forgets what is too old.
  void Tick(Time now, bool is_idle);
  // Nothing unless the lane is free, has a reason to look, and can afford it.
  std::optional<Look> StartLook(Lane lane, Time now, bool is_idle);
  void FinishLook(Lane lane, const std::function<void(Time)>& result, Duration cost, Time now);
  // Whether the rules reflect all traces that were judged.
  bool IsCurrent() const;

  // Why its rules say little of the traffic. Empty if most of it was judged.
  std::string Unjudged() const;
  Outlines LatestOutlines() const;
  std::vector<RuleChange> TakeChanges();
  // Why the latest spans could not be judged, if they could not.
  Status TakeTrouble() { return std::exchange(trouble_, OkStatus()); }

 private:
  struct LaneState {
    Budget budget;
    bool is_busy = false;
  };

  Status Expect(StreamContext::Kind kind);
  Tracker& TrackerOf(Lane lane) const {
    return lane == Lane::kSlowdowns ? *slow_tracker_ : *tracker_;
  }
  Rows Pack(Judged judged, Time now);

  WatchOptions options_;
  Knowledge known_;
  Assembler assembler_;
  std::unique_ptr<Tracker> tracker_;
  std::unique_ptr<Tracker> slow_tracker_;
  std::array<LaneState, kLanes.size()> lanes_;
  std::array<std::deque<std::shared_ptr<const Outline>>, 2> outlines_;  // Successes, and faults.
  Status trouble_;
  // Since the start. No store keeps these.
  Skipped lost_rows_;
  double doubtful_ = 0;
};

}  // namespace tracelore
