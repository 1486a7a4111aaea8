#pragma once

#include <vector>

#include "traces/call_profile.h"
#include "traces/failure.h"

namespace tracelore {

// Which spans of a trace led to its failure, and which only followed from it.
class Blame {
 public:
  // Replaces the content, and keeps the memory.
  // Of a trace that is only too slow, `delayed` is where it lost most time.
  void Assign(const CallTree& tree, const CallProfile& profile, const Judgement& judgement,
              CallTree::NodeId delayed);

  // From the top of the trace to where the failure began. Empty for a success.
  const std::vector<CallTree::NodeId>& path() const { return path_; }
  bool IsOnPath(CallTree::NodeId node) const { return marks_[node].is_on_path; }
  // False for attempts that were repeated, and for reactions to the failure.
  bool Counts(CallTree::NodeId node) const { return !marks_[node].is_dropped; }

 private:
  struct Mark {
    bool is_dropped = false;
    bool is_on_path = false;
    bool carries_error = false;   // It failed in a way that matters, or hides a span that did.
    bool is_fatal = false;        // Hardly any request survives that error.
    bool leaves_service = false;  // That error involves a call.
  };

  void MarkErrors(const CallTree& tree, const CallProfile& profile);
  CallTree::NodeId FailedChild(const CallTree& tree, CallTree::NodeId parent) const;
  void FollowFailure(const CallTree& tree);

  std::vector<Mark> marks_;
  std::vector<CallTree::NodeId> path_;
  Time deadline_;                // When the judged span ended.
  std::optional<Time> gave_up_;  // When a caller on the path stopped waiting.
};

}  // namespace tracelore
