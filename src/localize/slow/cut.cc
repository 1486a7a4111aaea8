#include "localize/slow/cut.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "learn/statistics.h"

namespace tracelore::slow {
namespace {

constexpr std::array kCutQuantiles = {0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98};
constexpr std::size_t kLevels = kCutQuantiles.size() + 1;
constexpr std::size_t kRanked = 500;  // Traces from which the cuts are taken.
constexpr std::size_t kPeriods = 32;
constexpr std::size_t kShortestPeriod = 8;
constexpr double kLeastNats = 7;
constexpr double kNatsForEnd = 3;  // There are that many more periods with two ends.
// Half of what a finding needs, since it may be spread over several places.
constexpr double kMatteringShare = 0.05;
constexpr double kMatteringRatio = 1.4;
// Beside ln(1 / alpha). Times are far from normal, so the likelihood overstates.
constexpr double kJumpNats = 9.4;
constexpr std::size_t kLeastBeforeJump = 5;
constexpr std::size_t kLeastAfterJump = 3;
// Counts and coarse clocks have no spread at all.
constexpr double kLeastVariance = 0.01;

// How many traces there are at each level. Those of level n are above n cuts.
using Levels = std::array<double, kLevels>;

double LogLikelihood(double slow, double count) {
  const auto term = [&](double part) { return part > 0 ? part * std::log(part / count) : 0; };
  return term(slow) + term(count - slow);
}

struct BestCut {
  Levels all{};
  double count = 0;
  double nats = kLeastNats;
  std::size_t level = 0;

  // Whether it is the best so far.
  bool Consider(const Levels& group, double price) {
    const double before = nats;
    const double size = std::reduce(group.begin(), group.end());
    double slow = 0;
    double all_slow = 0;
    for (std::size_t i = kLevels; i-- > 1;) {
      slow += group[i];
      all_slow += all[i];
      // The gain is below the chi-square statistic, which needs no logarithm.
      const double excess = slow * count - all_slow * size;
      if (excess <= 0 || excess * excess * count <
                             (nats + price) * size * (count - size) * all_slow * (count - all_slow))
        continue;
      const double gain = LogLikelihood(slow, size) + LogLikelihood(all_slow - slow, count - size) -
                          LogLikelihood(all_slow, count) - price;
      if (gain > nats) std::tie(nats, level) = std::pair(gain, i);
    }
    return nats > before;
  }
};

// Even ones, and ever shorter ones towards the end.
std::pair<std::size_t, std::size_t> ConsiderPeriods(const std::vector<std::uint8_t>& levels,
                                                    BestCut& best) {
  const std::size_t count = levels.size();
  const std::size_t periods = std::min(kPeriods, count);
  std::vector<std::size_t> bounds;
  for (std::size_t i = 0; i < periods; ++i) bounds.push_back(count * i / periods);
  for (std::size_t rest = count / kPeriods / 2; rest >= kShortestPeriod; rest /= 2)
    bounds.push_back(count - rest);
  bounds.push_back(count);
  std::vector<Levels> sums(bounds.size());
  std::pair<std::size_t, std::size_t> found;
  for (std::size_t end = 1; end < bounds.size(); ++end) {
    sums[end] = sums[end - 1];
    for (std::size_t i = bounds[end - 1]; i < bounds[end]; ++i) ++sums[end][levels[i]];
    for (std::size_t start = 0; start < end; ++start) {
      Levels period;
      std::ranges::transform(sums[end], sums[start], period.begin(), std::minus());
      if (best.Consider(period, bounds[end] == count ? 0 : kNatsForEnd))
        found = {bounds[start], bounds[end] - 1};
    }
  }
  return found;
}

bool Matters(const Timed& timed) {
  const double added = timed.waited * (1 - 1 / timed.adjusted);
  return timed.adjusted >= kMatteringRatio &&
         added >= std::max(kLeastAddedMs, kMatteringShare * timed.usual_total);
}

}  // namespace

std::vector<Cut> ChooseCuts(const PlaceTimes& times,
                            const std::vector<Attributes::Groups>& deployments, bool must_matter) {
  const std::vector<Timed>& traces = times.traces;
  if (must_matter && std::ranges::none_of(traces, Matters)) return {};
  std::vector<float> ranked;
  for (std::size_t i = 0; i < traces.size(); i += traces.size() / kRanked + 1)
    ranked.push_back(traces[i].adjusted);
  std::array<float, kCutQuantiles.size()> cuts{};
  std::ranges::sort(ranked);
  std::ranges::transform(kCutQuantiles, cuts.begin(), [&](double share) {
    return ranked[static_cast<std::size_t>(share * static_cast<double>(ranked.size()))];
  });

  BestCut best{.count = static_cast<double>(traces.size())};
  std::vector<std::uint8_t> levels;
  levels.reserve(traces.size());
  for (const Timed& timed : traces) {
    const auto level = std::ranges::count_if(cuts, [&](float cut) { return timed.adjusted > cut; });
    ++best.all[levels.emplace_back(!must_matter || Matters(timed) ? level : 0)];
  }
  std::vector<Cut> found;
  BestCut in_time = best;
  const auto period = ConsiderPeriods(levels, in_time);
  if (in_time.level > 0) found.push_back({cuts.at(in_time.level - 1), in_time.nats, period});
  for (const Attributes::Groups& deployment : deployments) {
    std::vector<Levels> groups(deployment.count);
    for (std::size_t i = 0; i < traces.size(); ++i) ++groups[deployment[traces[i].row]][levels[i]];
    // Against the traces that reach the service, since the others differ by their route.
    BestCut among = best;
    std::ranges::transform(best.all, groups[0], among.all.begin(), std::minus());
    among.count = std::reduce(among.all.begin(), among.all.end());
    for (std::size_t group = 1; group < groups.size(); ++group) among.Consider(groups[group], 0);
    std::tie(best.nats, best.level) = std::pair(among.nats, among.level);
  }
  if (best.level > 0) found.push_back({cuts.at(best.level - 1), best.nats});
  std::ranges::stable_sort(found, std::greater(), &Cut::nats);
  return found;
}

std::optional<std::size_t> FindJump(const PlaceTimes& times, double alpha) {
  std::vector<float> logs;
  double total = 0;
  double squares = 0;
  for (const Timed& timed : times.traces) {
    const double value = logs.emplace_back(std::log(timed.adjusted));
    total += value;
    squares += value * value;
  }
  const auto count = static_cast<double>(logs.size());
  squares += kLeastVariance * count - total * total / count;
  std::pair<double, std::size_t> best(0, 0);
  double sum = 0;
  for (std::size_t at = 1; at + kLeastAfterJump <= logs.size(); ++at) {
    sum += logs[at - 1];
    const auto before = static_cast<double>(at);
    const double rise = total * before / count - sum;
    if (at >= kLeastBeforeJump && rise > 0)
      best = std::max(best, {rise * rise * count / (before * (count - before)), at});
  }
  const auto [gain, at] = best;
  if (count / 2 * std::log(squares / (squares - gain)) < kJumpNats - std::log(alpha))
    return std::nullopt;
  std::vector<float> after(logs.begin() + static_cast<std::ptrdiff_t>(at), logs.end());
  logs.resize(at);
  return QuantileOf(after, 0.25) > QuantileOf(logs, 0.75) ? std::optional(at) : std::nullopt;
}

}  // namespace tracelore::slow
