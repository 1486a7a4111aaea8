#include "traces/usual_times.h"

#include <cmath>

namespace tracelore {
namespace {

constexpr float kLeastAmount = 0.01F;
// Older requests fade, so that a stream follows lasting changes.
constexpr float kRemembered = 5000;

}  // namespace

void UsualTimes::Add(const Timing& fast) {
  if (steps_.size() > TimeSteps::kMaxKept) steps_.clear();
  for (const Timing::Part& part : fast.parts) {
    Mean& mean = steps_[part.step];
    mean.count = std::min(mean.count + 1, kRemembered);
    const float each = std::max(part.amount / static_cast<float>(part.count), kLeastAmount);
    mean.of_logs += (std::log(each) - mean.of_logs) / mean.count;
  }
}

float UsualTimes::Excess(const Timing::Part& part) const {
  const auto known = steps_.find(part.step);
  if (known == steps_.end() || part.amount <= 0) return part.waited;
  const float usual = std::exp(known->second.of_logs) * static_cast<float>(part.count);
  return part.waited * (1 - usual / part.amount);
}

}  // namespace tracelore
