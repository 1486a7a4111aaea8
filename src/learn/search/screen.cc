#include "learn/search/screen.h"

#include <cmath>

namespace tracelore::search {
namespace {

constexpr float kLeastNeeded = 1;
// About what one more value of a set costs.
constexpr float kValuePenalty = 3;
constexpr float kOutlier = 4;

}  // namespace

Screen::Screen(std::size_t faults, double needed)
    : faults_(static_cast<std::uint32_t>(faults)),
      needed_(static_cast<float>(std::max(needed, -1e9))),
      entropies_(faults + 1) {
  const auto all = static_cast<double>(faults);
  for (std::size_t hits = 1; 2 * hits <= faults; ++hits) {
    const auto some = static_cast<double>(hits);
    entropies_[hits] = entropies_[faults - hits] =
        static_cast<float>(-some * std::log(some / all) - (all - some) * std::log1p(-some / all));
  }
}

void Screen::FindOutliers(const Index& index, const std::vector<std::uint32_t>& counts,
                          std::size_t first, std::vector<char>& marks) const {
  std::ranges::fill(marks, 0);
  const float bar =
      std::clamp(needed_ + static_cast<float>(index.least_penalty()), kLeastNeeded, kOutlier);
  const std::span<const Index::NarrowSlot> slots = index.narrow_slots();
  const std::span<const std::uint32_t> hits = counts;

  for (std::size_t i = index.NarrowOffset(first); i < hits.size(); ++i) {
    if (Divergence(hits[i], slots[i].odds) > bar) marks[slots[i].feature] = 1;
  }
}

bool Screen::Passes(const Feature& feature, const Histogram& histogram) const {
  const std::span<const std::uint32_t> hits = histogram.faults;
  float best = 0;
  float set = kValuePenalty;
  const auto weigh = [&](Rank slot) {
    const float divergence = Divergence(hits[slot], feature.odds[slot]);
    best = std::max(best, divergence);
    set += std::max(divergence, kValuePenalty) - kValuePenalty;
  };
  if (feature.is_narrow()) {
    for (Rank slot = kAbsent; slot < hits.size(); ++slot) weigh(slot);
  } else {
    weigh(kAbsent);
    for (const Rank slot : histogram.failing_slots) {
      if (hits[slot] > 1) weigh(slot);
    }
  }
  if (best > kValuePenalty) best = set;

  std::uint32_t up_to = 0;
  const std::uint32_t present = faults_ - hits[kUnknown] - hits[kAbsent];
  for (Rank slot = kFirstValue; slot < feature.odds_up_to.size(); ++slot) {
    up_to += hits[slot];
    best = std::max(best, Divergence(up_to, feature.odds_up_to[slot]));
    if (!feature.odds_above.empty())
      best = std::max(best, Divergence(present - up_to, feature.odds_above[slot]));
  }
  return best > std::max(kLeastNeeded, needed_ + static_cast<float>(feature.least_penalty));
}

}  // namespace tracelore::search
