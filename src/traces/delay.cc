#include "traces/delay.h"

#include <algorithm>
#include <map>
#include <set>

namespace tracelore {

CallTree::NodeId MostDelayed(const CallTree& tree,
                             const std::vector<TimeSplitter::Passage>& passages,
                             const UsualTimes& usual) {
  using Kind = TimePlace::Kind;
  // A caller with slow ways to so many services is slow itself.
  constexpr std::size_t kSlowWays = 2;
  const auto doubled = [&](const Timing::Part& part) {
    return usual.Knows(part.step) && 2 * usual.Excess(part) > part.waited;
  };
  std::map<TextId, std::set<TextId>> slow_ways;
  for (const TimeSplitter::Passage& passage : passages) {
    if (passage.kind == Kind::kWay && doubled(passage.part))
      slow_ways[tree[passage.caller].service].insert(tree[passage.node].service);
  }
  struct Loss {
    float total = 0;
    std::pair<float, CallTree::NodeId> worst{0, CallTree::kNone};
  };
  // By service, or by step for a silent callee.
  std::map<std::pair<bool, std::uint32_t>, Loss> losses;
  for (const auto& [part, node, caller, kind] : passages) {
    // The calls that only slow requests make are to blame themselves.
    if (kind == Kind::kCalls && !usual.Knows(part.step)) continue;
    const bool is_callers =
        kind == Kind::kWay && slow_ways[tree[caller].service].size() >= kSlowWays;
    const CallTree::NodeId blamed = is_callers ? caller : node;
    Loss& loss =
        losses[{kind == Kind::kSilent, kind == Kind::kSilent ? part.step : tree[blamed].service}];
    const float excess = usual.Excess(part);
    loss.total += excess;
    if (loss.worst.second == CallTree::kNone || excess > loss.worst.first)
      loss.worst = {excess, blamed};
  }
  return std::ranges::max_element(losses, {}, [](const auto& entry) { return entry.second.total; })
      ->second.worst.second;
}

}  // namespace tracelore
