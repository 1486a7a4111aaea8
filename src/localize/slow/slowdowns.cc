#include "localize/slow/slowdowns.h"

#include <algorithm>

#include <cmath>
#include "base/mix.h"
#include "localize/slow/cut.h"
#include "localize/slow/evidence.h"
#include "localize/slow/likeness.h"
#include "localize/slow/load.h"

namespace tracelore {
namespace slow {
namespace {

using Kind = TimePlace::Kind;

// The search is given at most about so many slow traces, and so many fast ones.
constexpr std::size_t kMostSearchedSlow = 1500;
constexpr std::size_t kMostSearchedFast = 3000;
// A median that moves less may hide a few requests that became very slow.
constexpr double kLeastLoad = 1.2;
// The search finds a jump at a place with more traces.
constexpr std::size_t kMostTracesForJump = 400;

class Finder {
 public:
  Finder(const PreparedTraces& traces, const LocalizeOptions& options)
      : traces_(traces),
        table_(traces.table),
        options_(options),
        all_(GatherTimes(traces)),
        attributes_(traces) {}

  Slowdowns Run() {
    std::vector<PlaceTimes*> suspects;
    for (PlaceTimes& times : all_.places) {
      if (MayMatter(times) || Jump(times)) suspects.push_back(&times);
    }
    for (PlaceTimes* times : suspects) AdjustForInputs(attributes_.InputsOf(times->place), *times);
    std::vector<Contrast> contrasts;
    for (const PlaceTimes* times : suspects) Examine(*times, contrasts);
    std::ranges::stable_sort(contrasts, std::greater(), &Contrast::harm);
    for (Contrast& contrast : contrasts) Add(std::move(contrast));

    Slowdowns slowdowns{.could_tell = !all_.places.empty()};
    std::ranges::stable_sort(found_, std::greater(),
                             [](const Found& it) { return it.finding.slowness->harm; });
    for (Found& found : found_)
      (found.finding.rule.lifetime.last ? slowdowns.ended : slowdowns.ongoing)
          .push_back(std::move(found.finding));
    return slowdowns;
  }

 private:
  struct Found {
    Finding finding;
    RowSet matching;
  };

  double Alpha() const { return options_.alpha / static_cast<double>(all_.places.size()); }

  bool MayMatter(const PlaceTimes& times) const {
    return !ChooseCuts(times, attributes_.deployments(), true).empty();
  }

  // The search would then find only the load, and not what it hides.
  bool IsLoad(const PlaceTimes& times, const Cut& cut) const {
    if (!cut.period) return false;
    Contrast contrast{&times};
    for (std::uint32_t i = 0; i < times.traces.size(); ++i)
      (cut.period->first <= i && i <= cut.period->second ? contrast.inside : contrast.like)
          .push_back(i);
    contrast.growth = contrast.GrowthAt(0.5, contrast.inside, contrast.like);
    return contrast.growth >= kLeastLoad && FollowsLoad(contrast, all_, table_);
  }

  std::optional<std::size_t> Jump(const PlaceTimes& times) const {
    return times.traces.size() <= kMostTracesForJump ? FindJump(times, options_.alpha)
                                                     : std::nullopt;
  }

  std::vector<FoundRule> Search(const PlaceTimes& times, double cut) {
    RowSet slow(table_.row_count());
    for (const Timed& timed : times.traces) {
      if (timed.adjusted > cut) slow.Add(timed.row);
    }
    const std::size_t slow_stride = slow.Count() / kMostSearchedSlow + 1;
    const std::size_t fast_stride = (times.traces.size() - slow.Count()) / kMostSearchedFast + 1;
    search::Sample sample{.fault_weight = static_cast<double>(slow_stride),
                          .success_weight = static_cast<double>(fast_stride)};
    for (const Timed& timed : times.traces) {
      if (Mix(timed.row + 1) % (slow.Has(timed.row) ? slow_stride : fast_stride) == 0)
        sample.rows.push_back(timed.row);
    }
    return SearchRules(table_, attributes_.ColumnsOf(times.place), slow, sample,
                       {.alpha = Alpha(), .expects_starts = true, .is_quick = true});
  }

