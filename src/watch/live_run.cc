#include "watch/live_run.h"

#include <algorithm>
#include "base/system.h"
#include "base/work.h"

namespace tracelore {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kMaxQueuedBytes = 32 << 20;
constexpr std::size_t kMaxQueued = 2000;
constexpr int kNiceness = 5;
constexpr int kNicenessWhileSendersWait = 12;
constexpr Duration kTick = milliseconds(25);
constexpr Duration kMaintenancePeriod = milliseconds(100);
constexpr Duration kShowingPeriod = milliseconds(500);
// While traces are overdue by more, senders wait or are refused.
constexpr Duration kMaxBacklog = milliseconds(2000);
constexpr Duration kIdleAfter = milliseconds(200);

// While a slow disk keeps senders waiting, their silence does not mean that a trace is whole. So
// this clock leaves a stall out, and then catches up at double speed.
class ClosingClock {
 public:
  ClosingClock(Time start, Duration max_lag) : real_(start), own_(start), max_lag_(max_lag) {}

  Time Advance(Time now) {
    const Duration step = std::min<Duration>(now - std::exchange(real_, now), kLongestStep);
    return own_ = std::clamp<Time>(own_ + 2 * step, now - max_lag_, now);
  }

 private:
  static constexpr Duration kLongestStep = milliseconds(100);

  Time real_;
  Time own_;
  Duration max_lag_;
};

}  // namespace

// A step of the system's clock must neither close traces early nor hold them.
Time LiveRun::Now() const { return start_ + (std::chrono::steady_clock::now() - steady_start_); }

void LiveRun::Start() {
  worker_ = std::jthread([this] { Work(); });
}

void LiveRun::Submit(Arrival arrival, std::function<void(const Status&)> done) {
  std::unique_lock lock(mutex_);
  const bool is_stopped = is_stopped_;
  if (!is_stopped && queued_bytes_ < kMaxQueuedBytes && queue_.size() < kMaxQueued) {
    queued_bytes_ += arrival.batch.size();
    queue_.push_back({std::move(arrival), std::move(done)});
    return woken_.notify_one();
  }
  lock.unlock();
  done(is_stopped ? absl::UnavailableError("the watch is stopping")
                  : absl::ResourceExhaustedError("traces arrive faster than they can be stored"));
}

void LiveRun::Stop() {
  {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
  }
  woken_.notify_one();
  worker_ = {};
  for (Learner& learner : learners_) learner.thread = {};
}

void LiveRun::Learn(Lane lane, Time now, bool is_idle, int niceness) {
  Learner& learner = learners_.at(static_cast<std::size_t>(lane));
  std::unique_lock lock(mutex_);
  const std::function<void(Time)> result = std::exchange(learner.result, nullptr);
  lock.unlock();
  if (result) keeper_.watcher().FinishLook(lane, result, learner.cost, now);
  std::optional<Look> look = keeper_.watcher().StartLook(lane, now, is_idle);
  if (!look) return;
  learner.thread = std::jthread([this, &learner, niceness, look = *std::move(look)] {
    LowerThreadPriority(niceness);
    std::function<void(Time)> own = look();
    const Duration cost = ThreadTime();
    ++board_.looks;
    board_.learning_nanoseconds += cost.count();
    const std::lock_guard guard(mutex_);
    learner.result = std::move(own);
    learner.cost = cost;
    woken_.notify_one();
  });
}

void LiveRun::Work() {
  Watcher& watcher = keeper_.watcher();
  Time active = Now();
  Time closed;
  Time maintained;
  Time shown;
  ClosingClock closing_clock(active, watcher.options().assembly.wait / 2);
  for (bool is_last = false, is_behind = false; !is_last;) {
    std::unique_lock lock(mutex_);
    const int niceness = queue_.empty() ? kNiceness : kNicenessWhileSendersWait;
    if (queue_.empty() && !is_behind && !is_stopped_) woken_.wait_for(lock, kTick);
    const Time now = Now();
    const Time closing_time = closing_clock.Advance(now);
    std::vector<Waiting> taken;
    is_last = is_stopped_;
    if (is_last || !watcher.assembler().HasDue(closing_time - kMaxBacklog)) {
      taken = std::exchange(queue_, {});
      queued_bytes_ = 0;
    }
    lock.unlock();

    std::vector<Arrival*> arrivals;
    arrivals.reserve(taken.size());
    for (Waiting& waiting : taken) arrivals.push_back(&waiting.arrival);
    keeper_.Accept(arrivals, now);
    if (!taken.empty()) active = now;
    if (is_behind || now - closed >= kClosingPeriod) {
      const std::size_t open = watcher.assembler().waiting();
      closed = now;
      watcher.CloseTraces(closing_time);
      is_behind = watcher.assembler().HasDue(closing_time);
      if (open != watcher.assembler().waiting()) active = now;
    }
    const bool is_idle = now - active >= kIdleAfter && watcher.assembler().waiting() == 0;
    watcher.Tick(now, is_idle);
    for (const Lane lane : kLanes) Learn(lane, now, is_idle, niceness);
    if (is_idle || now - shown >= kShowingPeriod) {
      keeper_.ShowTraces();
      shown = now;
    }
    keeper_.Publish();
    for (const Waiting& waiting : taken) waiting.done(waiting.arrival.status);
    if (now - maintained >= kMaintenancePeriod) keeper_.Maintain(maintained = now);
  }
}

}  // namespace tracelore
