#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "standin/journal.h"
#include "standin/sessions.h"

// The routes under /__admin: WireMock's, and those for state.
namespace tracelore {

struct AdminCall {
  const StandInOptions& options;
  Sessions& sessions;
  Journal& journal;
  const Request& request;
  std::string session_name;  // If empty, the call is about what all sessions share.
  std::string base;
  // Answers a request as if a client of the session had sent it. The verdict may stay null.
  std::function<Delivery(const Request&, std::shared_ptr<const Verdict>&)> send;

  Tree body;
  std::string argument;  // The segment that the route's star stands for.

  std::optional<std::string_view> OnlySession() const;
  // Runs `act` in the session's turn.
  Status InSession(const std::function<Status(LiveSession&, const Scope& shared)>& act) const;
  // Of the session, or else the shared one.
  Status ChangeScope(const std::function<Status(Scope&, const Scope& shared)>& change) const;
  // Those that the session's requests meet, its own first.
  StatusOr<Stubs> VisibleStubs() const;
  // A parameter of the query; empty if there is none.
  std::string Parameter(std::string_view name) const;
};

struct AdminRoute {
  std::string_view method;
  std::string_view path;  // Below /__admin.
  // An error is NotFound, ResourceExhausted, FailedPrecondition, or as BadStub() makes it.
  StatusOr<Response> (*run)(const AdminCall& call);
};

std::vector<AdminRoute> StubRoutes();
std::vector<AdminRoute> JournalRoutes();
std::vector<AdminRoute> StateRoutes();
std::vector<AdminRoute> InsightRoutes();
std::vector<AdminRoute> TestRoutes();
std::vector<AdminRoute> RepairRoutes();

// A request as the routes take one: a method, a URL, headers and a body.
StatusOr<Request> ReadRequest(const Tree& json, const std::string& pointer);

Response Administer(AdminCall call);

Response JsonResponse(const Tree& body = Tree::Object(), int status = 200);
Response TooManySessions(const StandInOptions& options);

}  // namespace tracelore
