#include "traces/call_tree.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>

#include "base/url.h"

namespace tracelore {
namespace {

// A retry may seem to start this long before the failed attempt ends.
constexpr std::chrono::milliseconds kTimingSlack{2};

bool IsCalleeHalf(const Span* span) { return span->shares_id || span->kind == Span::Kind::kServer; }

// What a retry shares with the attempt before it. Never the address, which may be another
// replica's.
auto CallOf(const SpanStore& store, const CallTree::Node& node) {
  const TextId url = store.Find(*node.span, KeyRole::kUrl);
  const std::string target = url != 0 ? SplitUrl(store.text(url)).target
                                      : store.text(store.Find(*node.span, KeyRole::kPath));
  return std::tuple(node.service, node.span->kind, node.span->name,
                    target.substr(0, target.find('?')));
}

}  // namespace

void CallTree::Build(std::uint32_t trace) {
  store_.ListSpans(trace, records_);
  for (const Span* record : records_) {
    if (record->attributes.empty()) continue;
    __builtin_prefetch(&record->attributes.front());
    __builtin_prefetch(&record->attributes.back());
  }
  MergeRecords();
  Link();
  Arrange();
  for (const Node& node : nodes_) FindRepeats(node);
}

// A client and a server may share an id, and are then two nodes.
void CallTree::MergeRecords() {
  const auto rank = [](const Span* span) {
    return std::tuple(IsCalleeHalf(span), span->kind == Span::Kind::kUnspecified, span->start,
                      span->end, span->name);
  };
  std::ranges::sort(records_, [&](const Span* a, const Span* b) {
    return a->id != b->id ? a->id < b->id : rank(a) < rank(b);
  });
  by_id_.clear();
  for (const Span*& record : records_) {
    const Span* last = by_id_.empty() ? nullptr : by_id_.back().span;
    const bool is_same =
        last != nullptr && last->id == record->id && !(last->is_call() && IsCalleeHalf(record));
    if (!is_same) by_id_.push_back({.span = record, .records = {&record, 0}, .is_root = true});
    Node& node = by_id_.back();
    node.records = {node.records.data(), node.records.size() + 1};
    node.failed |= record->failed;
    node.is_root &= record->parent_id == 0;
    if (node.span->kind == Span::Kind::kUnspecified && record->kind != Span::Kind::kUnspecified)
      node.span = record;
    if (node.service == 0 || store_.text(node.service) == SpanStore::kUnknownService)
      node.service = store_.resource(*record).service;
  }
}

void CallTree::Link() {
  const auto id_of = [](const Node& node) { return node.span->id; };
  for (NodeId i = 0; i < by_id_.size(); ++i) {
    Node& node = by_id_[i];
    if (i > 0 && id_of(by_id_[i - 1]) == id_of(node)) {
      node.parent = i - 1;
      node.is_root = false;
      continue;
    }
    SpanId parent = 0;
    for (const Span* record : node.records) parent = std::max(parent, record->parent_id);
    const auto after = std::ranges::upper_bound(by_id_, parent, {}, id_of);
    if (after != by_id_.begin() && id_of(*std::prev(after)) == parent)
      node.parent = static_cast<NodeId>(after - by_id_.begin() - 1);
  }
}

// Breadth first, from the roots, then from the orphans, then from whatever is left on cycles.
void CallTree::Arrange() {
  by_parent_.resize(by_id_.size());
  std::iota(by_parent_.begin(), by_parent_.end(), 0);
  std::ranges::sort(by_parent_, {}, [&](NodeId i) {
    return std::tuple(by_id_[i].parent + 1, !by_id_[i].is_root, by_id_[i].span->start, i);
  });
  nodes_.clear();
  placed_.clear();
  is_placed_.assign(by_id_.size(), false);
  const auto place = [&](NodeId i, NodeId parent) {
    if (is_placed_[i]) return;
    is_placed_[i] = true;
    placed_.push_back(i);
    Node& node = nodes_.emplace_back(by_id_[i]);
    node.parent = parent;
    node.is_request =
        node.span->is_entry() || parent == kNone || nodes_[parent].service != node.service;
  };
  NodeId next = 0;
  for (const NodeId top : by_parent_) {
    for (place(top, kNone); next < size(); ++next) {
      nodes_[next].first_child = size();
      for (const NodeId child : std::ranges::equal_range(
               by_parent_, placed_[next] + 1, {}, [&](NodeId i) { return by_id_[i].parent + 1; }))
        place(child, next);
      nodes_[next].end_child = size();
    }
  }
}

void CallTree::FindRepeats(const Node& parent) {
  const std::span children(nodes_.begin() + parent.first_child, nodes_.begin() + parent.end_child);
  if (children.size() < 2 || std::ranges::none_of(children, &Node::failed)) return;
  std::map<decltype(CallOf(store_, parent)), const Node*> last_attempts;
  for (Node& child : std::views::reverse(children)) {
    const Node& last = *last_attempts.try_emplace(CallOf(store_, child), &child).first->second;
    const Span& span = *child.span;
    // Calls that run side by side are a fan-out.
    const bool follows = last.span->start > span.start + (span.end - span.start) / 2 &&
                         last.span->start >= span.end - kTimingSlack;
    if (child.failed && follows)
      child.repeat = last.failed ? Node::Repeat::kFailed : Node::Repeat::kSucceeded;
  }
}

CallTree::NodeId CallTree::Callee(NodeId call) const {
  const Node& node = nodes_[call];
  if (node.span->kind != Span::Kind::kClient) return kNone;
  for (NodeId child = node.end_child; child-- > node.first_child;) {
    if (nodes_[child].span->kind == Span::Kind::kServer || nodes_[child].service != node.service)
      return child;
  }
  return kNone;
}

bool CallTree::IsUnanswered(NodeId call) const {
  const Node& node = nodes_[call];
  if (!node.span->is_call() || Callee(call) != kNone) return false;
  return std::none_of(nodes_.begin() + node.first_child, nodes_.begin() + node.end_child,
                      [](const Node& child) { return child.span->is_call(); });
}

Time CallTree::start() const {
  const auto timed =
      std::ranges::find_if(nodes_, [](const Node& node) { return node.span->start != Time(); });
  return timed == nodes_.end() ? Time() : timed->span->start;
}

}  // namespace tracelore
