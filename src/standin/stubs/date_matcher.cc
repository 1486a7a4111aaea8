#include "standin/stubs/date_matcher.h"

#include <algorithm>

#include "standin/stubs/java_forms.h"

namespace tracelore {
namespace {

std::optional<Time> MaybeTruncated(std::optional<Time> time, const Tree& start) {
  return time && IsGiven(start) ? Truncated(*time, start.text()) : time;
}

// Nothing if a part of it cannot be read.
std::optional<Time> ExpectedTime(const Tree& json, const std::string& kind) {
  const std::string& text = json[kind].text();
  const bool is_relative = text.starts_with("now");
  std::string offset = is_relative ? text.substr(3) : "";
  if (IsGiven(json["expectedOffset"]))
    offset = json["expectedOffset"].text() + " " + json["expectedOffsetUnit"].text();
  std::optional<Time> time = is_relative ? SystemTime() : ParseJavaTime(text, "");
  const bool truncates_last = json["applyTruncationLast"].is_true();
  if (!truncates_last) time = MaybeTruncated(time, json["truncateExpected"]);
  if (time && !offset.empty()) time = Shifted(*time, offset);
  return truncates_last ? MaybeTruncated(time, json["truncateExpected"]) : time;
}

}  // namespace

StatusOr<Matcher> ReadDateMatcher(const Tree& json, const std::string& kind,
                                  const std::string& at) {
  if (!MaybeTruncated(ExpectedTime(json, kind), json["truncateActual"]))
    return BadStub(at, "this date, or its offset or truncation, is not supported");
  return [json, kind](const std::vector<std::string>& values) {
    const std::optional<Time> expected = ExpectedTime(json, kind);
    return std::ranges::any_of(values, [&](const std::string& value) {
      const std::optional<Time> actual =
          MaybeTruncated(ParseJavaTime(value, json["actualFormat"].text()), json["truncateActual"]);
      return actual && (kind == "before"  ? actual < expected
                        : kind == "after" ? actual > expected
                                          : actual == expected);
    });
  };
}

}  // namespace tracelore
