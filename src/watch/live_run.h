#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "watch/keeper.h"

namespace tracelore {

// Drives a keeper by the real clock. One thread stores and judges what arrives, and learners run on
// others, so they never hold it up.
class LiveRun {
 public:
  LiveRun(Keeper& keeper, Board& board) : keeper_(keeper), board_(board) {}
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun() { Stop(); }

  const Keeper& keeper() const { return keeper_; }

  void Start();
  // Thread-safe. `done` runs on any thread, once the batch is stored and counted, or refused:
  // with ResourceExhausted if too much is waiting, and Unavailable if it cannot be stored.
  void Submit(Arrival arrival, std::function<void(const Status&)> done);
  // No `done` runs after this, except at once within Submit().
  void Stop();
  Time Now() const;

 private:
  struct Waiting {
    Arrival arrival;
    std::function<void(const Status&)> done;
  };
  struct Learner {
    std::jthread thread;
    std::function<void(Time)> result;  // Under the mutex.
    Duration cost{};
  };

  void Work();
  void Learn(Lane lane, Time now, bool is_idle, int niceness);

  Keeper& keeper_;
  Board& board_;
  Time start_ = SystemTime();
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();

  std::mutex mutex_;
  std::condition_variable woken_;
  std::vector<Waiting> queue_;
  std::size_t queued_bytes_ = 0;
  bool is_stopped_ = false;
  std::array<Learner, kLanes.size()> learners_;
  std::jthread worker_;
};

}  // namespace tracelore
