#include "virtualize/triggers.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <span>
#include "base/url.h"
#include "traffic/callback_urls.h"
#include "traffic/message/body.h"
#include "traffic/message/message.h"
#include "virtualize/operations/path_templates.h"

namespace tracelore {
namespace {

// How many of the writes before a callback may have caused it.
constexpr std::size_t kMaxSuspects = 50;
// Of one route, whether or not a call followed.
constexpr int kMaxKeptWrites = 50;

using Writes = std::vector<const Exchange*>;

std::multimap<std::string, std::string> ValuesByName(const Tree& tree) {
  std::multimap<std::string, std::string> values;
  ForEachLeaf(tree, "", [&](const std::string& place, const Tree& leaf) {
    values.emplace(LastName(place), leaf.text());
  });
  return values;
}

// The fields of the answer that the callback shows with another value.
std::size_t Conflicts(const Tree& answer, const std::multimap<std::string, std::string>& told) {
  return std::ranges::count_if(ValuesByName(answer), [&](const auto& field) {
    const auto [first, last] = told.equal_range(field.first);
    return first != last && std::find(first, last, field) == last;
  });
}

// A write about the same record, whose answer agrees with the call, that has caused no other yet.
const Exchange* CauseOf(const Exchange& call, std::span<const Exchange* const> earlier,
                        const std::map<const Exchange*, std::vector<Protocols::Webhook>>& known) {
  const Tree body = ParseBody(call.request.headers, call.request.body).tree;
  const std::set<std::string> ids = IdsIn(body);
  const auto told = ValuesByName(body);
  const auto suspects = earlier.last(std::min(earlier.size(), kMaxSuspects)) | std::views::reverse;
  return *std::ranges::min_element(suspects, {}, [&](const Exchange* write) {
    const Tree facts = FactsOf(write->request, write->response);
    return std::tuple(!HoldsAnyOf(facts, ids), Conflicts(facts["answered"], told),
                      known.contains(write));
  });
}

// Nothing if the write did not give the URL of the call.
std::optional<Protocols::Webhook> AsRegistration(const Exchange& write, const Exchange& call) {
  for (const auto& [place, written] : FindCallbackUrls(write.request)) {
    const Url url = SplitUrl(written);
    if (OriginOf(url) != call.origin || !call.request.target.starts_with(url.target)) continue;
    Protocols::Webhook webhook{write, place, call};
    webhook.call.request.target.erase(0, url.target.size());
    webhook.call.origin.clear();
    webhook.call.response = {};
    EraseHeader(webhook.call.request.headers, "host");
    return webhook;
  }
  return std::nullopt;
}

std::string RouteOf(const Exchange& exchange) {
  return exchange.request.method + LikelyTemplate(exchange.request.path());
}

}  // namespace

std::set<std::string> IdsIn(const Tree& tree) {
  std::set<std::string> ids;
  ForEachLeaf(tree, "", [&](const std::string& place, const Tree& leaf) {
    if (!leaf.text().empty() && leaf.kind() != Tree::Kind::kNull &&
        HasWord(LastName(place), {"id", "uuid", "sid", "key"}))
      ids.insert(leaf.text());
  });
  return ids;
}

bool HoldsAnyOf(const Tree& tree, const std::set<std::string>& values) {
  return values.contains(tree.text()) || std::ranges::any_of(tree.items(), [&](const Tree& item) {
           return HoldsAnyOf(item, values);
         });
}

std::vector<Protocols::Trigger> FindTriggers(const std::vector<Session>& sessions) {
  Writes writes;
  Writes calls;
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges) {
      if (exchange.is_callback) {
        calls.push_back(&exchange);
      } else if (!IsSafeMethod(exchange.request.method) && exchange.response.status < 400) {
        writes.push_back(&exchange);
      }
    }
  }
  if (calls.empty()) return {};
  for (Writes* list : {&writes, &calls}) std::ranges::stable_sort(*list, {}, &Exchange::time);
  std::map<const Exchange*, std::vector<Protocols::Webhook>> caused;
  std::map<std::string, Time> watched;  // From when on a route's writes could cause a call.
  for (const Exchange* call : calls) {
    const std::span earlier(writes.begin(),
                            std::ranges::upper_bound(writes, call->time, {}, &Exchange::time));
    if (earlier.empty()) continue;
    const Exchange* const cause = CauseOf(*call, earlier, caused);
    std::optional<Protocols::Webhook> webhook;
    for (auto write = std::find(earlier.rbegin(), earlier.rend(), cause);
         !webhook && write != earlier.rend(); ++write)
      webhook = AsRegistration(**write, *call);
    if (!webhook) continue;
    // A request that brings its own URL is called back, or else it brings none.
    watched.emplace(RouteOf(*cause), webhook->registration.time == cause->time
                                         ? Time::max()
                                         : webhook->registration.time);
    caused[cause].push_back(*std::move(webhook));
  }
  std::vector<Protocols::Trigger> triggers;
  std::map<std::pair<std::string, bool>, int> kept;
  for (const Exchange* write : writes) {
    const auto route = watched.find(RouteOf(*write));
    if (route == watched.end()) continue;
    // The recording may have ended before the call came.
    const bool was_passed_over = write->time > route->second && write->time < calls.back()->time;
    if ((caused.contains(write) || was_passed_over) &&
        ++kept[{route->first, caused.contains(write)}] <= kMaxKeptWrites)
      triggers.push_back({*write, caused[write]});
  }
  return triggers;
}

}  // namespace tracelore
