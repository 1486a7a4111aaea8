#include "traces/time_splitter.h"

#include <algorithm>

#include "base/templates.h"

namespace tracelore {
namespace {

using Kind = TimePlace::Kind;
using NodeId = CallTree::NodeId;

// A span that is closed by a callback may end a little after its parent, or after the next starts.
constexpr float kSlackShare = 0.02F;
constexpr float kSlackMs = 0.01F;
// A callee's span without length is a rounded one only within a call as short as this.
constexpr float kClockTickMs = 2;
// Of a larger trace, the steps that it waited longest for are kept.
constexpr std::size_t kMostParts = 200;

float Ms(Duration duration) { return static_cast<float>(duration.count()) / 1e6F; }
float Length(const CallTree::Node& node) { return Ms(node.span->end - node.span->start); }

// A server that two libraries instrument has two entries for one visit.
bool StartsVisit(const CallTree& tree, const CallTree::Node& node) {
  const CallTree::Node& parent = tree[node.parent];
  return node.service != parent.service || node.span->kind == Span::Kind::kConsumer ||
         (node.span->is_entry() && parent.span->is_call());
}

bool IsSilentCall(const CallTree& tree, NodeId id) {
  const CallTree::Node& node = tree[id];
  if (node.span->is_call()) return tree.IsUnanswered(id);
  return node.first_child == node.end_child && tree.store().Find(*node.span, KeyRole::kSystem) != 0;
}

}  // namespace

StepId TimeSplitter::StepOf(Kind kind, TextId service, TextId callee, TextId operation) {
  const auto [known, is_new] = known_steps_.try_emplace({kind, service, callee, operation});
  if (is_new)
    known->second = steps_.Add(
        {{kind, store_.text(service), store_.text(callee)}, WithoutIds(store_.text(operation))});
  return known->second;
}

void TimeSplitter::AddCallee(const CallTree& tree, NodeId callee) {
  const CallTree::Node& node = tree[callee];
  const CallTree::Node& parent = tree[node.parent];
  const NodeId visit = marks_[node.parent].visit;
  marks_[callee].visit = callee;
  // Nobody waits for the handling of a message.
  if (node.span->kind == Span::Kind::kConsumer || parent.span->kind == Span::Kind::kProducer)
    return;
  const bool has_timer = node.parent != visit &&
                         (parent.span->is_call() || parent.end_child == parent.first_child + 1);
  const NodeId timer = has_timer ? node.parent : callee;
  // A proxy may have tried several callees for one call. Siblings are adjacent.
  if (calls_.empty() || calls_.back().timer != timer)
    calls_.push_back({.visit = visit, .timer = timer, .end = tree[timer].span->end});
  Call& call = calls_.back();
  call.callee = callee;
  call.callees_time += Length(node);
  call.name = node.service;
}

void TimeSplitter::FindCalls(const CallTree& tree, NodeId top) {
  marks_.assign(tree.size(), {});
  marks_[top] = {top, 1};
  calls_.clear();
  for (NodeId id = top + 1; id < tree.size(); ++id) {
    const CallTree::Node& node = tree[id];
    if (node.parent == CallTree::kNone || marks_[node.parent].visit == CallTree::kNone) continue;
    if (StartsVisit(tree, node)) {
      AddCallee(tree, id);
      continue;
    }
    marks_[id].visit = marks_[node.parent].visit;
    if (!IsSilentCall(tree, id)) continue;
    const std::string& name = profile_.NameOfCallee(*node.span);
    const auto [known, is_new] = callee_names_.try_emplace(&name);
    if (is_new) known->second = store_.Intern(name);
    calls_.push_back(
        {.visit = marks_[id].visit, .timer = id, .name = known->second, .end = node.span->end});
  }
  std::ranges::sort(calls_, [](const Call& a, const Call& b) {
    return std::tuple(a.visit, b.end, a.timer) < std::tuple(b.visit, a.end, b.timer);
  });
}

void TimeSplitter::AddCall(const CallTree& tree, const Call& call, float awaited) {
  const CallTree::Node& timer = tree[call.timer];
  const TextId caller = tree[call.visit].service;
  const float time = Length(timer);
  marks_[call.timer].awaited = awaited;
  const auto add = [&](Kind kind, StepId step, float amount, NodeId node) {
    passages_.push_back({{step, 1, amount, amount * awaited}, node, call.visit, kind});
  };
  if (call.callee == CallTree::kNone)
    return add(Kind::kSilent,
               StepOf(Kind::kSilent, call.name == 0 ? caller : 0, call.name, timer.span->name),
               time, call.timer);
  if (call.callee == call.timer) return;
  // A caller that gave up did not wait for the rest.
  const float share = call.callees_time > time ? time / call.callees_time : 1;
  for (NodeId child = timer.first_child; child < timer.end_child; ++child)
    marks_[child].awaited = awaited * share;
  if (call.callees_time > 0 || time <= kClockTickMs)
    add(Kind::kWay, StepOf(Kind::kWay, caller, call.name, tree[call.callee].span->name),
        std::max(0.0F, time - call.callees_time), call.callee);
}

// The critical path: from the visit's end, take the call that ended last, and go on from its start.
void TimeSplitter::SplitVisit(const CallTree& tree, NodeId visit, std::span<const Call> calls) {
  const CallTree::Node& entry = tree[visit];
  const float length = Length(entry);
  const float awaited = marks_[visit].awaited;
  float own = length;
  float covered = length;
  float cursor = length;
  // The calls that only their callees timed. They are taken to run in turn where they fit.
  float foreign = 0;
  float longest_foreign = 0;
  for (const Call& call : calls) {
    if (call.timer != call.callee || call.callees_time > length) continue;
    foreign += call.callees_time;
    longest_foreign = std::max(longest_foreign, call.callees_time);
  }
  for (const Call& call : calls) {
    const float time = Length(tree[call.timer]);
    const float slack = kSlackShare * time + kSlackMs;
    bool is_critical = time == longest_foreign || (time <= length && foreign <= length + slack);
    if (call.timer != call.callee) {
      const float end = Ms(call.end - entry.span->start);
      is_critical = end <= cursor + slack;
      if (is_critical) cursor = end - time;
      if (end <= length + slack) {
        own -= std::max(0.0F, std::min(end, covered) - (end - time));
        covered = std::min(covered, end - time);
      }
    }
    AddCall(tree, call, is_critical ? awaited : 0);
  }
  own = std::max(0.0F, own - foreign);
  passages_.push_back(
      {{StepOf(Kind::kOwn, entry.service, 0, entry.span->name), 1, own, own * awaited},
       visit,
       visit});
  CountCalls(tree, visit, calls);
}

void TimeSplitter::CountCalls(const CallTree& tree, NodeId visit, std::span<const Call> calls) {
  const auto first = static_cast<std::ptrdiff_t>(passages_.size());
  for (const Call& call : calls) {
    if (call.name == 0) continue;
    const StepId step =
        StepOf(Kind::kCalls, tree[visit].service, call.name, tree[visit].span->name);
    auto counted = std::ranges::find(passages_.begin() + first, passages_.end(), step,
                                     [](const Passage& passage) { return passage.part.step; });
    if (counted == passages_.end()) {
      if (passages_.size() - first >= kMostParts) continue;
      counted = passages_.insert(counted, {{step}, visit, visit, Kind::kCalls});
    }
    counted->part.amount += 1;
    counted->part.waited += Length(tree[call.timer]) * marks_[call.timer].awaited;
  }
}

bool TimeSplitter::Split(const CallTree& tree, NodeId top) {
  passages_.clear();
  timing_.total = Length(tree[top]);
  if (timing_.total <= 0 || tree[top].span->start == Time()) return false;
  timing_.request = StepOf(Kind::kRequest, tree[top].service, 0, tree[top].span->name);
  FindCalls(tree, top);
  auto next = calls_.begin();
  for (NodeId id = top; id < tree.size(); ++id) {
    if (marks_[id].visit != id) continue;
    const auto first = next;
    while (next != calls_.end() && next->visit == id) ++next;
    SplitVisit(tree, id, {first, next});
  }
  return true;
}

Timing& TimeSplitter::Sum() {
  std::vector<Timing::Part>& parts = timing_.parts;
  parts.clear();
  for (const Passage& passage : passages_) parts.push_back(passage.part);
  std::ranges::sort(parts, {}, &Timing::Part::step);
  std::size_t kept = 0;
  for (const Timing::Part part : parts) {
    if (kept == 0 || parts[kept - 1].step != part.step) {
      parts[kept++] = part;
      continue;
    }
    Timing::Part& sum = parts[kept - 1];
    sum = {part.step, sum.count + 1, sum.amount + part.amount, sum.waited + part.waited};
  }
  parts.resize(kept);
  if (kept > kMostParts) {
    std::ranges::stable_sort(parts, std::greater(), &Timing::Part::waited);
    parts.resize(kMostParts);
  }
  return timing_;
}

}  // namespace tracelore
