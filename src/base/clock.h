#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tracelore {

using Time = std::chrono::sys_time<std::chrono::nanoseconds>;

// Passed in wherever the present matters, so that tests can fix it.
using Clock = std::function<Time()>;

Time SystemTime();

// RFC 3339; a space may stand for the T, and a missing zone means UTC.
std::optional<Time> ParseTimestamp(std::string_view text);
std::string FormatTimestamp(Time time);

}  // namespace tracelore
