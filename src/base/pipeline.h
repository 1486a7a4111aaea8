#pragma once

#include <cstddef>
#include <functional>

namespace tracelore {

// Work that comes in jobs of three steps. A job stays in one lane, and so in one core's cache. Each
// step is given the number of that lane.
struct Pipeline {
  // For one job at a time. False if there is none left.
  std::function<bool(std::size_t lane)> take;
  // Beside any step of other jobs.
  std::function<void(std::size_t lane)> prepare;
  // For one job at a time, in the order of taking.
  std::function<void(std::size_t lane)> finish;

  static std::size_t LaneCount();
  void Run() const;
};

}  // namespace tracelore
