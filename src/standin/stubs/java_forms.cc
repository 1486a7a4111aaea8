#include "standin/stubs/java_forms.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

absl::Time ToAbslTime(Time time) { return absl::FromUnixNanos(time.time_since_epoch().count()); }
Time FromAbslTime(absl::Time time) { return Time(Duration(absl::ToUnixNanos(time))); }
Time FromUtc(absl::CivilSecond civil) {
  return FromAbslTime(absl::FromCivil(civil, absl::UTCTimeZone()));
}

// What a run of one letter stands for, in the language of strftime.
std::string TimeField(char letter, std::size_t count) {
  static const std::map<char, std::string> simple = {{'H', "%H"}, {'h', "%I"}, {'m', "%M"},
                                                     {'s', "%S"}, {'a', "%p"}, {'Z', "%z"},
                                                     {'z', "%Z"}, {'D', "%j"}};
  if (simple.contains(letter)) return simple.at(letter);
  if (Contains("yYu", std::string(1, letter))) return count == 2 ? "%y" : "%Y";
  if (letter == 'M') return count >= 4 ? "%B" : count == 3 ? "%b" : count == 2 ? "%m" : "%-m";
  if (letter == 'd') return count == 1 ? "%-d" : "%d";
  if (letter == 'E') return count >= 4 ? "%A" : "%a";
  if (letter == 'S') return fmt::format("%E{}f", count);
  return letter == 'X' || letter == 'x' ? (count == 2 ? "%z" : "%Ez") : std::string(count, letter);
}

std::string ToStrftime(std::string_view pattern, bool is_utc) {
  std::string format;
  bool is_quoted = false;
  for (std::size_t i = 0; i < pattern.size();) {
    const char c = pattern[i];
    const bool is_field = !is_quoted && absl::ascii_isalpha(c);
    const std::size_t count =
        is_field ? std::min(pattern.find_first_not_of(c, i), pattern.size()) - i : 1;
    if (is_field) {
      format += c == 'X' && is_utc ? "Z" : TimeField(c, count);
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else {
      format += c == '%' ? "%%" : std::string(1, c);
    }
    i += count;
  }
  return format;
}

// With what follows the backslash. Empty if RE2 spells it alike.
std::string_view ClassOfEscape(std::string_view rest, std::size_t& length) {
  static const std::map<std::string, std::string_view> classes = {
      {"p{Alpha}", "[:alpha:]"},   {"p{Alnum}", "[:alnum:]"}, {"p{Digit}", "[:digit:]"},
      {"p{Lower}", "[:lower:]"},   {"p{Upper}", "[:upper:]"}, {"p{Punct}", "[:punct:]"},
      {"p{Space}", "[:space:]"},   {"p{Blank}", "[:blank:]"}, {"p{Print}", "[:print:]"},
      {"p{XDigit}", "[:xdigit:]"}, {"p{Graph}", "[:graph:]"}, {"p{ASCII}", "[:ascii:]"},
      {"p{Cntrl}", "[:cntrl:]"},   {"h", "[:blank:]"}};
  for (const auto& [name, posix] : classes) {
    length = name.size();
    if (rest.starts_with(name)) return posix;
  }
  return "";
}

// Appends the escape that starts the text, and gives its length.
std::size_t AddEscape(std::string_view text, bool is_in_class, std::string& out) {
  if (text.starts_with("\\Q")) {
    const std::size_t end = std::min(text.find("\\E"), text.size());
    out += RE2::QuoteMeta(text.substr(2, end - 2));
    return end + 2;
  }
  if (text.starts_with("\\u") && text.size() >= 6) {
    out += fmt::format("\\x{{{}}}", text.substr(2, 4));
    return 6;
  }
  std::size_t length = 0;
  const std::string_view posix = ClassOfEscape(text.substr(1), length);
  out += posix.empty() ? std::string(text.substr(0, 2))
         : is_in_class ? std::string(posix)
                       : fmt::format("[{}]", posix);
  return posix.empty() ? 2 : 1 + length;
}

}  // namespace

std::optional<std::string> FromJavaRegex(std::string_view pattern) {
  std::string out;
  int classes = 0;
  for (std::size_t i = 0; i < pattern.size();) {
    const std::string_view rest = pattern.substr(i);
    if (rest[0] == '\\') {
      i += AddEscape(rest, classes > 0, out);
      continue;
    }
    ++i;
    if (classes > 0 && (rest.starts_with("&&") || rest.starts_with("[^"))) return std::nullopt;
    const bool closes =
        rest[0] == ']' && classes > 0 && !out.ends_with('[') && !out.ends_with("[^");
    // A class within a class only adds its members.
    if ((rest[0] == '[' && classes++ > 0) || (closes && --classes > 0)) continue;
    if (classes == 0 && out.ends_with("(?") && rest.size() > 1 && rest[0] == '<' &&
        absl::ascii_isalpha(rest[1]))
      out += 'P';
    out += rest[0];
  }
  return out;
}