  void Examine(const PlaceTimes& times, std::vector<Contrast>& contrasts) {
    const std::size_t known = contrasts.size();
    const auto consider = [&](const Rule& rule) {
      std::optional<Contrast> contrast = Contrasted(rule, times, attributes_, table_);
      if (contrast && !FollowsLoad(*contrast, all_, table_))
        contrasts.push_back(*std::move(contrast));
    };
    const auto cuts_of = [&](const PlaceTimes& it) {
      return MayMatter(it) ? ChooseCuts(it, attributes_.deployments(), false) : std::vector<Cut>();
    };
    std::vector<Cut> cuts = cuts_of(times);
    std::optional<PlaceTimes> calm;
    if (std::ranges::any_of(cuts, [&](const Cut& cut) { return IsLoad(times, cut); }))
      cuts = cuts_of(calm.emplace(WithoutLoad(times)));
    double searched = 0;
    for (const Cut& cut : cuts) {
      if (contrasts.size() > known || cut.ratio == searched) continue;
      for (const FoundRule& found : Search(calm ? *calm : times, searched = cut.ratio)) {
        if (found.standing != FoundRule::Standing::kSuspect) consider(found.rule);
      }
      // The search pays for a start at any trace, which a thin tail cannot afford.
      if (contrasts.size() == known && cut.period &&
          cut.period->second + 1 == times.traces.size() &&
          cut.nats >= std::log(kStartsAndCuts / Alpha()))
        consider({.lifetime = {table_.sequence(times.traces[cut.period->first].row)}});
    }
    if (const std::optional<std::size_t> at = Jump(times); at && contrasts.size() == known)
      consider({.lifetime = {table_.sequence(times.traces[*at].row)}});
  }

  // A slow way belongs to the end with more slow places. They need no test of their own, since the
  // way has passed one.
  std::string OriginOf(const TimePlace& place, const RowSet& matching) const {
    if (place.kind != Kind::kWay) return place.origin();
    int lead_of_caller = 0;
    for (const PlaceTimes& other : all_.places) {
      const auto touches = [&](const std::string& end) {
        return other.place.service == end || other.place.callee == end ? 1 : 0;
      };
      const int lead = touches(place.service) - touches(place.callee);
      if (lead != 0 && other.place.kind != Kind::kCalls &&
          GrowthElsewhere(matching, other) >= kGrowth)
        lead_of_caller += lead;
    }
    return lead_of_caller > 0 ? place.service : place.callee;
  }

  void Add(Contrast contrast) {
    const PlaceTimes& times = *contrast.times;
    const RowSet matching =
        Cover(Rule{contrast.rule.conditions}, table_) & RowsDuring(contrast.rule.lifetime, table_);
    contrast.rule.origin = OriginOf(times.place, matching);
    for (auto& [known, its_matching] : found_) {
      // Other conditions in other traces are another cause, and so is what was over before.
      const bool is_apart =
          2 * matching.CountShared(its_matching) <
              std::min(matching.Count(), its_matching.Count()) &&
          ((!known.rule.conditions.empty() && !contrast.rule.conditions.empty() &&
            known.rule.conditions != contrast.rule.conditions) ||
           known.rule.lifetime.last.has_value() != contrast.rule.lifetime.last.has_value());
      if (known.rule.origin != contrast.rule.origin || is_apart) continue;
      Slowness& slowness = *known.slowness;
      if (slowness.place == times.place ||
          std::ranges::count(slowness.other_places, times.place) > 0)
        return;
      slowness.other_places.push_back(times.place);
      slowness.harm += contrast.harm();
      return;
    }
    found_.push_back({AsFinding(contrast, all_, attributes_, traces_), matching});
  }

  const PreparedTraces& traces_;
  const Table& table_;
  const LocalizeOptions& options_;
  AllTimes all_;
  Attributes attributes_;
  std::vector<Found> found_;
};

}  // namespace
}  // namespace slow

Slowdowns FindSlowdowns(const PreparedTraces& traces, const LocalizeOptions& options) {
  if (!traces.table.has_timings() || !options.finds_slowdowns()) return {};
  options.Announce("looking for slowdowns");
  return slow::Finder(traces, options).Run();
}

SlowRows RowsOfSlowdown(const Finding& slowdown, const Table& table) {
  const Slowness& slowness = *slowdown.slowness;
  SlowRows rows{RowSet(table.row_count()), RowSet(table.row_count())};
  RowSet meeting = RowSet::Full(table.row_count());
  for (const Condition& condition : slowdown.rule.conditions) {
    if (condition.op != Op::kAbsent || table.Find(condition.attribute) != nullptr)
      meeting &= Cover(condition, table);
  }
  Timing timing;
  meeting.ForEach([&](RowId row) {
    if (!timing.Unpack(table.timing(row))) return;
    double amount = 0;
    double usual = 0;
    for (const Timing::Part& part : timing.parts) {
      const auto norm = slowness.norms.find(part.step);
      if (norm == slowness.norms.end()) continue;
      amount += part.amount;
      usual += norm->second * part.count;
    }
    if (usual > 0) rows.matching.Add(row);
    if (amount > slowness.cut * usual) rows.slow.Add(row);
  });
  return rows;
}

}  // namespace tracelore
