#include "localize/slow/contrast.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "learn/versions.h"
#include "localize/finding.h"

namespace tracelore::slow {
namespace {

struct Bar {
  double share;
  double growth;
  double growth_with_conditions;
  std::size_t traces;  // On each side.
};
constexpr std::array kBars = {Bar{0.5, kGrowth, 1.4, 3}, Bar{0.8, kGrowth, kGrowth, 15},
                              Bar{0.95, 3, 3, 50}};
// Of what a like request takes, at the same percentile.
constexpr double kMaterialShare = 0.1;
// So many traces on each side show whether a difference holds in a part of the data.
constexpr std::size_t kTelling = 10;
// It holds there if this part of it does, in the logarithm.
constexpr double kHoldingPart = 0.5;
// The traces that a condition excludes are slow too if they gain this part of the added time.
constexpr double kExcludedPart = 0.5;
constexpr double kLeastExcludedGrowth = 1.25;

Picked Between(const Picked& picked, std::uint32_t first, std::uint32_t last) {
  return {std::ranges::lower_bound(picked, first), std::ranges::upper_bound(picked, last)};
}

class Comparer {
 public:
  Comparer(const PlaceTimes& times, const Attributes& attributes, const Table& table)
      : times_(times), attributes_(attributes), table_(table) {}

  std::optional<Contrast> Run(Rule rule) const {
    std::optional<Contrast> contrast = Measured(Sides(rule));
    if (!contrast) return std::nullopt;
    for (const Condition& condition : rule.conditions) {
      if (attributes_.IsDeployed(condition) || !ExcludesSlowTraces(*contrast, condition)) continue;
      std::erase(rule.conditions, Condition(condition));
      return Run(std::move(rule));
    }
    const auto is_deployed = [&](const Condition& it) { return attributes_.IsDeployed(it); };
    if (std::ranges::none_of(rule.conditions, is_deployed))
      return MakesFirstCalls(*contrast) ? std::nullopt : contrast;
    if (IsImprovedOn(*contrast)) return std::nullopt;
    // Load would slow the other versions too.
    const Picked like = Between(contrast->like, contrast->inside.front(), contrast->inside.back());
    const Picked beside =
        like.empty() ? Picked() : Between(contrast->inside, like.front(), like.back());
    if (static_cast<double>(std::min(like.size(), beside.size())) <
        kTelling / (2 * (1 - contrast->share)))
      return contrast;
    contrast->is_across_time = false;
    if (contrast->GrowthAt(contrast->share, beside, like) >=
        std::pow(contrast->growth, kHoldingPart))
      return contrast;
    std::erase_if(rule.conditions, is_deployed);
    rule.lifetime.first = table_.sequence(times_.traces[contrast->inside.front()].row);
    return Run(std::move(rule));
  }

 private:
  // With `negated`, for the traces that fail this condition and meet the others.
  Contrast Sides(const Rule& rule, const Condition* negated = nullptr) const {
    RowSet asked = RowSet::Full(table_.row_count());
    RowSet served = RowsDuring(rule.lifetime, table_);
    std::vector<const Column*> reached;
    for (const Condition& condition : rule.conditions) {
      const RowSet cover = Cover(condition, table_);
      if (attributes_.IsDeployed(condition)) {
        served &= cover;
        reached.push_back(table_.Find(condition.attribute));
      } else {
        negated != nullptr&& condition == * negated ? asked -= cover : asked &= cover;
      }
    }
    Contrast contrast{&times_, rule};
    for (std::uint32_t i = 0; i < times_.traces.size(); ++i) {
      const RowId row = times_.traces[i].row;
      if (asked.Has(row) &&
          std::ranges::all_of(reached, [&](const Column* it) { return (*it)[row] >= kFirstValue; }))
        (served.Has(row) ? contrast.inside : contrast.like).push_back(i);
    }
    return contrast;
  }