std::string AsJavaText(const std::string& bytes) {
  return IsUtf8(bytes) ? bytes : ParseJson(ToJson(bytes)).value_or(Tree()).text();
}

std::string AsJavaNumber(const std::string& spelling) {
  // It keeps all digits of what a double cannot hold.
  constexpr std::size_t kLongestDouble = 18;
  if (spelling.find_first_of(".eE") == std::string::npos || spelling.size() > kLongestDouble)
    return spelling;
  const std::string shortest = FormatNumber(ParseNumber(spelling).value_or(0));
  return shortest.find_first_of(".e") == std::string::npos ? shortest + ".0" : shortest;
}

std::string FormatJavaTime(Time time, std::string_view pattern, const std::string& zone) {
  if (pattern == "unix") return std::to_string(absl::ToUnixSeconds(ToAbslTime(time)));
  if (pattern == "epoch") return std::to_string(absl::ToUnixMillis(ToAbslTime(time)));
  absl::TimeZone place = absl::UTCTimeZone();
  // The library takes the name for that of a file.
  static const RE2 plain(R"([A-Z][\w+-]*(/[A-Z][\w+-]*)*)");
  if (RE2::FullMatch(zone, plain)) absl::LoadTimeZone(zone, &place);
  const bool is_utc = place.At(ToAbslTime(time)).offset == 0;
  return absl::FormatTime(
      ToStrftime(pattern.empty() ? "yyyy-MM-dd'T'HH:mm:ssXXX" : pattern, is_utc), ToAbslTime(time),
      place);
}

std::optional<Time> ParseJavaTime(const std::string& text, std::string_view pattern) {
  if (pattern == "unix" || pattern == "epoch") {
    const std::optional<std::int64_t> count = ParseInteger(text);
    if (!count) return std::nullopt;
    return FromAbslTime(pattern == "unix" ? absl::FromUnixSeconds(*count)
                                          : absl::FromUnixMillis(*count));
  }
  if (pattern.empty()) {
    const std::optional<Time> time = ParseTimestamp(text.size() == 10 ? text + "T00:00:00Z" : text);
    return time ? time : ParseHttpDate(text);
  }
  absl::Time time;
  if (!absl::ParseTime(ReplaceAll(ToStrftime(pattern, false), "%-", "%"), text, &time, nullptr))
    return std::nullopt;
  return FromAbslTime(time);
}

std::optional<Time> Shifted(Time time, std::string_view offset) {
  static const RE2 form(R"((?i)\s*\+?(-?\d{1,9})\s*(second|minute|hour|day|month|year)s?\s*)");
  std::int64_t count = 0;
  std::string unit;
  if (!RE2::FullMatch(offset, form, &count, &unit)) return std::nullopt;
  unit = Lower(unit);
  static const std::map<std::string, std::int64_t> seconds = {
      {"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86'400}};
  if (seconds.contains(unit))
    return FromAbslTime(ToAbslTime(time) + absl::Seconds(count * seconds.at(unit)));
  const absl::CivilDay day = absl::ToCivilDay(ToAbslTime(time), absl::UTCTimeZone());
  const absl::CivilMonth month = absl::CivilMonth(day) + (unit == "year" ? 12 * count : count);
  const absl::CivilDay same =
      std::min(absl::CivilDay(month) + (day.day() - 1), absl::CivilDay(month + 1) - 1);
  return FromAbslTime(ToAbslTime(time) + absl::Hours(24 * (same - day)));
}

std::optional<Time> Truncated(Time time, std::string_view start) {
  const absl::CivilSecond now = absl::ToCivilSecond(ToAbslTime(time), absl::UTCTimeZone());
  const absl::CivilMonth month(now);
  const absl::CivilYear year(now);
  const std::map<std::string, absl::CivilSecond> starts = {
      {"first second of minute", absl::CivilMinute(now)},
      {"first minute of hour", absl::CivilHour(now)},
      {"first hour of day", absl::CivilDay(now)},
      {"first day of month", month},
      {"first day of next month", month + 1},
      {"last day of month", absl::CivilDay(month + 1) - 1},
      {"first day of year", year},
      {"first day of next year", year + 1},
      {"last day of year", absl::CivilDay(year + 1) - 1}};
  const auto found = starts.find(Join(Words(start), " "));
  return found == starts.end() ? std::nullopt : std::optional(FromUtc(found->second));
}

}  // namespace tracelore
