#include "traces/blame.h"

#include <algorithm>

namespace tracelore {
namespace {

using NodeId = CallTree::NodeId;
using Repeat = CallTree::Node::Repeat;

}  // namespace

void Blame::Assign(const CallTree& tree, const CallProfile& profile, const Judgement& judgement,
                   NodeId delayed) {
  marks_.assign(tree.size(), {});
  path_.clear();
  // A loop also repeats its call. What tells a retry is that requests survive it.
  for (NodeId id = 0; id < tree.size(); ++id) {
    marks_[id].is_dropped =
        tree[id].repeat == Repeat::kFailed ||
        (tree[id].repeat == Repeat::kSucceeded && profile.IsTolerated(tree[id]));
  }
  for (NodeId id = judgement.is_slow ? delayed : judgement.failing.value_or(CallTree::kNone);
       id != CallTree::kNone; id = tree[id].parent)
    path_.push_back(id);
  std::ranges::reverse(path_);
  if (judgement.failing && !judgement.is_slow) {
    MarkErrors(tree, profile);
    FollowFailure(tree);
  }
  for (std::size_t step = 0; step < path_.size(); ++step) {
    marks_[path_[step]] = {.is_on_path = true};
    // What follows a slow call is no reaction to it.
    if (step == 0 || judgement.is_slow) continue;
    const Span& failing = *tree[path_[step]].span;
    for (NodeId later = path_[step] + 1; later < tree[path_[step - 1]].end_child; ++later)
      marks_[later].is_dropped |=
          tree[later].span->start >= failing.end && tree[later].span->start > failing.start;
  }
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].parent != CallTree::kNone)
      marks_[id].is_dropped |= marks_[tree[id].parent].is_dropped;
  }
}

void Blame::MarkErrors(const CallTree& tree, const CallProfile& profile) {
  for (NodeId id = tree.size(); id-- > 0;) {
    const CallTree::Node& node = tree[id];
    Mark& mark = marks_[id];
    const bool errs = Errs(tree, id) && !profile.IsTolerated(node);
    // A call that succeeded hides nothing that matters.
    mark.carries_error = !mark.is_dropped &&
                         (errs || (mark.carries_error && node.span->kind != Span::Kind::kClient));
    if (!mark.carries_error || node.parent == CallTree::kNone) continue;
    mark.leaves_service |= node.span->is_call() || node.service != tree[node.parent].service;
    if (node.failed) mark.is_fatal = profile.IsFatal(node);
    marks_[node.parent].is_fatal |= mark.is_fatal;
    marks_[node.parent].carries_error = true;
    marks_[node.parent].leaves_service |= mark.leaves_service;
  }
}

NodeId Blame::FailedChild(const CallTree& tree, NodeId parent) const {
  const auto ends_later = [&](NodeId child, NodeId other) {
    return other == CallTree::kNone || tree[child].span->end >= tree[other].span->end;
  };
  NodeId last = CallTree::kNone;
  NodeId last_leaving = CallTree::kNone;
  NodeId first_fatal = CallTree::kNone;
  for (NodeId child = tree[parent].first_child; child < tree[parent].end_child; ++child) {
    const Span& span = *tree[child].span;
    const bool was_awaited = gave_up_ && span.start < *gave_up_ && *gave_up_ < span.end;
    const bool is_too_late = span.kind == Span::Kind::kConsumer && span.start > deadline_;
    if ((!marks_[child].carries_error && !was_awaited) || is_too_late) continue;
    if (ends_later(child, last)) last = child;
    if (marks_[child].leaves_service && ends_later(child, last_leaving)) last_leaving = child;
    const bool is_fatal_call =
        marks_[child].carries_error && marks_[child].is_fatal && marks_[child].leaves_service;
    if (is_fatal_call && (first_fatal == CallTree::kNone || !ends_later(child, first_fatal)))
      first_fatal = child;
  }
  // Calls that fail after that one were cancelled, or tried to make up for it.
  if (first_fatal != CallTree::kNone) return first_fatal;
  // Frameworks wrap a request in spans that fail along with a call made during them.
  if (last_leaving != CallTree::kNone && tree[last_leaving].span->end > tree[last].span->start)
    return last_leaving;
  // A failed call blames its callee, whatever status the callee recorded.
  return last != CallTree::kNone ? last : tree.Callee(parent);
}

void Blame::FollowFailure(const CallTree& tree) {
  deadline_ = tree[path_.back()].span->end;
  gave_up_.reset();
  while (true) {
    if (!gave_up_ && GaveUp(tree, path_.back())) gave_up_ = tree[path_.back()].span->end;
    const NodeId next = FailedChild(tree, path_.back());
    if (next == CallTree::kNone) return;
    path_.push_back(next);
  }
}

}  // namespace tracelore
