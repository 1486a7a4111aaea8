#include "localize/live/time_alarm.h"

#include <algorithm>
#include <cmath>

#include "localize/prepare/attribute_names.h"

namespace tracelore {
namespace {

constexpr float kRemembered = 2000;
constexpr float kLeastSeen = 10;
constexpr float kLeastAmount = 0.01F;
constexpr float kLeastSpread = 0.1F;
// One stall must not sound the alarm.
constexpr float kMostDeviations = 3;
constexpr float kAllowance = 0.4F;
constexpr float kAlarm = 12;
// Of the request. A step that takes less cannot be what holds it up.
constexpr float kLeastShare = 0.08F;
constexpr double kFirstTraces = 20;
constexpr double kMoreTraces = 1.5;
constexpr std::size_t kMostReleases = 5000;

}  // namespace

bool TimeAlarm::Course::Add(const Timing::Part& part, float total) {
  const float deviation =
      std::log(std::max(part.amount / static_cast<float>(part.count), kLeastAmount)) - mean;
  if (count >= kLeastSeen) {
    const float most = part.waited >= kLeastShare * total ? kMostDeviations : 0;
    const float score =
        std::clamp(deviation / std::max(std::sqrt(variance), kLeastSpread), -1.0F, most);
    excess = std::max(0.0F, excess + score - kAllowance);
  }
  count = std::min(count + 1, kRemembered);
  mean += deviation / count;
  variance += (deviation * deviation * (1 - 1 / count) - variance) / count;
  if (excess < kAlarm) return false;
  excess = 0;
  return true;
}

bool TimeAlarm::CountReleases(const Column& column, RowId first, RowId end) {
  if (releases_.size() > kMostReleases) releases_.clear();
  absl::flat_hash_map<Code, double> counts;
  for (RowId row = first; row < end; ++row) ++counts[column[row]];
  bool has_grown = false;
  for (const auto& [code, count] : counts) {
    if (code < kFirstValue) continue;
    Release& release = releases_[{column.name(), column.text(code)}];
    release.traces += count;
    if (release.traces < std::max(kFirstTraces, kMoreTraces * release.at_alarm)) continue;
    release.at_alarm = release.traces;
    has_grown = true;
  }
  return has_grown;
}

bool TimeAlarm::Observe(const Table& table, RowId first, RowId end) {
  if (steps_.size() > TimeSteps::kMaxKept) steps_.clear();
  bool sounds = false;
  for (RowId row = first; row < end; ++row) {
    if (!timing_.Unpack(table.timing(row))) continue;
    for (const Timing::Part& part : timing_.parts)
      sounds |= steps_[part.step].Add(part, timing_.total);
  }
  for (const Column& column : table.columns()) {
    if (NamesVersion(column.name())) sounds |= CountReleases(column, first, end);
  }
  return sounds;
}

}  // namespace tracelore
