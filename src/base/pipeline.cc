#include "base/pipeline.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/parallel.h"

namespace tracelore {
namespace {

// The ordered step leaves no work for more.
constexpr std::size_t kMaxLanes = 4;
// A run that ends within so many jobs is too short to gain from threads.
constexpr std::size_t kJobsAlone = 32;

class PipelineRun {
 public:
  explicit PipelineRun(const Pipeline& steps) : steps_(steps) {}

  void Run() {
    for (std::size_t job = 0; job < kJobsAlone; ++job) {
      if (!RunJob(0)) return;
    }
    ParallelFor(
        Pipeline::LaneCount(),
        [&](std::size_t lane) {
          try {
            while (RunJob(lane)) continue;
          } catch (...) {
            Announce([&] { has_failed_ = true; });
            throw;
          }
        },
        /*is_long=*/true);
  }

 private:
  bool RunJob(std::size_t lane) {
    std::unique_lock taking(take_mutex_);
    has_more_ = has_more_ && steps_.take(lane);
    if (!has_more_) return false;
    const std::size_t job = taken_++;
    taking.unlock();

    steps_.prepare(lane);
    std::unique_lock waiting(turn_mutex_);
    turned_.wait(waiting, [&] { return finished_ == job || has_failed_; });
    if (has_failed_) return false;
    waiting.unlock();
    steps_.finish(lane);
    Announce([&] { ++finished_; });
    return true;
  }

  template <typename Change>
  void Announce(Change change) {
    const std::scoped_lock lock(turn_mutex_);
    change();
    turned_.notify_all();
  }

  const Pipeline& steps_;
  std::mutex take_mutex_;
  std::size_t taken_ = 0;
  bool has_more_ = true;
  std::mutex turn_mutex_;
  std::condition_variable turned_;
  std::size_t finished_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::size_t Pipeline::LaneCount() { return std::min(ThreadCount(), kMaxLanes); }

void Pipeline::Run() const { PipelineRun(*this).Run(); }

}  // namespace tracelore
