#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "standin/live_session.h"

namespace tracelore {

// The open sessions, and what they share. Thread-safe.
class Sessions {
 public:
  struct Opened {
    std::shared_ptr<LiveSession> session;  // Null if there are too many.
    std::shared_ptr<const Scope> shared;
  };

  // `options` must outlive it.
  Sessions(std::shared_ptr<const Model> model, const StandInOptions& options);

  // Sessions that start from now on have this model. The others keep theirs.
  void Adopt(std::shared_ptr<const Model> model);

  // `now` is the real time.
  Opened Open(const std::string& name, Time now);
  std::vector<std::pair<std::string, std::shared_ptr<LiveSession>>> All() const;
  // Null unless it is open.
  std::shared_ptr<LiveSession> Find(const std::string& name) const;
  void Close(const std::string& name);
  // Also puts back what the options set.
  void CloseAll();

  // The initial state, following the recorded sessions that `recording` selects, if any.
  State Fresh(const std::string& recording) const;
  // Fails, with the nearest name, unless it selects a recorded session.
  Status CheckRecording(const std::string& recording) const;
  const std::vector<std::string>& recordings() const;

  void CountWrites(State& state, std::size_t count) const;
  // Whether some state holds so much that a list of it takes milliseconds.
  bool IsAnyLarge() const { return large_.use_count() > 1; }

  std::shared_ptr<const Scope> shared() const;
  // Nothing changes if `change` fails.
  Status ChangeShared(const std::function<Status(Scope&)>& change);

  // Returns false if there are too many.
  bool SaveSnapshot(const std::string& name, State state);
  // Null if there is none.
  std::shared_ptr<const State> FindSnapshot(const std::string& name) const;
  void DropSnapshot(const std::string& name);
  std::vector<std::string> SnapshotNames() const;

 private:
  struct Slot {
    std::shared_ptr<LiveSession> session;
    Time used;
  };

  struct Generation {
    std::shared_ptr<const Model> model;
    mutable std::once_flag listed;
    mutable std::vector<std::string> recordings;
  };

  bool HasRecording(const std::string& recording) const;
  void Sweep(Time now, Duration timeout);

  std::deque<Generation> generations_;  // The journal and the snapshots point into old ones.
  std::atomic<const Generation*> latest_;
  const StandInOptions& options_;
  const std::shared_ptr<const void> large_ = std::make_shared<bool>();

  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, Slot> slots_;
  std::shared_ptr<const Scope> shared_;
  std::map<std::string, std::shared_ptr<const State>> snapshots_;
  Time swept_;
};

}  // namespace tracelore
