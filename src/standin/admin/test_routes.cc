// The routes that the fixtures of test runners call. They answer in plain text.
#include "standin/admin/admin.h"

namespace tracelore {
namespace {

StatusOr<Response> BeginTest(const AdminCall& call) {
  const std::string session = SessionOfTest(call.request);
  if (!session.empty()) {
    call.sessions.Close(session);
    call.journal.Clear(session);
  }
  return UrlOfTest(session, call.request);
}

StatusOr<Response> CheckTest(const AdminCall& call) {
  Response response{200, {{"Content-Type", "text/plain; charset=utf-8"}}};
  if (const std::shared_ptr<LiveSession> session = call.sessions.Find(call.session_name)) {
    const std::lock_guard lock(session->turn);
    response.body = session->unknown.Take();
  }
  return response;
}

StatusOr<Response> EndTest(const AdminCall& call) {
  StatusOr<Response> response = CheckTest(call);
  if (call.options.forgets_ended_tests) call.sessions.Close(call.session_name);
  return response;
}

}  // namespace

std::vector<AdminRoute> TestRoutes() {
  return {{"POST", "/test/begin", BeginTest},
          {"POST", "/test/check", CheckTest},
          {"POST", "/test/end", EndTest},
          {"POST", "/test/abandon", EndTest}};
}

}  // namespace tracelore
