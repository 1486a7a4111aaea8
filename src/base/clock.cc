#include "base/clock.h"

#include <absl/time/time.h>

namespace tracelore {

Time SystemTime() { return std::chrono::system_clock::now(); }

std::optional<Time> ParseTimestamp(std::string_view text) {
  if (text.size() < 19 || text[4] != '-') return std::nullopt;
  for (const char* format : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d %H:%M:%E*S%Ez",
                             "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S"}) {
    absl::Time time;
    if (absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr)) {
      return Time(std::chrono::nanoseconds(absl::ToUnixNanos(time)));
    }
  }
  return std::nullopt;
}

std::string FormatTimestamp(Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ",
                          absl::FromUnixNanos(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace tracelore
