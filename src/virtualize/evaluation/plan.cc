#include "virtualize/evaluation/plan.h"

#include <algorithm>

namespace tracelore {
namespace {

// What all fits of a quick check may learn from together. It tests no more than that.
constexpr std::size_t kCheckSessions = 40;
constexpr std::size_t kCheckExchanges = 2000;
constexpr std::size_t kCheckFolds = 5;

// An even spread of the sessions, of which as many as the fit can spare are tested.
Plan::Fold Sample(std::size_t sessions) {
  const std::size_t sampled = std::min(sessions, 2 * kCheckSessions);
  const std::size_t tested = sampled - kCheckSessions;
  Plan::Fold fold;
  for (std::size_t i = 0; i < sampled; ++i) {
    const bool is_tested = (i + 1) * tested / sampled > i * tested / sampled;
    (is_tested ? fold.tested : fold.learned).push_back(i * sessions / sampled);
  }
  return fold;
}

}  // namespace

Plan CrossValidation(std::size_t sessions, std::size_t folds) {
  Plan plan;
  if (sessions < 2) return plan;
  plan.folds.resize(std::min(folds, sessions));
  for (std::size_t fold = 0; fold < plan.folds.size(); ++fold) {
    for (std::size_t session = 0; session < sessions; ++session) {
      const bool is_tested = session % plan.folds.size() == fold;
      (is_tested ? plan.folds[fold].tested : plan.folds[fold].learned).push_back(session);
    }
  }
  return plan;
}

Plan QuickCheck(const std::vector<Session>& sessions) {
  const bool is_large = sessions.size() * (kCheckFolds - 1) > kCheckSessions * kCheckFolds;
  Plan plan =
      is_large ? Plan{{Sample(sessions.size())}} : CrossValidation(sessions.size(), kCheckFolds);
  if (plan.folds.empty()) return plan;
  const auto exchanges = [&](const std::vector<std::size_t>& chosen) {
    std::size_t count = 0;
    for (const std::size_t session : chosen) {
      count += std::min(sessions[session].exchanges.size(), plan.max_exchanges);
    }
    return count;
  };
  const Plan::Fold& first = plan.folds.front();
  plan.max_exchanges = kCheckExchanges;
  while (std::max(exchanges(first.learned), exchanges(first.tested)) > kCheckExchanges) {
    plan.max_exchanges /= 2;
  }

  std::size_t learned_sessions = 0;
  std::size_t learned_exchanges = 0;
  std::size_t affordable = 0;
  for (const Plan::Fold& fold : plan.folds) {
    learned_sessions += fold.learned.size();
    learned_exchanges += exchanges(fold.learned);
    if (learned_sessions <= kCheckSessions && learned_exchanges <= kCheckExchanges) ++affordable;
  }
  plan.folds.resize(std::max<std::size_t>(affordable, 1));
  return plan;
}

}  // namespace tracelore
