#include "openapi/reconcile.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/url.h"
#include "openapi/visit.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore {
namespace openapi {
namespace {

constexpr std::size_t kLongestBase = 4;  // In segments.
constexpr std::size_t kSessionsForBase = 20;
constexpr std::size_t kMostSeedBytes = 1 << 20;
constexpr std::size_t kLongestRefusal = 1 << 16;

// A recorder may have been mounted below the documented one, or a gateway may add its own.
Tree BasesInUse(const Contract& contract, const std::vector<Session>& sessions) {
  std::map<std::string, int> votes;
  for (std::size_t i = 0; i < std::min(sessions.size(), kSessionsForBase); ++i) {
    for (const Exchange& exchange : sessions[i].exchanges) {
      const std::string path(exchange.request.path());
      std::size_t end = 0;
      for (std::size_t n = 0; n <= kLongestBase && end != std::string::npos;
           ++n, end = path.find('/', end + 1)) {
        const auto routed = contract.RouteBelow(path.substr(0, end), exchange.request);
        if (routed && routed->keys.size() < routed->endpoint->segments.size())
          ++votes[routed->base];
      }
    }
  }
  Tree bases = contract.json()["bases"];
  const auto best = std::ranges::max_element(votes, {}, [](const auto& it) { return it.second; });
  const auto is_as_good = [&](const Tree& it) {
    return votes.contains(it.text()) && votes.at(it.text()) == best->second;
  };
  if (best != votes.end() && std::ranges::none_of(bases.items(), is_as_good))
    bases.items().insert(bases.items().begin(), best->first);
  return bases;
}

struct Use {
  std::size_t count = 0;
  std::set<std::string> tolerated;
  std::map<std::string, const Response*> ends;  // By verdict.
  std::set<std::string> wrong;                  // Verdicts of failure under which it succeeded.
};

class Reconciler {
 public:
  explicit Reconciler(const Contract& contract) : contract_(contract) {}

  void Read(const Session& session) {
    Ledger ledger(contract_);
    for (const Exchange& exchange : session.exchanges) {
      const Request& request = exchange.request;
      const Response& response = exchange.response;
      if (std::optional<Routed> routed = contract_.Route(request)) {
        Use& use = uses_[routed->endpoint];
        if (response.status < 400) NoteTolerance(*routed, request, use);
        Visit visit(contract_, ledger, *std::move(routed), request,
                    Tree::Strings({use.tolerated.begin(), use.tolerated.end()}));
        Note(visit, response, use);
      } else if (response.status < 400 && !IsOneOf(request.method, {"HEAD", "OPTIONS"})) {
        ++disagreements_[{request.method + " " + LikelyTemplate(std::string(request.path())),
                          "is not in the document"}];
      }
    }
  }

  void AddTo(Tree& json) const {
    for (const auto& [endpoint, use] : uses_) {
      Tree ends = Tree::Object();
      for (const auto& [verdict, response] : use.ends) ends.Add(verdict, EndJson(*response));
      json.Find("operations")
          ->items()[endpoint - contract_.endpoints().data()]
          .Add("seen", Tree::Object({{"count", Tree::Int(use.count)},

                                     {"tolerated",
                                      Tree::Strings({use.tolerated.begin(), use.tolerated.end()})},
                                     {"wrong", Tree::Strings({use.wrong.begin(), use.wrong.end()})},
                                     {"ends", ends}}));
    }
    Tree disagreements = Tree::Array();
    for (const auto& [what, count] : disagreements_)
      disagreements.Push(Tree::Object(
          {{"operation", what.first}, {"text", what.second}, {"count", Tree::Int(count)}}));
    json.Add("seeded_kinds", Tree::Strings({seeded_kinds_.begin(), seeded_kinds_.end()}));
    json.Add("seeds", seeds_);
    json.Add("disagreements", std::move(disagreements));
  }

 private:
  static Tree EndJson(const Response& response) {
    const bool keeps_body =
        response.status >= 400 && response.body.size() < kLongestRefusal && IsUtf8(response.body);
    return Tree::Object(
        {{"status", Tree::Int(response.status)},
         {"type", keeps_body
                      ? Tree(std::string(FindHeader(response.headers, "content-type").value_or("")))
                      : Tree()},
         {"body", keeps_body ? Tree(response.body) : Tree()}});
  }

  void NoteTolerance(const Routed& routed, const Request& request, Use& use) {
    for (const Violation& violation : contract_.CheckRequest(routed, request)) {
      use.tolerated.insert(NameOf(violation));
      ++disagreements_[{routed.endpoint->name(), fmt::format("succeeded although its {} {}",
                                                             violation.place, violation.cause)}];
    }
  }

  void Note(Visit& visit, const Response& response, Use& use) {
    const Endpoint& endpoint = visit.endpoint;
    ++use.count;
    if (endpoint.ResponseFor(response.status).absent() && response.status != 304)
      ++disagreements_[{
          endpoint.name(),
          fmt::format("answered {}, which the document does not list", response.status)}];
    std::set<std::string> flaws;
    for (const Violation& it : contract_.CheckResponse(endpoint, response))
      flaws.insert(fmt::format("in its answer {}, {} {}", response.status, it.place, it.cause));
    for (const std::string& flaw : flaws) ++disagreements_[{endpoint.name(), flaw}];

    const bool succeeded = response.status < 400;
    // Without a login, any request fails in the same way.
    if (response.status == 401) return;
    if (succeeded) {
      use.ends.try_emplace(NameOf(Verdict::kFine), &response);
      if (visit.verdict != Verdict::kFine && visit.missing_kind.empty())
        use.wrong.insert(NameOf(visit.verdict));
    } else {
      use.ends.try_emplace(visit.verdict == Verdict::kFine ? "unexplained" : NameOf(visit.verdict),
                           &response);
    }
    if (!visit.Observe(response)) return;
    seeded_kinds_.insert(visit.missing_kind.empty() ? endpoint.kind : visit.missing_kind);
    const bool shows_them = endpoint.method == "GET" && IsJson(response.body);
    seed_bytes_ += seeded_targets_.insert(visit.request.target).second
                       ? visit.request.target.size() + (shows_them ? response.body.size() : 0)
                       : 0;
    if (seed_bytes_ < kMostSeedBytes && seeded_targets_.size() > seeds_.size())
      seeds_.Push(Tree::Object({{"method", endpoint.method},
                                {"url", visit.request.target},
                                {"body", shows_them ? Tree(response.body) : Tree()}}));
  }

  const Contract& contract_;
  std::map<const Endpoint*, Use> uses_;
  std::map<std::pair<std::string, std::string>, std::size_t> disagreements_;
  std::set<std::string> seeded_kinds_;
  std::set<std::string> seeded_targets_;
  Tree seeds_ = Tree::Array();
  std::size_t seed_bytes_ = 0;
};

}  // namespace
}  // namespace openapi

Tree Reconciled(Tree contract, const std::vector<Session>& sessions) {
  if (sessions.empty()) return contract;
  contract.Set("bases", openapi::BasesInUse(openapi::Contract(contract), sessions));
  const openapi::Contract read(contract);
  openapi::Reconciler reconciler(read);
  for (const Session& session : sessions) reconciler.Read(session);
  reconciler.AddTo(contract);
  return contract;
}

}  // namespace tracelore
