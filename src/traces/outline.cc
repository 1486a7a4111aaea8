#include "traces/outline.h"

#include "base/text.h"
#include "traces/blame.h"
#include "traces/call_tree.h"

namespace tracelore {
namespace {

// Past this, only the path of the failure and the long spans go on, for as many again.
constexpr std::size_t kOutlinedSpans = 40;
constexpr int kPartOfLongSpan = 10;
constexpr std::size_t kOutlinedBytes = 120;

}  // namespace

Outline OutlineOf(std::string_view trace_id, const CallTree& tree, const Blame& blame,
                  CallProfile& profile) {
  Outline outline{std::string(trace_id), !blame.path().empty(), {}, tree.size()};
  const auto text = [&](TextId id) { return Abbreviated(tree.store().text(id), kOutlinedBytes); };
  const Time start = tree.start();
  std::vector<std::pair<CallTree::NodeId, std::size_t>> pending;
  for (CallTree::NodeId id = tree.size(); id-- > 0;) {
    if (tree[id].parent == CallTree::kNone) pending.emplace_back(id, 0);
  }
  while (!pending.empty() && outline.lines.size() < 2 * kOutlinedSpans) {
    const auto [id, depth] = pending.back();
    pending.pop_back();
    const CallTree::Node& node = tree[id];
    const Span& span = *node.span;
    if (outline.lines.size() >= kOutlinedSpans && !blame.IsOnPath(id) &&
        (span.end - span.start) <= outline.lines[0].length / kPartOfLongSpan)
      continue;
    outline.lines.push_back({text(node.service), text(span.name), text(span.message), depth,
                             std::max(span.start, start) - start,
                             std::max(span.start, span.end) - span.start, node.failed,
                             blame.IsOnPath(id), node.is_request});
    if (node.end_child > node.first_child && tree[node.first_child].service != node.service) {
      outline.lines.back().callee = text(tree[node.first_child].service);
    } else if (tree.IsUnanswered(id)) {
      outline.lines.back().callee = Abbreviated(profile.NameOfCallee(span), kOutlinedBytes);
    }
    for (CallTree::NodeId child = node.end_child; child-- > node.first_child;)
      pending.emplace_back(child, depth + 1);
  }
  return outline;
}

}  // namespace tracelore
