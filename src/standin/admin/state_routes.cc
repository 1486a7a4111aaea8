// The routes for sessions, snapshots, seeding, the clock and the settings.
#include <fmt/core.h>

#include "base/json.h"
#include "standin/admin/admin.h"
#include "standin/stubs/matcher.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/wiremock.h"

namespace tracelore {
namespace {

// Keeps the clock well inside what a Time can hold.
constexpr std::chrono::sys_days kLatestTime = std::chrono::year(2200) / 1 / 1;

StatusOr<Response> ShowHealth(const AdminCall& call) {
  return JsonResponse(Tree::Object({{"status", "healthy"},
                                    {"message", "tracelore is ok"},
                                    {"timestamp", FormatTimestamp(call.options.clock())}}));
}

StatusOr<Response> Reset(const AdminCall& call) {
  call.OnlySession() ? call.sessions.Close(call.session_name) : call.sessions.CloseAll();
  call.journal.Clear(call.OnlySession());
  return Response();
}

StatusOr<Response> ListSessions(const AdminCall& call) {
  Tree names = Tree::Array();
  for (const auto& [name, session] : call.sessions.All()) {
    if (!name.empty()) names.Push(name);
  }
  return JsonResponse(Tree::Object({{"sessions", names}}));
}

StatusOr<Response> ReplaceWithState(const AdminCall& call, State state) {
  RETURN_IF_ERROR(call.InSession([&](LiveSession& session, const Scope& /*shared*/) {
    session.state = std::move(state);
    return OkStatus();
  }));
  return JsonResponse();
}

StatusOr<Response> ListRecordings(const AdminCall& call) {
  return JsonResponse(Tree::Object({{"recordings", Tree::Strings(call.sessions.recordings())}}));
}

StatusOr<Response> SelectRecording(const AdminCall& call) {
  RETURN_IF_ERROR(call.sessions.CheckRecording(call.argument));
  return ReplaceWithState(call, call.sessions.Fresh(call.argument));
}

StatusOr<Response> TakeSnapshot(const AdminCall& call) {
  State copy;
  RETURN_IF_ERROR(call.InSession([&](LiveSession& session, const Scope& /*shared*/) {
    session.state.model->Settle();
    copy = session.state.Clone();
    return OkStatus();
  }));
  if (call.sessions.SaveSnapshot(call.argument, std::move(copy))) return JsonResponse();
  return absl::ResourceExhaustedError("there are too many snapshots; delete some");
}

StatusOr<Response> UseSnapshot(const AdminCall& call) {
  const std::shared_ptr<const State> snapshot = call.sessions.FindSnapshot(call.argument);
  if (!snapshot)
    return absl::NotFoundError(fmt::format("there is no snapshot '{}'", call.argument));
  if (call.request.method != "DELETE") return ReplaceWithState(call, snapshot->Clone());
  call.sessions.DropSnapshot(call.argument);
  return JsonResponse();
}

StatusOr<Response> ListSnapshots(const AdminCall& call) {
  return JsonResponse(Tree::Object({{"snapshots", Tree::Strings(call.sessions.SnapshotNames())}}));
}

// All requests take effect, or none does.
StatusOr<Response> Seed(const AdminCall& call) {
  const Tree& requests = call.body.is_array() ? call.body : call.body["requests"];
  if (!requests.is_array()) return BadStub("/requests", "this must be a list of requests");
  Tree responses = Tree::Array();
  RETURN_IF_ERROR(call.InSession([&](LiveSession& session, const Scope& shared) -> Status {
    std::unique_ptr<ModelSession> draft = session.state.model->Clone();
    for (const Tree& json : requests.items()) {
      const std::string pointer = fmt::format("/requests/{}", responses.size());
      ASSIGN_OR_RETURN(const Request request, ReadRequest(json, pointer));
      const Answer answer = draft->Respond(
          {request, session.TimeIn(shared).At(call.options.clock()), false, call.base});
      const Response& response = answer.response;
      if (response.status >= 400 || (call.options.is_strict && answer.basis == Basis::kGuessed)) {
        return BadStub(
            pointer,
            fmt::format("nothing was seeded, since the answer to this request is {}: {} {}",
                        ToString(answer.basis), response.status,
                        Abbreviated(Trim(response.body), 300)));
      }
      responses.Push(Tree::Object({{"status", Tree::Int(response.status)},
                                   {"basis", std::string(ToString(answer.basis))},
                                   {"body", ParseJson(response.body).value_or(response.body)}}));
    }
    session.state.model = std::move(draft);
    call.sessions.CountWrites(session.state, requests.size());
    return OkStatus();
  }));
  return JsonResponse(Tree::Object({{"responses", responses}}));
}

StatusOr<VirtualClock> Adjusted(const VirtualClock& clock, const Tree& json, Time real) {
  RETURN_IF_ERROR(RefuseOthers(json, "", {"set", "advance", "running"}));
  const bool is_set = IsGiven(json["set"]);
  const std::optional<Time> start = is_set ? ParseTimestamp(json["set"].text()) : clock.At(real);
  if (!start || *start > kLatestTime || *start < Time())
    return BadStub("/set", "this must be a time from 1970 to 2199, such as 2030-01-31T12:00:00Z");
  const std::optional<Duration> step =
      IsGiven(json["advance"]) ? ParseDuration(json["advance"].text(), "s") : Duration();
  if (!step || *step < Duration() || *step > kLatestTime - *start)
    return BadStub("/advance", "this must be a duration, such as 90s or 2h, that ends before 2200");
  const bool runs =
      IsGiven(json["running"]) ? json["running"].text() == "true" : !is_set && !clock.stopped_at;
  return runs ? VirtualClock{*start + *step - real} : VirtualClock{{}, *start + *step};
}

StatusOr<Response> SetClock(const AdminCall& call) {
  const Time real = call.options.clock();
  VirtualClock clock;
  RETURN_IF_ERROR(call.ChangeScope([&](Scope& scope, const Scope& shared) -> Status {
    ASSIGN_OR_RETURN(clock, Adjusted(scope.time.value_or(*shared.time), call.body, real));
    if (call.body.size() > 0) scope.time = clock;
    return OkStatus();
  }));
  return JsonResponse(Tree::Object(
      {{"now", FormatTimestamp(clock.At(real))}, {"running", Tree::Bool(!clock.stopped_at)}}));
}

StatusOr<Response> SetSettings(const AdminCall& call) {
  Tree settings;
  const auto change_own = [&](LiveSession& session, const Scope& /*shared*/) -> Status {
    RETURN_IF_ERROR(session.ChangeSettings(call.body));
    settings = session.ConditionsIn(call.sessions.shared()).json;
    return OkStatus();
  };
  const auto change_shared = [&](Scope& shared) -> Status {
    ASSIGN_OR_RETURN(shared.conditions, Changed(*shared.conditions, call.body));
    settings = shared.conditions->json;
    return OkStatus();
  };
  RETURN_IF_ERROR(call.OnlySession() ? call.InSession(change_own)
                                     : call.sessions.ChangeShared(change_shared));
  return JsonResponse(Tree::Object({{"settings", settings}}));
}

// Lists or drops the settings in which sessions depart from the shared ones.
StatusOr<Response> OwnSettings(const AdminCall& call) {
  Tree list = Tree::Array();
  for (const auto& [name, session] : call.sessions.All()) {
    if (call.OnlySession() && name != call.session_name) continue;
    const std::lock_guard lock(session->turn);
    if (call.request.method == "DELETE") session->DropSettings();
    if (session->own_settings().size() > 0)
      list.Push(Tree::Object({{"name", name}, {"settings", session->own_settings()}}));
  }
  return JsonResponse(Tree::Object({{"sessions", list}}));
}

}  // namespace

StatusOr<Request> ReadRequest(const Tree& json, const std::string& pointer) {
  RETURN_IF_ERROR(
      RefuseOthers(json, pointer, {"method", "url", "headers", "body", "jsonBody", "base64Body"}));
  if (!json["url"].text().starts_with('/')) return BadStub(pointer + "/url", "this must be a path");
  const bool has_json = json["body"].is_container() || !json["jsonBody"].absent();
  Request request{
      IsGiven(json["method"]) ? json["method"].text() : "POST", json["url"].text(),
      HeadersOf(json["headers"]),
      json["body"].is_container() ? ToJson(json["body"]) : MappedBody(json).value_or("")};
  if (has_json && !FindHeader(request.headers, "content-type"))
    request.headers.push_back({"Content-Type", "application/json"});
  return request;
}

std::vector<AdminRoute> StateRoutes() {
  return {{"GET", "/health", ShowHealth},
          {"POST", "/reset", Reset},
          {"GET", "/sessions", ListSessions},
          {"GET", "/recordings", ListRecordings},
          {"POST", "/recordings/*/select", SelectRecording},
          {"GET", "/snapshots", ListSnapshots},
          {"PUT", "/snapshots/*", TakeSnapshot},
          {"POST", "/snapshots/*", TakeSnapshot},
          {"DELETE", "/snapshots/*", UseSnapshot},
          {"POST", "/snapshots/*/restore", UseSnapshot},
          {"POST", "/seed", Seed},
          {"GET", "/clock", SetClock},
          {"POST", "/clock", SetClock},
          {"GET", "/settings/own", OwnSettings},
          {"DELETE", "/settings/own", OwnSettings},
          {"GET", "/settings", SetSettings},
          {"POST", "/settings", SetSettings},
          {"PUT", "/settings", SetSettings}};
}

}  // namespace tracelore
