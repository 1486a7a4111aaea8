#pragma once

#include <cstdint>

#include "base/clock.h"

namespace tracelore {

// The steps that learners have taken on this thread, each weighted by its usual nanoseconds. Unlike
// CPU time, it is the same in every run.
inline thread_local std::uint64_t counted_work = 0;

// The CPU time of this thread.
Duration ThreadTime();

}  // namespace tracelore
