#include "standin/admin/admin.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/url.h"
#include "pages/page.h"

namespace tracelore {
namespace {

// WireMock's code for JSON that it cannot take.
constexpr int kInvalidCode = 10;

std::string TooMany(const StandInOptions& options) {
  return fmt::format("{} sessions are open; POST /__admin/reset to close them",
                     options.max_sessions);
}

// In the shape that WireMock's clients parse.
Response Errors(int status, const std::string& title, const std::string& pointer = "") {
  const Tree error = Tree::Object({{"code", Tree::Int(kInvalidCode)},
                                   {"source", Tree::Object({{"pointer", pointer}})},
                                   {"title", title},
                                   {"detail", pointer.empty() ? title : pointer + ": " + title}});
  return JsonResponse(Tree::Object({{"errors", Tree::Array({error})}}), status);
}

Response Explain(const Status& failure) {
  const std::string message(failure.message());
  if (absl::IsFailedPrecondition(failure)) return Errors(409, message);
  if (!absl::IsInvalidArgument(failure))
    return Errors(absl::IsNotFound(failure) ? 404 : 429, message);
  const std::size_t end = message.find(": ");
  return Errors(422, message.substr(end + 2), message.substr(0, end));
}

bool Fits(const AdminRoute& route, const std::vector<std::string>& segments,
          std::string& argument) {
  return std::ranges::equal(Split(route.path, "/"), segments,
                            [&](const std::string& own, const std::string& given) {
                              if (own == "*") argument = given;
                              return own == "*" || own == given;
                            });
}

const std::vector<AdminRoute>& Routes() {
  static const std::vector<AdminRoute> routes = [] {
    std::vector<AdminRoute> all;
    for (const auto& part : {StubRoutes(), JournalRoutes(), StateRoutes(), InsightRoutes(),
                             TestRoutes(), RepairRoutes()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }();
  return routes;
}

}  // namespace

std::optional<std::string_view> AdminCall::OnlySession() const {
  return session_name.empty() ? std::nullopt : std::optional<std::string_view>(session_name);
}

Status AdminCall::InSession(const std::function<Status(LiveSession&, const Scope&)>& act) const {
  const auto [session, shared] = sessions.Open(session_name, options.clock());
  if (!session) return absl::ResourceExhaustedError(TooMany(options));
  const std::lock_guard lock(session->turn);
  session->cache.Clear();
  return act(*session, *shared);
}

Status AdminCall::ChangeScope(const std::function<Status(Scope&, const Scope&)>& change) const {
  if (session_name.empty())
    return sessions.ChangeShared([&](Scope& shared) { return change(shared, shared); });
  return InSession(
      [&](LiveSession& session, const Scope& shared) { return change(session.own, shared); });
}

StatusOr<Stubs> AdminCall::VisibleStubs() const {
  Stubs stubs;
  RETURN_IF_ERROR(InSession([&](const LiveSession& session, const Scope& shared) {
    stubs = session.own.stubs;
    stubs.insert(stubs.end(), shared.stubs.begin(), shared.stubs.end());
    return OkStatus();
  }));
  return stubs;
}

std::string AdminCall::Parameter(std::string_view name) const {
  return std::string(FindHeader(ParseForm(request.query()), name).value_or(""));
}

Response JsonResponse(const Tree& body, int status) {
  return {status, {{"Content-Type", "application/json"}}, ToJson(body) + "\n"};
}

Response TooManySessions(const StandInOptions& options) { return Refusal(429, TooMany(options)); }

Response Administer(AdminCall call) {
  const Request& request = call.request;
  if (std::optional<Response> refusal = call.options.access.Refuse(request))
    return *std::move(refusal);
  std::vector<std::string> segments = PathSegments(request.path());
  segments.front().clear();
  if (segments.size() > 1 && segments.back().empty()) segments.pop_back();
  if (segments.size() == 1 && WantsPage(request))
    return PageResponse(Page::kStandIn, Tree::Object());
  std::vector<std::string> methods;
  for (const AdminRoute& route : Routes()) {
    if (!Fits(route, segments, call.argument)) continue;
    methods.emplace_back(route.method);
    if (route.method != (request.method == "HEAD" ? "GET" : request.method)) continue;
    const std::optional<Tree> body =
        Trim(request.body).empty() ? Tree::Object() : ParseJson(request.body);
    if (!body) return Errors(422, std::string(ExplainBadJson(request.body, "the body").message()));
    call.body = *body;
    StatusOr<Response> response = route.run(call);
    return response.ok() ? *std::move(response) : Explain(response.status());
  }
  if (methods.empty())
    return Errors(404, fmt::format("the admin route {} is not supported", request.path()));
  Response refusal = Errors(405, fmt::format("{} {} is not supported; the route takes {}",
                                             request.method, request.path(), Join(methods, ", ")));
  refusal.headers.push_back({"Allow", Join(methods, ", ")});
  return refusal;
}

}  // namespace tracelore
