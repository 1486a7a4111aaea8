#include "traces/time_column.h"

#include <absl/time/time.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::array kDates = {"%Y-%m-%d", "%Y/%m/%d",     "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y",
                               "%d-%m-%Y", "%m-%d-%Y",     "%d %b %Y", "%d-%b-%Y", "%b %d, %Y",
                               "%b %d %Y", "%a, %d %b %Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%y",
                               "%d-%b-%y", "%d/%b/%Y"};
constexpr std::array kClocks = {"%ET%H:%M:%E*S%Ez",
                                "%ET%H:%M:%E*S",
                                " %H:%M:%E*S%Ez",
                                " %H:%M:%E*S",
                                " %H:%M:%E*S %Ez",
                                " %H:%M:%E*S UTC",
                                " %H:%M:%E*S %Ez %Z",
                                " %H:%M:%E*S GMT",
                                "%ET%H:%M%Ez",
                                "%ET%H:%M",
                                " %H:%M",
                                " %I:%M:%S %p",
                                " %I:%M %p",
                                ", %H:%M:%E*S",
                                ", %I:%M:%S %p",
                                ":%H:%M:%S %Ez",
                                ":%H:%M:%E*S",
                                " @ %H:%M:%E*S",
                                ""};

// From 2001 to 2255, in any unit.
std::optional<Time> UnixTime(std::string_view text) {
  const std::optional<double> number = ParseNumber(text);
  for (double scale = 1e9; number && scale >= 1; scale /= 1000) {
    if (*number * scale < 1e18 || *number * scale >= 9e18) continue;
    const std::optional<std::int64_t> whole = ParseInteger(text);
    return Time(std::chrono::nanoseconds(whole ? *whole * std::llround(scale)
                                               : std::llround(*number * scale)));
  }
  return std::nullopt;
}

// Reads one spelling of dates with any spelling of the time of day.
class DateReader {
 public:
  explicit DateReader(const char* date) {
    for (const char* clock : kClocks) formats_.push_back(std::string(date) + clock);
  }

  std::optional<Time> operator()(const std::string& text) {
    for (std::size_t tried = 0; tried < formats_.size();
         ++tried, usual_ = (usual_ + 1) % formats_.size()) {
      absl::Time time;
      if (absl::ParseTime(formats_[usual_], text, &time, nullptr) && time > absl::UnixEpoch() &&
          time < absl::FromUnixSeconds(9'000'000'000))
        return Time(std::chrono::nanoseconds(absl::ToUnixNanos(time)));
    }
    return std::nullopt;
  }

 private:
  std::vector<std::string> formats_;
  std::size_t usual_ = 0;
};

template <typename Parse>
std::optional<std::vector<Time>> ReadAll(const Column& column, Parse parse) {
  std::vector<Time> times(kFirstValue);
  std::size_t stray = 0;
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const std::optional<Time> time = parse(column.text(code));
    if (!time && ++stray > 2 + times.size() / 100) return std::nullopt;
    times.push_back(time.value_or(Time()));
  }
  return 2 * stray < times.size() - kFirstValue ? std::optional(times) : std::nullopt;
}

// Fewer strays first, then the shorter span.
std::pair<std::ptrdiff_t, Time::duration> Implausibility(std::vector<Time> times) {
  const auto strays = static_cast<std::ptrdiff_t>(std::erase(times, Time()));
  const auto [first, last] = std::ranges::minmax(times);
  return {strays, last - first};
}

}  // namespace

std::optional<std::vector<Time>> ReadTimes(const Column& column) {
  std::optional<std::vector<Time>> best = ReadAll(column, UnixTime);
  if (best) return best;
  for (const char* date : kDates) {
    std::optional<std::vector<Time>> times = ReadAll(column, DateReader(date));
    if (times && (!best || Implausibility(*times) < Implausibility(*best))) best = std::move(times);
  }
  return best;
}

std::optional<Time> ReadTime(std::string_view text) {
  Column given;
  given.Encode(Trim(text));
  const std::optional<std::vector<Time>> times = ReadTimes(given);
  return times ? std::optional(times->back()) : std::nullopt;
}

std::string_view UnitOf(const Column& durations) {
  const std::string& name = durations.name();
  if (HasWord(name, {"ns", "nano", "nanos", "nanoseconds"})) return "ns";
  if (HasWord(name, {"us", "micro", "micros", "microseconds"})) return "us";
  if (HasWord(name, {"ms", "milli", "millis", "milliseconds"})) return "ms";
  if (HasWord(name, {"s", "sec", "secs", "seconds"})) return "s";
  std::vector<double> numbers = {0};
  for (RowId row = 0; row < durations.size(); row += durations.size() / 1000 + 1) {
    if (durations[row] >= kFirstValue)
      numbers.push_back(ParseNumber(durations.text(durations[row])).value_or(0));
  }
  std::ranges::sort(numbers);
  const double median = numbers[numbers.size() / 2];
  // As nginx and load balancers write them: 0.012.
  const bool is_in_seconds =
      median < 2 && numbers.back() < 200 &&
      std::ranges::any_of(numbers, [](double it) { return it != std::floor(it); }) &&
      (median < 0.2 || HasWord(name, {"time", "rt"}));
  if (is_in_seconds) return "s";
  return median >= 1e6 ? "ns" : median >= 2e4 ? "us" : "ms";
}

}  // namespace tracelore
