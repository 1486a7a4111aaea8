#pragma once

#include <cstddef>
#include <functional>

namespace tracelore {

// How many threads work at once: the number of cores, unless set.
std::size_t ThreadCount();
void SetThreadCount(std::size_t threads);

// Calls work(0) to work(count - 1) in any order, on up to ThreadCount() threads, and returns when
// all are done. Waking a thread takes some 30 microseconds, so the calls should take longer.
// Unless the count is set or the loop `is_long`, threads join only after the first second. Their
// counted_work goes to the caller.
void ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work,
                 bool is_long = false);

}  // namespace tracelore
