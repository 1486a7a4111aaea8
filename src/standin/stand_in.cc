#include "standin/stand_in.h"

#include <fmt/core.h>

#include "base/json.h"

namespace tracelore {
namespace {

constexpr std::string_view kSessionHeader = "X-Tracelore-Session";
constexpr std::string_view kBasisHeader = "X-Tracelore-Basis";
constexpr std::string_view kResetPath = "/__admin/reset";

Response Refusal(int status, const std::string& cause) {
  return {status,
          {{"Content-Type", "application/json"}},
          ToJson(Tree::Object({{"error", cause}})) + "\n"};
}

}  // namespace

StandIn::StandIn(std::shared_ptr<const Model> model, StandInOptions options)
    : model_(std::move(model)), options_(std::move(options)) {}

Response StandIn::Handle(const Request& request) {
  if (request.path() == "/__admin" || request.path().starts_with("/__admin/"))
    return HandleAdmin(request);
  const auto session = FindOrOpen(FindHeader(request.headers, kSessionHeader).value_or(""));
  if (!session) {
    return Refusal(429, fmt::format("{} sessions are open; POST {} to close them",
                                    options_.max_sessions, kResetPath));
  }
  const std::lock_guard lock(session->turn);
  Answer answer = session->state->Respond({request, options_.clock()});
  SetHeader(answer.response.headers, kBasisHeader, std::string(ToString(answer.basis)));
  return std::move(answer.response);
}

Response StandIn::HandleAdmin(const Request& request) {
  if (request.path() != kResetPath) {
    return Refusal(404, fmt::format("no such admin route; there is POST {}", kResetPath));
  }
  if (request.method != "POST") {
    Response refusal = Refusal(405, "a reset needs POST");
    SetHeader(refusal.headers, "Allow", "POST");
    return refusal;
  }
  const std::lock_guard lock(sessions_mutex_);
  if (const auto name = FindHeader(request.headers, kSessionHeader)) {
    sessions_.erase(std::string(*name));
  } else {
    sessions_.clear();
  }
  return {};
}

std::shared_ptr<StandIn::LiveSession> StandIn::FindOrOpen(std::string_view name) {
  const std::lock_guard lock(sessions_mutex_);
  if (const auto found = sessions_.find(name); found != sessions_.end()) return found->second;
  if (sessions_.size() >= options_.max_sessions) return nullptr;
  auto session = std::make_shared<LiveSession>();
  session->state = model_->Open(options_.seed);
  return sessions_.emplace(name, std::move(session)).first->second;
}

}  // namespace tracelore
