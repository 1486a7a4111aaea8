#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "localize/live/knowledge.h"

namespace tracelore {

// Takes a line for the user. Thread-safe.
using Warn = std::function<void(const std::string& line)>;

struct Snapshot {
  Totals totals;
  std::size_t waiting = 0;  // Traces that are not judged yet.
  Assembler::Losses losses;
  bool is_current = true;
  std::vector<TrackedRule> rules;
  Asides asides;
  std::vector<PoolTree> pool;
  std::size_t store_bytes = 0;
  std::string store_trouble;  // Why the latest write failed, if it did.
  std::string unjudged;
  std::vector<TrackedRule> slowdowns;
};

// The traces that a watch has in memory.
struct Kept {
  Recollection latest;
  Recollection all;  // A sample that reaches back furthest.
  StreamContext context;
  Outlines outlines;
};

// What a watch shows to its other threads: its state and its latest events.
class Board {
 public:
  using Events = std::map<std::uint64_t, std::string>;  // JSON, by a number from 1.
  static constexpr std::size_t kMaxEvents = 10'000;

  std::atomic<std::uint64_t> stored_bytes = 0;
  std::atomic<std::uint64_t> looks = 0;
  std::atomic<std::uint64_t> learning_nanoseconds = 0;
  std::atomic<std::uint64_t> refused_requests = 0;
  std::atomic<std::uint64_t> rejected_records = 0;
  std::atomic<std::uint64_t> failed_deliveries = 0;

  void Show(Snapshot snapshot) {
    auto next = std::make_shared<const Snapshot>(std::move(snapshot));
    const std::lock_guard lock(mutex_);
    snapshot_.swap(next);
  }
  std::shared_ptr<const Snapshot> snapshot() const {
    const std::lock_guard lock(mutex_);
    return snapshot_;
  }

  void Show(Kept kept) {
    auto next = std::make_shared<const Kept>(std::move(kept));
    const std::lock_guard lock(mutex_);
    kept_.swap(next);
  }
  std::shared_ptr<const Kept> kept() const {
    const std::lock_guard lock(mutex_);
    return kept_;
  }

  void Post(const Events& events) {
    const std::lock_guard lock(mutex_);
    events_.insert(events.begin(), events.end());
    while (events_.size() > kMaxEvents) events_.erase(events_.begin());
  }
  std::uint64_t last_event() const {
    const std::lock_guard lock(mutex_);
    return events_.empty() ? 0 : events_.rbegin()->first;
  }
  Events EventsAfter(std::uint64_t number, std::size_t most = kMaxEvents) const {
    const std::lock_guard lock(mutex_);
    Events later;
    for (auto event = events_.upper_bound(number); event != events_.end() && later.size() < most;)
      later.insert(*event++);
    return later;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
  std::shared_ptr<const Kept> kept_ = std::make_shared<Kept>();
  Events events_;
};

}  // namespace tracelore
