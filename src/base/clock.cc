#include "base/clock.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include <cmath>
#include <map>

#include "base/text.h"

namespace tracelore {
namespace {

std::optional<Time> Parse(const char* format, std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr)) return std::nullopt;
  return Time(std::chrono::nanoseconds(absl::ToUnixNanos(time)));
}

std::string FormatTimeAs(const char* format, Time time) {
  return absl::FormatTime(format, absl::FromUnixNanos(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

}  // namespace

Time SystemTime() { return std::chrono::system_clock::now(); }

std::optional<Time> ParseTimestamp(std::string_view text) {
  if (text.size() < 19 || text[4] != '-') return std::nullopt;
  for (const char* format : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d %H:%M:%E*S%Ez",
                             "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S"}) {
    if (const std::optional<Time> time = Parse(format, text)) return time;
  }
  return std::nullopt;
}

std::string FormatTimestamp(Time time) { return FormatTimeAs("%Y-%m-%dT%H:%M:%E*SZ", time); }

std::optional<Time> ParseHttpDate(std::string_view text) {
  for (const char* format : {"%a, %d %b %Y %H:%M:%S GMT", "%a, %d %b %Y %H:%M:%S %z"}) {
    if (const std::optional<Time> time = Parse(format, text)) return time;
  }
  return std::nullopt;
}

std::string FormatHttpDate(Time time) {
  // Every answer asks, and most within the same second.
  thread_local std::pair<Time, std::string> latest;
  const Time second = std::chrono::floor<std::chrono::seconds>(time);
  if (latest.first != second || latest.second.empty())
    latest = {second, FormatTimeAs("%a, %d %b %Y %H:%M:%S GMT", time)};
  return latest.second;
}

std::optional<std::chrono::nanoseconds> ParseDuration(std::string_view text,
                                                      std::string_view default_unit) {
  static const RE2 spelled(R"(\s*(\d*\.?\d+(?:e[-+]?\d+)?)\s*(\D*?)\s*)");
  static const std::map<std::string_view, double> nanoseconds = {
      {"ns", 1},    {"us", 1e3}, {"µs", 1e3},   {"ms", 1e6},   {"s", 1e9},
      {"sec", 1e9}, {"m", 6e10}, {"min", 6e10}, {"h", 3.6e12}, {"d", 8.64e13}};
  double count = 0;
  std::string unit;
  if (!RE2::FullMatch(Lower(text), spelled, &count, &unit)) return std::nullopt;
  const auto scale = nanoseconds.find(unit.empty() ? default_unit : unit);
  if (scale == nanoseconds.end() || count * scale->second > 1e17) return std::nullopt;
  return std::chrono::nanoseconds(std::llround(count * scale->second));
}

}  // namespace tracelore
