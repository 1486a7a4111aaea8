#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>
#include "base/work.h"

namespace tracelore {
namespace {

// A shorter run feels instant anyway, and threads would cost it a quarter more CPU time.
constexpr std::chrono::seconds kWorthSharing{1};

const auto program_start = std::chrono::steady_clock::now();
std::atomic<std::size_t> chosen_threads = 0;

// Threads that outlive one loop, and keep their memory and their core's cache.
class Helpers {
 public:
  // Runs `task` here, and on up to `count` helpers that wake before it is done.
  void Share(std::size_t count, const std::function<void()>& task) {
    std::unique_lock lock(mutex_);
    // A loop inside another, or beside it, gets no help.
    const bool is_free = task_ == nullptr;
    if (is_free) {
      while (threads_.size() < count)
        threads_.emplace_back([this](const std::stop_token& stop) { Serve(stop); });
      task_ = &task;
      wanted_ = count;
      if (count > 0) offered_.notify_all();
    }
    lock.unlock();
    task();
    if (!is_free) return;
    lock.lock();
    wanted_ = 0;
    finished_.wait(lock, [&] { return busy_ == 0; });
    task_ = nullptr;
  }

 private:
  void Serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (offered_.wait(lock, stop, [&] { return wanted_ > 0; })) {
      --wanted_;
      ++busy_;
      lock.unlock();
      (*task_)();
      lock.lock();
      if (--busy_ == 0) finished_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::condition_variable finished_;
  const std::function<void()>* task_ = nullptr;
  std::size_t wanted_ = 0;
  std::size_t busy_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that they stop before the rest is gone.
};

}  // namespace

std::size_t ThreadCount() {
  static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return chosen_threads > 0 ? chosen_threads.load() : cores;
}

void SetThreadCount(std::size_t threads) { chosen_threads = threads; }

void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work, bool is_long) {
  static Helpers helpers;
  if (count == 0) return;
  // The helpers stay free for the loops inside it.
  if (count == 1) return work(0);
  const bool shares = is_long || chosen_threads > 0 ||
                      std::chrono::steady_clock::now() - program_start > kWorthSharing;
  std::atomic<std::size_t> next = 0;
  std::once_flag first_failure;
  std::exception_ptr failure;
  std::atomic<std::uint64_t> counted = 0;
  helpers.Share(shares ? std::min(count, ThreadCount()) - 1 : 0, [&] {
    const std::uint64_t before = counted_work;
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
    counted += std::exchange(counted_work, before) - before;
  });
  counted_work += counted;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tracelore
