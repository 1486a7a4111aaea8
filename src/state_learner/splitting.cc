#include "state_learner/splitting.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <absl/container/flat_hash_set.h>
#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/url.h"
#include "state/examples/looks.h"
#include "state/examples/messages.h"
#include "traffic/abridged.h"
#include "traffic/message/message.h"

namespace tracelore {
namespace {

using state::examples::IsTelling;
using state::examples::LooksMadeUp;
using state::examples::NameRole;
using state::examples::NameRoleOf;

// What is used for longer than this, and for half of the session, belongs to the whole suite.
constexpr std::size_t kLeastFixtureSpan = 20;
constexpr std::size_t kMostSplitSessions = 3;
constexpr std::size_t kLeastTestsOfSession = 3;

class NeedFinder {
 public:
  // The earlier exchanges that brought what this one names.
  std::set<std::size_t> Next(const Exchange& exchange) {
    const Request& request = exchange.request;
    const Tree asked = RequestTree(request, {});
    const std::vector<std::string> path = PathSegments(request.path());
    const bool is_write = !IsSafeMethod(request.method) && exchange.response.status < 400;
    needs_.clear();
    for (const std::string& segment : path) Use(segment);
    if (!is_write || request.method == "DELETE") Use(std::string(request.path()));
    ForEachLeaf(asked, "", [&](const std::string& place, const Tree& leaf) {
      const std::string name = LastName(place);
      const auto known = brought_.find(leaf.text());
      if (place.starts_with("headers.")) {
        for (const std::string_view part : state::examples::PartsOf(leaf.text()))
          UseIfIssued(std::string(part));
        return UseIfIssued(leaf.text());
      }
      // Tests reuse fixed names, so sending one again need not mean the same record.
      const bool refers = known != brought_.end() && (known->second.is_issued || !is_write ||
                                                      NameRoleOf(name) == NameRole::kReference ||
                                                      known->second.step + 1 == step_);
      if (refers && (IsTelling(leaf.text()) || NameRoleOf(name) == NameRole::kReference)) {
        Use(leaf.text());
      } else if (is_write && IsTelling(leaf.text())) {
        brought_[leaf.text()] = {step_, false};
      }
    });
    NoteAnswer(exchange, is_write);
    if (is_write && request.method != "DELETE") {
      if (request.method == "PUT" && !brought_.contains(path.back()))
        brought_[path.back()] = {step_, false};
      brought_[std::string(request.path())] = {step_, false};
    }
    needs_.erase(step_++);
    return needs_;
  }

 private:
  struct Origin {
    std::size_t step;
    bool is_issued;  // By the service.
  };

  void Use(const std::string& value) {
    if (const auto origin = brought_.find(value); origin != brought_.end())
      needs_.insert(origin->second.step);
  }

  void UseIfIssued(const std::string& value) {
    if (brought_.contains(value) && brought_.at(value).is_issued && IsTelling(value)) Use(value);
  }

  void NoteAnswer(const Exchange& exchange, bool is_write) {
    ForEachLeaf(
        ResponseTree(exchange.response, {}), "", [&](const std::string& place, const Tree& leaf) {
          const std::string& text = leaf.text();
          const bool is_number =
              IsDigits(text) && std::ranges::count(place, '.') <= 2 &&
              (NameRoleOf(LastName(place)) == NameRole::kId || LastName(place) == "number");
          if (!is_write) {
            seen_.insert(text);
          } else if (is_number) {
            if (exchange.request.method == "POST") brought_[text] = {step_, true};
          } else if ((LooksMadeUp(text) || Contains(text, "://")) && !seen_.contains(text)) {
            brought_.try_emplace(text, Origin{step_, true});
          }
        });
  }

  std::size_t step_ = 0;
  absl::flat_hash_map<std::string, Origin> brought_;
  absl::flat_hash_set<std::string> seen_;  // In reads, so no later write made them.
  std::set<std::size_t> needs_;
};

std::vector<std::set<std::size_t>> FindNeeds(const Session& session) {
  NeedFinder finder;
  std::vector<std::set<std::size_t>> needs;
  for (const Exchange& exchange : session.exchanges) needs.push_back(finder.Next(exchange));
  return needs;
}

}  // namespace

std::vector<Session> SplitIntoTests(const Session& session) {
  const std::size_t count = session.exchanges.size();
  const std::vector<std::set<std::size_t>> needs = FindNeeds(session);
  std::vector<std::size_t> last_use(count);
  for (std::size_t step = 0; step < count; ++step) {
    for (const std::size_t needed : needs[step]) last_use[needed] = step;
  }
  const auto is_fixture = [&](std::size_t step) {
    return last_use[step] > step + std::max(kLeastFixtureSpan, count / 2);
  };

  std::vector<Session> tests;
  for (std::size_t start = 0; start < count;) {
    std::set<std::size_t> steps;
    for (std::size_t end = start; start <= end; ++start) {
      if (is_fixture(start)) continue;
      steps.insert(start);
      end = std::max(end, last_use[start]);
    }
    for (auto step = steps.rbegin(); step != steps.rend(); ++step)
      steps.insert(needs[*step].begin(), needs[*step].end());
    if (steps.empty()) continue;
    Session& test =
        tests.emplace_back(Session{fmt::format("{}/{}", session.name, tests.size() + 1)});
    for (const std::size_t step : steps) test.exchanges.push_back(session.exchanges[step]);
  }
  return tests;
}

std::vector<Session> AsTests(std::vector<Session> sessions) {
  if (sessions.size() > kMostSplitSessions) return sessions;
  std::vector<Session> tests;
  for (const Session& session : sessions)
    std::ranges::move(SplitIntoTests(session), std::back_inserter(tests));
  return tests.size() >= kLeastTestsOfSession * sessions.size() ? tests : sessions;
}

RoutedTraffic AsRoutedTests(const std::vector<Session>& sessions,
                            const std::vector<std::string>& routes) {
  std::vector<Session> tests = AsTests(Abridged(sessions));
  const bool is_split = tests.size() != sessions.size();
  return RoutedTraffic(std::move(tests),
                       is_split ? RoutedTraffic(sessions, routes).operations() : routes);
}

}  // namespace tracelore
