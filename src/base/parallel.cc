#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace tracelore {
namespace {

std::atomic<std::size_t> chosen_threads = 0;

}  // namespace

std::size_t ThreadCount() {
  static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  return chosen_threads > 0 ? chosen_threads.load() : cores;
}

void SetThreadCount(std::size_t threads) { chosen_threads = threads; }

void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(count, ThreadCount()))
    others.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace tracelore
