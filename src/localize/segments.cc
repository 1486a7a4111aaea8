#include "localize/segments.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/mix.h"

namespace tracelore {
namespace {

constexpr Code kMostSegmentValues = 64;
constexpr std::size_t kMostColumns = 8;
constexpr std::size_t kMostSegments = 20'000;
// How alike two requests of one segment are. No segment weighs more than its inverse.
constexpr double kCorrelation = 0.05;
constexpr std::size_t kMostSegmentConditions = 3;
constexpr double kGainForCondition = 0.95;
// A segment's earlier rate leans on that of all as on so many faults.
constexpr double kPriorFaults = 2;
// Pearson's statistic for each degree of freedom, and its standard deviations above chance.
constexpr double kLeastDispersion = 1.5;
constexpr double kLeastDeviations = 4;
constexpr double kLeastExpected = 0.5;

}  // namespace

Segments::Segments(const PreparedTraces& traces, const RowSet& rows, const RowSet& earlier,
                   const std::vector<Rule>& named)
    : table_(traces.table), has_history_(!earlier.empty()) {
  for (const Column& column : table_.columns()) {
    if (column.code_count() <= kMostSegmentValues && column.role() != Column::Role::kStandIn &&
        column.extras().empty())
      columns_.push_back(&column);
  }
  std::ranges::stable_partition(columns_, [&](const Column* column) {
    return std::ranges::any_of(named, [&](const Rule& rule) {
      return std::ranges::count(rule.conditions, column->name(), &Condition::attribute) > 0;
    });
  });
  columns_.resize(std::min(columns_.size(), kMostColumns));
  const auto key_of = [&](RowId row) {
    std::uint64_t key = 0;
    for (const Column* column : columns_) key = key * kMostSegmentValues + (*column)[row];
    return key;
  };
  const auto count = [&](Segment& segment, RowId row) {
    segment.row = row;
    segment.traces += table_.weight(row);
    segment.faults += traces.faults.Has(row) ? table_.weight(row) : 0;
  };
  absl::flat_hash_map<std::uint64_t, std::size_t> places;
  rows.ForEach([&](RowId row) {
    if (segments_.size() > kMostSegments) return;
    const auto [place, is_new] = places.try_emplace(key_of(row), segments_.size());
    count(is_new ? segments_.emplace_back() : segments_[place->second], row);
  });
  if (segments_.size() > kMostSegments) segments_.clear();
  if (!has_history_ || segments_.empty()) return;
  std::vector<Segment> before(segments_.size());
  earlier.ForEach([&](RowId row) {
    if (const auto place = places.find(key_of(row)); place != places.end())
      count(before[place->second], row);
  });
  const double rate = (Weight(earlier & traces.faults, table_) + 1) / (Weight(earlier, table_) + 2);
  for (std::size_t i = 0; i < segments_.size(); ++i)
    segments_[i].usual_rate =
        (before[i].faults + kPriorFaults) / (before[i].traces + kPriorFaults / rate);
}

bool Segments::Spans(const Rule& rule) const {
  return std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
    return std::ranges::count(columns_, condition.attribute, &Column::name) > 0;
  });
}

bool Segments::AreOverdispersed(const std::vector<Rule>& rules) const {
  std::map<std::uint64_t, std::vector<const Segment*>> groups;
  for (const Segment& segment : segments_) {
    std::uint64_t met = 0;
    for (const Rule& rule : rules)
      met = Mix(met + (Matches(Rule{rule.conditions}, table_, segment.row) ? 1 : 0));
    groups[met].push_back(&segment);
  }
  double statistic = 0;
  double freedom = 0;
  for (const auto& [met, group] : groups) {
    Segment all;
    for (const Segment* segment : group)
      all = {0, all.traces + segment->traces, all.faults + segment->faults};
    const double rate = all.faults / all.traces;
    double counted = 0;
    for (const Segment* segment : group) {
      const double variance = segment->traces * rate * (1 - rate);
      if (variance < kLeastExpected) continue;
      statistic += std::pow(segment->faults - segment->traces * rate, 2) / variance;
      ++counted;
    }
    freedom += std::max(0.0, counted - 1);
  }
  return freedom > 0 && statistic > kLeastDispersion * freedom &&
         statistic - freedom > kLeastDeviations * std::sqrt(2 * freedom);
}

void Segments::Damped::Add(const Segment& segment) {
  const double damping = 1 + kCorrelation * (segment.traces - 1);
  faults += segment.faults / damping;
  exposure += segment.traces * (segment.usual_rate > 0 ? segment.usual_rate : 1) / damping;
}

Segments::Damped Segments::All() const {
  Damped all;
  for (const Segment& segment : segments_) all.Add(segment);
  return all;
}

double Segments::GainOf(Damped part, Damped all) const {
  const Damped rest{all.faults - part.faults, all.exposure - part.exposure};
  if (part.faults <= 0 || rest.exposure < 1e-9 ||
      part.faults * rest.exposure <= rest.faults * part.exposure)
    return 0;
  const auto term = [](double count, double of) {
    return count > 1e-9 ? count * std::log(count / of) : 0;
  };
  const auto fit = [&](Damped it) {
    return term(it.faults, it.exposure) +
           (has_history_ ? 0 : term(it.exposure - it.faults, it.exposure));
  };
  return fit(part) + fit(rest) - fit(all);
}

double Segments::Gain(const Rule& rule) const {
  Damped part;
  for (const Segment& segment : segments_) {
    if (Matches(Rule{rule.conditions}, table_, segment.row)) part.Add(segment);
  }
  return GainOf(part, All());
}

void Segments::Improve(const std::vector<std::size_t>& chosen, Damped all, Choice& best) const {
  std::map<std::vector<Code>, Damped> parts;
  std::vector<Code> codes;
  for (const Segment& segment : segments_) {
    codes.clear();
    for (const std::size_t column : chosen) codes.push_back((*columns_[column])[segment.row]);
    if (std::ranges::min(codes) >= kFirstValue) parts[codes].Add(segment);
  }
  for (const auto& [values, part] : parts) {
    const double gain = GainOf(part, all) * std::pow(kGainForCondition, chosen.size());
    if (gain <= best.gain) continue;
    best = {{}, gain};
    for (std::size_t i = 0; i < chosen.size(); ++i)
      best.conditions.push_back(
          {columns_[chosen[i]]->name(), Op::kEquals, {columns_[chosen[i]]->text(values[i])}});
  }
}

Segments::Choice Segments::Best() const {
  Choice best;
  const Damped all = All();
  for (std::uint32_t set = 1; set < 1U << columns_.size(); ++set) {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if ((set >> i & 1) != 0) chosen.push_back(i);
    }
    if (chosen.size() <= kMostSegmentConditions) Improve(chosen, all, best);
  }
  return best;
}

void Segments::Remove(const Rule& rule) {
  std::erase_if(segments_, [&](const Segment& segment) {
    return Matches(Rule{rule.conditions}, table_, segment.row);
  });
}

}  // namespace tracelore
