#pragma once

#include <absl/container/flat_hash_map.h>

#include <tuple>
#include <vector>

#include "traces/call_profile.h"
#include "traces/timing.h"

namespace tracelore {

// Divides the time of a request among places. A visit is the span by which a request enters a
// service, with its descendants there. No start or end on one host is compared with one on another,
// so the skew of their clocks changes nothing.
class TimeSplitter {
 public:
  using NodeId = CallTree::NodeId;

  // A step as the request passed it once.
  struct Passage {
    Timing::Part part;
    NodeId node = 0;    // The visit, the callee at the end of a way, or the silent call.
    NodeId caller = 0;  // The visit that made the call; for own time, the node itself.
    TimePlace::Kind kind = TimePlace::Kind::kOwn;
  };

  // `store` is that of the trees. It names silent callees by `profile`, and adds to `steps`.
  TimeSplitter(SpanStore& store, CallProfile& profile, TimeSteps& steps)
      : store_(store), profile_(profile), steps_(steps) {}

  // Replaces the content by the request that `top` received. False if its span has no length.
  bool Split(const CallTree& tree, NodeId top);
  const std::vector<Passage>& passages() const { return passages_; }
  // The passages, summed up by step.
  Timing& Sum();

 private:
  struct Mark {
    NodeId visit = CallTree::kNone;  // That it belongs to; none outside the request.
    float awaited = 0;               // The share of its time that the request waited for.
  };
  struct Call {
    NodeId visit = 0;
    NodeId timer = 0;  // The caller's span around the call; the callee's if there is none.
    NodeId callee = CallTree::kNone;
    float callees_time = 0;
    TextId name = 0;  // Of the callee.
    Time end;
  };

  void FindCalls(const CallTree& tree, NodeId top);
  void AddCallee(const CallTree& tree, NodeId callee);
  void SplitVisit(const CallTree& tree, NodeId visit, std::span<const Call> calls);
  void CountCalls(const CallTree& tree, NodeId visit, std::span<const Call> calls);
  void AddCall(const CallTree& tree, const Call& call, float awaited);
  StepId StepOf(TimePlace::Kind kind, TextId service, TextId callee, TextId operation);

  SpanStore& store_;
  CallProfile& profile_;
  TimeSteps& steps_;
  absl::flat_hash_map<std::tuple<TimePlace::Kind, TextId, TextId, TextId>, StepId> known_steps_;
  absl::flat_hash_map<const std::string*, TextId> callee_names_;
  std::vector<Mark> marks_;
  std::vector<Call> calls_;
  std::vector<Passage> passages_;
  Timing timing_;
};

}  // namespace tracelore
