#include "evaluation/plan.h"

#include <algorithm>
#include <map>
#include <set>

namespace tracelore {
namespace {

// What all fits of a quick check may learn from together. It tests no more than that.
constexpr std::size_t kCheckSessions = 40;
constexpr std::size_t kCheckExchanges = 2000;
constexpr std::size_t kCheckFolds = 5;
// What all fits of an audit may learn from together, at least and at most.
constexpr std::size_t kLeastAuditExchanges = 1000;
constexpr std::size_t kMostAuditExchanges = 5000;

// A tested operation is learned from so many sessions, if there are that many.
constexpr std::size_t kSessionsOfOperation = 4;

struct Summary : SessionSummary {
  std::size_t session = 0;
};

// In an order that looks random, and follows from their content.
std::vector<Summary> Shuffled(const std::vector<SessionSummary>& sessions) {
  std::vector<Summary> all;
  for (const SessionSummary& session : sessions) all.push_back({session, all.size()});
  std::ranges::stable_sort(all, {}, &Summary::content);
  return all;
}

Plan::Fold SampledFold(const std::vector<Summary>& all) {
  std::map<std::string, std::vector<std::size_t>> having;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const std::string& operation : all[i].operations) having[operation].push_back(i);
  }
  std::set<std::size_t> learned;
  std::set<std::size_t> tested;
  const std::size_t most_tested = std::min(kCheckSessions, all.size() - kCheckSessions);
  for (std::size_t i = 0; i < all.size() && tested.size() < most_tested; ++i) {
    if (learned.contains(i)) continue;
    std::set<std::size_t> needed = learned;
    for (const std::string& operation : all[i].operations) {
      const std::vector<std::size_t>& others = having[operation];
      std::size_t support = std::ranges::count_if(
          needed, [&](std::size_t n) { return all[n].operations.contains(operation); });
      // From the end, so that the next to be tested stay free.
      for (auto other = others.rbegin(); other != others.rend() && support < kSessionsOfOperation;
           ++other)
        support += *other != i && !tested.contains(*other) && needed.insert(*other).second ? 1 : 0;
    }
    if (needed.size() > kCheckSessions && !tested.empty()) continue;
    while (needed.size() > kCheckSessions) needed.erase(needed.begin());
    learned = std::move(needed);
    tested.insert(i);
  }
  for (std::size_t i = all.size(); i-- > 0 && learned.size() < kCheckSessions;) {
    if (!tested.contains(i)) learned.insert(i);
  }
  Plan::Fold fold;
  for (const std::size_t i : learned) fold.learned.push_back(all[i].session);
  for (const std::size_t i : tested) fold.tested.push_back(all[i].session);
  std::ranges::sort(fold.learned);
  std::ranges::sort(fold.tested);
  return fold;
}

}  // namespace

std::vector<Session> Plan::LearnedSessions(const Fold& fold, const RoutedTraffic& traffic) const {
  std::vector<Session> learned;
  for (const std::size_t index : fold.learned) {
    const Session& session = traffic.sessions()[index];
    const std::span<const Exchange> exchanges = ExchangesOf(session);
    learned.push_back({session.name, {exchanges.begin(), exchanges.end()}});
  }
  return learned;
}

std::vector<SessionSummary> Summarise(const RoutedTraffic& traffic) {
  std::vector<SessionSummary> all;
  for (const Session& session : traffic.sessions()) {
    SessionSummary own{ContentHash(session), session.exchanges.size()};
    for (std::size_t step = 0; step < own.exchanges; ++step)
      own.operations.insert(traffic.operations()[traffic.OperationOf(all.size(), step)]);
    all.push_back(std::move(own));
  }
  return all;
}

Plan CrossValidation(const std::vector<SessionSummary>& sessions, std::size_t folds) {
  Plan plan;
  std::vector<Summary> all = Shuffled(sessions);
  if (all.size() < 2) return plan;
  std::ranges::stable_sort(all, {}, &Summary::operations);
  plan.folds.resize(std::min(folds, all.size()));
  std::vector<std::size_t> fold_of(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) fold_of[all[i].session] = i % plan.folds.size();
  for (std::size_t fold = 0; fold < plan.folds.size(); ++fold) {
    for (std::size_t session = 0; session < all.size(); ++session)
      (fold_of[session] == fold ? plan.folds[fold].tested : plan.folds[fold].learned)
          .push_back(session);
  }
  return plan;
}

Plan QuickCheck(const std::vector<SessionSummary>& sessions) {
  const bool is_large = sessions.size() * (kCheckFolds - 1) > kCheckSessions * kCheckFolds;
  Plan plan =
      is_large ? Plan{{SampledFold(Shuffled(sessions))}} : CrossValidation(sessions, kCheckFolds);
  if (plan.folds.empty()) return plan;

  const auto exchanges = [&](const std::vector<std::size_t>& chosen) {
    std::size_t count = 0;
    for (const std::size_t session : chosen) {
      count += std::min(sessions[session].exchanges, plan.max_exchanges);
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

Plan Audit(const std::vector<SessionSummary>& sessions) {
  std::size_t exchanges = 0;
  for (const SessionSummary& session : sessions) exchanges += session.exchanges;
  if (exchanges > kMostAuditExchanges) return QuickCheck(sessions);
  Plan plan = CrossValidation(sessions, kCheckFolds);
  const std::size_t affordable =
      kLeastAuditExchanges * kCheckFolds / std::max<std::size_t>(exchanges * (kCheckFolds - 1), 1);
  plan.folds.resize(std::min(plan.folds.size(), std::max<std::size_t>(affordable, 1)));
  return plan;
}

}  // namespace tracelore
