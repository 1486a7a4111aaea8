#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "standin/journal.h"
#include "standin/options.h"
#include "standin/protocols/webhooks.h"
#include "standin/unknown_requests.h"

namespace tracelore {

// What the admin API sets, for one session or for all. Unset parts are those of the scope around.
struct Scope {
  Stubs stubs;
  std::optional<Conditions> conditions;
  std::optional<VirtualClock> time;
};

// What a snapshot holds.
struct State {
  std::unique_ptr<ModelSession> model;
  std::string recording;
  Scenarios scenarios;
  // Whether the model took a write that no stub knew, so that recorded stubs are out of date.
  bool has_left_stubs = false;
  std::uint64_t renderings = 0;   // Of templates, whose random values follow from it.
  std::size_t conversations = 0;  // So far. Like ones take turns.
  Subscriptions subscriptions;
  std::size_t writes = 0;
  std::shared_ptr<const void> large;  // Set by Sessions::CountWrites().

  State Clone() const {
    return {model->Clone(), recording,     scenarios, has_left_stubs, renderings,
            conversations,  subscriptions, writes,    large};
  }
};

// The answers that hold until the state, the stubs or the second changes.
class AnswerCache {
 public:
  // Null if there is none.
  std::shared_ptr<const Verdict> Find(std::string_view packed, Time now,
                                      const std::shared_ptr<const Scope>& shared);
  void Add(std::string_view packed, const std::shared_ptr<const Verdict>& verdict);
  void Clear();

 private:
  static constexpr std::size_t kMaxBytes = 4 << 20;

  absl::flat_hash_map<std::string, std::shared_ptr<const Verdict>> answers_;
  std::size_t bytes_ = 0;
  Time second_;
  std::shared_ptr<const Scope> shared_;
};

// One test's stand-in. Whoever uses it holds `turn`.
struct LiveSession {
  explicit LiveSession(std::uint64_t seed) : weather(seed) {}

  // Those that all share, but for the session's own settings.
  const Conditions& ConditionsIn(const std::shared_ptr<const Scope>& shared);
  // Null stands for a setting that is off here.
  const Tree& own_settings() const { return own_settings_; }
  // Nothing changes if `settings` are wrong.
  Status ChangeSettings(const Tree& settings);
  void DropSettings() { own_settings_ = Tree::Object(); }
  const VirtualClock& TimeIn(const Scope& shared) const {
    return own.time ? *own.time : *shared.time;
  }

  std::mutex turn;
  State state;
  Scope own;
  Weather weather;
  AnswerCache cache;
  UnknownRequests unknown;

 private:
  Tree own_settings_ = Tree::Object();
  std::shared_ptr<const Scope> merged_with_;  // What `own.conditions` was made from.
};

}  // namespace tracelore
