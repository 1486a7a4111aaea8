#include "standin/live_session.h"

namespace tracelore {

std::shared_ptr<const Verdict> AnswerCache::Find(std::string_view packed, Time now,
                                                 const std::shared_ptr<const Scope>& shared) {
  if (const Time second = std::chrono::floor<std::chrono::seconds>(now);
      second != second_ || shared != shared_) {
    Clear();
    second_ = second;
    shared_ = shared;
  }
  const auto found = answers_.find(absl::string_view(packed.data(), packed.size()));
  return found == answers_.end() ? nullptr : found->second;
}

void AnswerCache::Add(std::string_view packed, const std::shared_ptr<const Verdict>& verdict) {
  const Response& response = verdict->response;
  bytes_ += packed.size() + sizeof(Verdict) + response.body.size() +
            2 * sizeof(Field) * response.headers.size();
  if (bytes_ <= kMaxBytes) answers_.emplace(std::string(packed), verdict);
}

void AnswerCache::Clear() {
  answers_.clear();
  bytes_ = 0;
}

const Conditions& LiveSession::ConditionsIn(const std::shared_ptr<const Scope>& shared) {
  if (own_settings_.size() == 0) return *shared->conditions;
  if (merged_with_ != shared) {
    // Each setting was checked by itself, so they fit together.
    own.conditions = Changed(*shared->conditions, own_settings_).value_or(*shared->conditions);
    merged_with_ = shared;
  }
  return *own.conditions;
}

Status LiveSession::ChangeSettings(const Tree& settings) {
  RETURN_IF_ERROR(Changed({}, settings).status());
  for (const std::string& key : settings.keys()) own_settings_.Set(key, settings[key]);
  merged_with_ = nullptr;
  return OkStatus();
}

}  // namespace tracelore
