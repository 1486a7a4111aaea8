#include "standin/sessions.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "traffic/recording.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxSnapshots = 1000;
constexpr Duration kSweepPeriod = std::chrono::seconds(1);
constexpr Duration kTimeoutWhenFull = std::chrono::minutes(1);
constexpr std::size_t kComparedBytes = 200;

}  // namespace

Sessions::Sessions(std::shared_ptr<const Model> model, const StandInOptions& options)
    : options_(options) {
  Adopt(std::move(model));
  CloseAll();
}

void Sessions::Adopt(std::shared_ptr<const Model> model) {
  const std::lock_guard lock(mutex_);
  generations_.emplace_back().model = std::move(model);
  latest_ = &generations_.back();
}

Sessions::Opened Sessions::Open(const std::string& name, Time now) {
  std::unique_lock lock(mutex_);
  if (std::chrono::abs(now - swept_) >= std::min(kSweepPeriod, options_.session_timeout))
    Sweep(now, options_.session_timeout);
  auto slot = slots_.find(name);
  if (slot == slots_.end()) {
    lock.unlock();
    // Each session has failures of its own, and the same ones in every run.
    auto session = std::make_shared<LiveSession>(options_.seed ^
                                                 std::stoull(Md5(name).substr(0, 16), nullptr, 16));
    session->state = Fresh(!name.empty() && HasRecording(name) ? name : options_.recording);
    lock.lock();
    if (slots_.size() >= options_.max_sessions) Sweep(now, kTimeoutWhenFull);
    if (slots_.size() >= options_.max_sessions && !slots_.contains(name)) return {};
    slot = slots_.try_emplace(name, Slot{std::move(session)}).first;
  }
  slot->second.used = now;
  return {slot->second.session, shared_};
}

void Sessions::Sweep(Time now, Duration timeout) {
  swept_ = now;
  absl::erase_if(slots_, [&](const auto& slot) {
    return !slot.first.empty() && now - slot.second.used > timeout;
  });
  for (auto& [name, slot] : slots_) {
    if (now - slot.used <= kSweepPeriod) continue;
    if (const std::unique_lock idle(slot.session->turn, std::try_to_lock); idle)
      slot.session->cache.Clear();
  }
}

std::vector<std::pair<std::string, std::shared_ptr<LiveSession>>> Sessions::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::string, std::shared_ptr<LiveSession>>> all;
  for (const auto& [name, slot] : slots_) all.emplace_back(name, slot.session);
  std::ranges::sort(all);
  return all;
}

std::shared_ptr<LiveSession> Sessions::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto slot = slots_.find(name);
  return slot == slots_.end() ? nullptr : slot->second.session;
}

void Sessions::Close(const std::string& name) {
  const std::lock_guard lock(mutex_);
  slots_.erase(name);
}

void Sessions::CloseAll() {
  const std::lock_guard lock(mutex_);
  slots_.clear();
  shared_ =
      std::make_shared<const Scope>(Scope{options_.stubs, options_.conditions, options_.time});
}

State Sessions::Fresh(const std::string& recording) const {
  State state{latest_.load()->model->Open(options_.seed), recording};
  if (!recording.empty()) state.model->Select(recording);
  return state;
}

const std::vector<std::string>& Sessions::recordings() const {
  const Generation& latest = *latest_;
  std::call_once(latest.listed, [&] { latest.recordings = latest.model->Recordings(); });
  return latest.recordings;
}

bool Sessions::HasRecording(const std::string& recording) const {
  return std::ranges::any_of(
      recordings(), [&](const std::string& name) { return SelectsSession(recording, name); });
}

void Sessions::CountWrites(State& state, std::size_t count) const {
  constexpr std::size_t kWritesOfLargeState = 2000;
  state.writes += count;
  if (state.writes >= kWritesOfLargeState) state.large = large_;
}

Status Sessions::CheckRecording(const std::string& recording) const {
  if (recording.empty() || HasRecording(recording)) return OkStatus();
  const std::vector<std::string>& names = recordings();
  const auto nearest = std::ranges::min_element(names, {}, [&](const std::string& name) {
    return EditDistance(name.substr(0, kComparedBytes), recording.substr(0, kComparedBytes));
  });
  return absl::NotFoundError(fmt::format(
      "no recording is called '{}'; {}", Printable(recording),
      nearest == names.end() ? "this model keeps none"
                             : fmt::format("the nearest is '{}'", Printable(*nearest))));
}

std::shared_ptr<const Scope> Sessions::shared() const {
  const std::lock_guard lock(mutex_);
  return shared_;
}

Status Sessions::ChangeShared(const std::function<Status(Scope&)>& change) {
  const std::lock_guard lock(mutex_);
  auto changed = std::make_shared<Scope>(*shared_);
  RETURN_IF_ERROR(change(*changed));
  shared_ = std::move(changed);
  return OkStatus();
}

bool Sessions::SaveSnapshot(const std::string& name, State state) {
  const std::lock_guard lock(mutex_);
  if (snapshots_.size() >= kMaxSnapshots && !snapshots_.contains(name)) return false;
  snapshots_[name] = std::make_shared<const State>(std::move(state));
  return true;
}

std::shared_ptr<const State> Sessions::FindSnapshot(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = snapshots_.find(name);
  return found == snapshots_.end() ? nullptr : found->second;
}

void Sessions::DropSnapshot(const std::string& name) {
  const std::lock_guard lock(mutex_);
  snapshots_.erase(name);
}

std::vector<std::string> Sessions::SnapshotNames() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, state] : snapshots_) names.push_back(name);
  return names;
}

}  // namespace tracelore
