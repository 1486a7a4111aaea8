#include "localize/slow/load.h"

#include <algorithm>
#include <cmath>

#include <numeric>
#include "localize/finding.h"

namespace tracelore::slow {
namespace {

// The traces on each side of the start, and in each period that is compared.
constexpr std::size_t kLeastNear = 8;
constexpr std::size_t kMostNear = 50;
constexpr std::size_t kLeastInPeriod = 15;
constexpr std::size_t kMostInPeriod = 200;
// Parts of the growth, in the logarithm.
constexpr double kPartInStep = 0.4;
constexpr double kPartAtOtherTime = 0.75;
constexpr double kPartElsewhere = 0.5;
constexpr double kBusier = 1.3;

Picked Slice(const Picked& picked, std::size_t first, std::size_t count) {
  const auto start = picked.begin() + static_cast<std::ptrdiff_t>(first);
  return {start, start + static_cast<std::ptrdiff_t>(count)};
}

// At its start, or at its end if the data begins with it.
bool IsGradual(const Contrast& contrast) {
  const auto& [inside, like] = std::tie(contrast.inside, contrast.like);
  const std::size_t before = std::ranges::lower_bound(like, inside.front()) - like.begin();
  const bool has_start = before >= kLeastNear;
  const std::size_t others = has_start ? before : like.size() - before;
  const std::size_t near =
      std::min({std::max(inside.size() / 4, kLeastNear), kMostNear, inside.size(), others});
  if (near < kLeastNear) return false;
  const double step =
      contrast.GrowthAt(0.5, Slice(inside, has_start ? 0 : inside.size() - near, near),
                        Slice(like, has_start ? before - near : before, near));
  return step < std::pow(contrast.GrowthAt(0.5, inside, like), kPartInStep);
}

bool Recurs(const Contrast& contrast) {
  const std::size_t length = std::clamp(contrast.inside.size() / 2, kLeastInPeriod, kMostInPeriod);
  const auto median = [&](const Picked& picked) {
    return QuantileAmong(*contrast.times, picked, &Timed::adjusted, 0.5);
  };
  const double usual = median(contrast.like);
  const double as_slow = usual * std::pow(median(contrast.inside) / usual, kPartAtOtherTime);
  for (std::size_t first = 0; first + length <= contrast.like.size(); first += length / 2) {
    if (median(Slice(contrast.like, first, length)) >= as_slow) return true;
  }
  return false;
}

bool IsWidespread(const Contrast& contrast, const RowSet& during, const AllTimes& all) {
  const double least =
      std::pow(contrast.GrowthAt(0.5, contrast.inside, contrast.like), kPartElsewhere);
  std::size_t others = 0;
  std::size_t slowed = 0;
  for (const PlaceTimes& other : all.places) {
    if (other.place.kind != TimePlace::Kind::kOwn || &other == contrast.times) continue;
    ++others;
    slowed += GrowthElsewhere(during, other) >= least ? 1 : 0;
  }
  return slowed > 0 && 2 * slowed >= others;
}

bool IsBusier(const RowSet& during, const AllTimes& all, const Table& table) {
  std::array<double, 2> requests{};
  std::array<double, 2> lengths{};
  for (std::size_t i = 1; i < all.requests.size(); ++i) {
    const Timed& request = all.requests[i];
    const std::size_t side = during.Has(request.row) ? 1 : 0;
    requests.at(side) += request.weight;
    lengths.at(side) += Milliseconds(table.time(request.row) - table.time(all.requests[i - 1].row));
  }
  return requests[1] * lengths[0] > kBusier * requests[0] * lengths[1];
}

}  // namespace

bool FollowsLoad(const Contrast& contrast, const AllTimes& all, const Table& table) {
  // Load moves all requests, and not only a tail.
  if (!contrast.is_across_time || contrast.GrowthAt(0.5, contrast.inside, contrast.like) <
                                      std::pow(contrast.growth, kPartInStep))
    return false;
  const bool is_gradual = IsGradual(contrast);
  const bool recurs = Recurs(contrast);
  if (is_gradual == recurs) return is_gradual;
  RowSet during = RowSet::Full(table.row_count());
  during.KeepBetween(contrast.times->traces[contrast.inside.front()].row,
                     contrast.times->traces[contrast.inside.back()].row + 1);
  return IsBusier(during, all, table) || IsWidespread(contrast, during, all);
}

PlaceTimes WithoutLoad(PlaceTimes times) {
  constexpr std::size_t kStretches = 48;
  // Low, so that a slow version stays slow while it has less than most of the traffic.
  constexpr double kLevelQuantile = 0.25;
  const std::size_t count = times.traces.size();
  const std::size_t stretches = std::clamp<std::size_t>(count / kLeastInPeriod, 1, kStretches);
  for (std::size_t i = 0; i < stretches; ++i) {
    Picked stretch(count * (i + 1) / stretches - count * i / stretches);
    std::iota(stretch.begin(), stretch.end(), count * i / stretches);
    const auto level =
        static_cast<float>(QuantileAmong(times, stretch, &Timed::adjusted, kLevelQuantile));
    for (const std::uint32_t position : stretch) times.traces[position].adjusted /= level;
  }
  return times;
}

}  // namespace tracelore::slow
