#pragma once

#include <chrono>
#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "learn/column.h"

namespace tracelore {

// The time of each code, if nearly all values are times in one spelling: a date with or without a
// time of day, or a Unix time from seconds to nanoseconds. Marks and stray values get the epoch.
// Where day and month could be swapped, the reading with the shorter span wins.
std::optional<std::vector<Time>> ReadTimes(const Column& column);

// One time in any of those spellings.
std::optional<Time> ReadTime(std::string_view text);

// The unit that a name such as "duration_ms" gives. Otherwise milliseconds, unless the numbers are
// so large that they must be micro- or nanoseconds, or so small that they must be seconds.
std::string_view UnitOf(const Column& durations);

}  // namespace tracelore
