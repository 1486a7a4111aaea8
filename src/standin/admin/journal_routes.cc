// WireMock's routes for the request journal, verification and near misses.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/url.h"
#include "standin/admin/admin.h"
#include "standin/stubs/matcher.h"
#include "traffic/addresses.h"
#include "traffic/formats/entry.h"
#include "traffic/redaction/redaction.h"

namespace tracelore {
namespace {

using Event = Journal::Event;
using Events = std::vector<Event>;

constexpr std::size_t kNearMisses = 3;

std::string EventId(const Event& event) { return IdOf(fmt::format("request {}", event.number)); }
bool WasMatched(const Event& event) { return event.verdict->basis != Basis::kUnknown; }

std::map<std::string, std::vector<std::string>> ValuesByName(const std::vector<Field>& fields) {
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& [name, value] : fields) values[name].push_back(value);
  return values;
}

Tree FieldsJson(const std::vector<Field>& fields) {
  Tree json = Tree::Object();
  for (const auto& [name, values] : ValuesByName(fields))
    json.Add(name, values.size() == 1 ? Tree(values[0]) : Tree::Strings(values));
  return json;
}

Tree RequestJson(const Event& event, const Request& request) {
  Tree query = Tree::Object();
  for (const auto& [name, values] : ValuesByName(ParseForm(request.query())))
    query.Add(name, Tree::Object({{"key", name}, {"values", Tree::Strings(values)}}));
  const auto time = std::chrono::floor<std::chrono::milliseconds>(event.time);
  return Tree::Object({{"url", request.target},
                       {"absoluteUrl", event.base + request.target},
                       {"method", request.method},
                       {"clientIp", event.client},
                       {"headers", FieldsJson(request.headers)},
                       {"cookies", FieldsJson(CookiesOf(request.headers))},
                       {"queryParams", query},
                       {"body", request.body},
                       {"bodyAsBase64", EncodeBase64(request.body)},
                       {"loggedDate", Tree::Int(time.time_since_epoch().count())},
                       {"loggedDateString", FormatTimestamp(time)}});
}

// Lists and near misses end up in the logs of test runs, so they show no secrets.
Tree Logged(const Event& event) { return RequestJson(event, WithoutSecrets(event.request)); }
// A test that searches for a request goes on to check what it carried.
Tree AsSent(const Event& event) { return RequestJson(event, event.request); }

Tree EventJson(const Event& event) {
  const Verdict& verdict = *event.verdict;
  const Response response = WithoutSecrets(verdict.response, event.request);
  const Tree status = Tree::Int(response.status);
  return Tree::Object(
      {{"id", EventId(event)},
       {"request", Logged(event)},
       {"responseDefinition",
        verdict.stub ? verdict.stub->json["response"]
                     : Tree::Object({{"status", status},
                                     {"fromConfiguredStub", Tree::Bool(WasMatched(event))}})},
       {"response", Tree::Object({{"status", status},
                                  {"headers", FieldsJson(response.headers)},
                                  {"body", response.body},
                                  {"bodyAsBase64", EncodeBase64(response.body)}})},
       {"wasMatched", Tree::Bool(WasMatched(event))},
       {"stubMapping", verdict.stub ? verdict.stub->json : Tree()}});
}

// A count from a journal that has overflowed may be too low, and the header says so.
Response FromJournal(const AdminCall& call, Tree body) {
  if (body["nearMisses"].absent())
    body.Add("requestJournalDisabled", Tree::Bool(call.journal.is_off()));
  Response response = JsonResponse(body);
  if (const std::size_t dropped = call.journal.Dropped(call.OnlySession()))
    response.headers.push_back({"X-Tracelore-Dropped", std::to_string(dropped)});
  return response;
}

template <typename Range>
Tree ListOf(const Range& events, Tree (*json)(const Event&)) {
  Tree list = Tree::Array();
  for (const Event& event : events) list.Push(json(event));
  return list;
}

StatusOr<Response> ListEvents(const AdminCall& call) {
  Events events = call.journal.Events(call.OnlySession());
  const std::size_t total = events.size();
  const std::optional<Time> since = ParseTimestamp(call.Parameter("since"));
  const bool only_unmatched = call.Parameter("unmatched") == "true";
  const std::string stub = call.Parameter("matchingStub");
  std::erase_if(events, [&](const Event& event) {
    return event.time < since || (only_unmatched && WasMatched(event)) ||
           (!stub.empty() && (!event.verdict->stub || event.verdict->stub->id != stub));
  });
  std::ranges::reverse(events);
  events.resize(
      std::min<std::size_t>(events.size(), ParseInteger(call.Parameter("limit")).value_or(-1)));
  return FromJournal(call, Tree::Object({{"requests", ListOf(events, EventJson)},
                                         {"meta", Tree::Object({{"total", Tree::Int(total)}})}}));
}

StatusOr<Response> OneEvent(const AdminCall& call) {
  const Events events = call.journal.Events(call.OnlySession());
  const auto event = std::ranges::find(events, call.argument, EventId);
  if (event == events.end()) return absl::NotFoundError("the journal has no request with this id");
  if (call.request.method == "DELETE") call.journal.Remove({*event});
  return JsonResponse(EventJson(*event));
}

StatusOr<Response> ClearEvents(const AdminCall& call) {
  call.journal.Clear(call.OnlySession());
  return JsonResponse();
}

StatusOr<Events> Matching(const AdminCall& call) {
  ASSIGN_OR_RETURN(const RequestPattern pattern, RequestPattern::Read(call.body, ""));
  Events events = call.journal.Events(call.OnlySession());
  std::erase_if(events, [&](const Event& event) {
    return !pattern.Matches({event.request, event.base});
  });
  return events;
}

StatusOr<Response> CountEvents(const AdminCall& call) {
  ASSIGN_OR_RETURN(const Events events, Matching(call));
  return FromJournal(
      call, Tree::Object({{"count", Tree::Int(call.journal.is_off() ? -1 : std::ssize(events))}}));
}

StatusOr<Response> FindEvents(const AdminCall& call) {
  ASSIGN_OR_RETURN(const Events events, Matching(call));
  return FromJournal(call, Tree::Object({{"requests", ListOf(events, AsSent)}}));
}

Response Remove(const AdminCall& call, const Events& events) {
  call.journal.Remove(events);
  return JsonResponse(Tree::Object({{"serveEvents", ListOf(events, EventJson)}}));
}

StatusOr<Response> RemoveEvents(const AdminCall& call) {
  ASSIGN_OR_RETURN(const Events events, Matching(call));
  return Remove(call, events);
}

StatusOr<Response> RemoveByMetadata(const AdminCall& call) {
  ASSIGN_OR_RETURN(const Matcher matches, ReadMatcher(call.body, ""));
  Events events = call.journal.Events(call.OnlySession());
  std::erase_if(events, [&](const Event& event) {
    return !event.verdict->stub || !HasMetadata(*event.verdict->stub, matches);
  });
  return Remove(call, events);
}

Events Unmatched(const AdminCall& call) {
  Events events = call.journal.Events(call.OnlySession());
  std::erase_if(events, WasMatched);
  return events;
}

StatusOr<Response> ListUnmatched(const AdminCall& call) {
  return FromJournal(call, Tree::Object({{"requests", ListOf(Unmatched(call), Logged)}}));
}

struct Miss {
  double distance = 0;
  const Event* event = nullptr;
  const Tree* other = nullptr;  // The stub or the pattern.
};

void AddNearest(std::vector<Miss> misses, const std::string& other_name, Tree& list) {
  std::ranges::stable_sort(misses, {}, &Miss::distance);
  misses.resize(std::min(misses.size(), kNearMisses));
  for (const Miss& miss : misses) {
    list.Push(
        Tree::Object({{"request", Logged(*miss.event)},
                      {other_name, *miss.other},
                      {"matchResult", Tree::Object({{"distance", Tree::Number(miss.distance)}})}}));
  }
}

StatusOr<Response> NearPattern(const AdminCall& call) {
  ASSIGN_OR_RETURN(const RequestPattern pattern, RequestPattern::Read(call.body, ""));
  const Events events = call.journal.Events(call.OnlySession());
  std::vector<Miss> misses;
  for (const Event& event : events)
    misses.push_back({pattern.Distance({event.request, event.base}), &event, &call.body});
  Tree list = Tree::Array();
  AddNearest(std::move(misses), "requestPattern", list);
  return FromJournal(call, Tree::Object({{"nearMisses", list}}));
}

StatusOr<Response> NearStubs(const AdminCall& call, const Events& events) {
  ASSIGN_OR_RETURN(const Stubs stubs, call.VisibleStubs());
  Tree list = Tree::Array();
  for (const Event& event : events) {
    std::vector<Miss> misses;
    for (const auto& stub : stubs)
      misses.push_back({stub->pattern.Distance({event.request, event.base}), &event, &stub->json});
    AddNearest(std::move(misses), "stubMapping", list);
  }
  return FromJournal(call, Tree::Object({{"nearMisses", list}}));
}

StatusOr<Response> NearRequest(const AdminCall& call) {
  const Tree& json = call.body;
  return NearStubs(call, {{.request = {json["method"].text(), json["url"].text(),
                                       HeadersOf(json["headers"]), json["body"].text()},
                           .base = call.base}});
}

}  // namespace

std::vector<AdminRoute> JournalRoutes() {
  return {{"GET", "/requests", ListEvents},
          {"DELETE", "/requests", ClearEvents},
          {"POST", "/requests/reset", ClearEvents},
          {"POST", "/requests/count", CountEvents},
          {"POST", "/requests/find", FindEvents},
          {"POST", "/requests/remove", RemoveEvents},
          {"POST", "/requests/remove-by-metadata", RemoveByMetadata},
          {"GET", "/requests/unmatched", ListUnmatched},
          {"GET", "/requests/unmatched/near-misses",
           [](const AdminCall& call) { return NearStubs(call, Unmatched(call)); }},
          {"GET", "/requests/*", OneEvent},
          {"DELETE", "/requests/*", OneEvent},
          {"POST", "/near-misses/request-pattern", NearPattern},
          {"POST", "/near-misses/request", NearRequest}};
}

}  // namespace tracelore
