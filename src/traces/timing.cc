#include "traces/timing.h"

#include <algorithm>

#include "base/mix.h"
#include "base/packing.h"

namespace tracelore {
namespace {

constexpr std::size_t kMostTimed = 100'000;
constexpr std::size_t kLatestTimed = 5000;
// Times are kept in microseconds, and calls in thousandths.
constexpr float kUnits = 1000;
constexpr float kLongest = 1e12F;

std::uint64_t InUnits(float amount) {
  return static_cast<std::uint64_t>(std::clamp(amount, 0.0F, kLongest) * kUnits);
}

}  // namespace

StepId TimeSteps::Add(const TimeStep& step) {
  Packer text;
  text(step.place.kind, step.place.service, step.place.callee, step.operation);
  const auto id = static_cast<StepId>(StableHash(text.bytes));
  by_id.try_emplace(id, step);
  return id;
}

void TimeSteps::Merge(const TimeSteps& other) {
  for (const auto& [id, step] : other.by_id) {
    TimeStep& own = by_id.try_emplace(id, step).first->second;
    if (step < own) own = step;
  }
  while (by_id.size() > kMaxKept) by_id.erase(std::prev(by_id.end()));
}

std::string Timing::Packed() const {
  Packer pack;
  pack.bytes.reserve((parts.size() + 1) * sizeof(Part));
  pack(request, InUnits(total), stands_for);
  for (const Part& part : parts)
    pack(part.step, part.count, InUnits(part.amount), InUnits(part.waited));
  return std::move(pack.bytes);
}

bool Timing::Unpack(std::string_view bytes) {
  Unpacker unpack(bytes);
  const auto amount = [&] { return static_cast<float>(unpack.Number()) / kUnits; };
  unpack(request);
  total = amount();
  unpack(stands_for);
  parts.clear();
  while (!unpack.is_done() && !unpack.is_damaged()) {
    Part& part = parts.emplace_back();
    unpack(part.step, part.count);
    part.count = std::max(part.count, 1U);
    part.amount = amount();
    part.waited = amount();
  }
  return !unpack.is_damaged();
}

std::uint32_t TimingWeight(std::size_t row, std::size_t rows) {
  const std::size_t stride = rows / kMostTimed + 1;
  if (row + kLatestTimed >= rows) return 1;
  return Mix(row) % stride == 0 ? stride : 0;
}

}  // namespace tracelore