  void MeasureAt(double share, Contrast& contrast) const {
    contrast.share = share;
    contrast.growth = contrast.GrowthAt(share, contrast.inside, contrast.like);
    const double least = QuantileAmong(times_, contrast.inside, &Timed::adjusted, 2 * share - 1);
    contrast.slow = contrast.inside;
    std::erase_if(contrast.slow,
                  [&](std::uint32_t i) { return times_.traces[i].adjusted < least; });
    // All of a call is added where there was none.
    const double kept = MakesFirstCalls(contrast) ? 0 : 1 / contrast.growth;
    contrast.added_ms = QuantileAmong(times_, contrast.slow, &Timed::waited, 0.5) * (1 - kept);
  }

  std::optional<Contrast> Measured(Contrast contrast) const {
    for (const Bar& bar : kBars) {
      if (std::min(contrast.inside.size(), contrast.like.size()) < bar.traces) break;
      MeasureAt(bar.share, contrast);
      const double material =
          kMaterialShare * QuantileAmong(times_, contrast.like, &Timed::total, bar.share);
      if (contrast.growth >=
              (contrast.rule.conditions.empty() ? bar.growth : bar.growth_with_conditions) &&
          contrast.added_ms >= std::max(kLeastAddedMs, material))
        return contrast;
    }
    return std::nullopt;
  }

  // A delay of one length is a smaller ratio for large requests, which then seem to be spared.
  bool ExcludesSlowTraces(const Contrast& contrast, const Condition& condition) const {
    Contrast rest = Sides(contrast.rule, &condition);
    if (rest.inside.empty()) return true;
    if (static_cast<double>(std::min(rest.inside.size(), rest.like.size())) <
        kTelling / (4 * (1 - contrast.share)))
      return false;
    MeasureAt(contrast.share, rest);
    // About two standard errors of a median, at the usual spread of times.
    const double noise = 1 + 1 / std::sqrt(std::min(rest.inside.size(), rest.like.size()));
    return rest.growth >= std::pow(contrast.growth, kHoldingPart) ||
           (rest.growth >= std::min(kLeastExcludedGrowth, noise) &&
            rest.added_ms >= kExcludedPart * contrast.added_ms);
  }

  // Unless a release brings them, these are more likely other requests than before.
  bool MakesFirstCalls(const Contrast& contrast) const {
    return times_.place.kind == TimePlace::Kind::kCalls &&
           QuantileAmong(times_, contrast.like, &Timed::amount, contrast.share) == 0;
  }

  // Whether the slow deployment was there first, and what came later is no rollback.
  bool IsImprovedOn(const Contrast& contrast) const {
    const Picked earlier = Between(contrast.inside, 0, contrast.like.front());
    const auto later = static_cast<double>(contrast.inside.size() - earlier.size());
    // That many like traces would have been among the earlier ones, had they always been there.
    const double missed = static_cast<double>(earlier.size() * contrast.like.size()) /
                          (later + static_cast<double>(contrast.like.size()));
    if (contrast.rule.lifetime.first || missed < kTelling) return false;
    return std::ranges::none_of(contrast.rule.conditions, [&](const Condition& condition) {
      const Column& column = *table_.Find(condition.attribute);
      const auto value = [&](std::uint32_t i) { return column.text(column[times_.traces[i].row]); };
      return attributes_.IsDeployed(condition) &&
             IsOlderVersion(value(contrast.like.back()), value(contrast.inside.front()));
    });
  }

  const PlaceTimes& times_;
  const Attributes& attributes_;
  const Table& table_;
};

}  // namespace

std::optional<Contrast> Contrasted(const Rule& rule, const PlaceTimes& times,
                                   const Attributes& attributes, const Table& table) {
  return Comparer(times, attributes, table).Run(rule);
}

double GrowthElsewhere(const RowSet& matching, const PlaceTimes& other) {
  Contrast sides{&other};
  for (std::uint32_t i = 0; i < other.traces.size(); ++i)
    (matching.Has(other.traces[i].row) ? sides.inside : sides.like).push_back(i);
  return std::min(sides.inside.size(), sides.like.size()) < 2
             ? 1
             : sides.GrowthAt(0.5, sides.inside, sides.like);
}

}  // namespace tracelore::slow
