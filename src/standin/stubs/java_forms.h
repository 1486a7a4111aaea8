#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

// Stubs are written for Java, which spells some things in its own way.
namespace tracelore {

// The same expression for RE2. Nothing where RE2 would accept it and mean something else.
std::optional<std::string> FromJavaRegex(std::string_view pattern);

// As Java decodes bytes: those that are not UTF-8 become U+FFFD.
std::string AsJavaText(const std::string& bytes);

// A number of JSON as Java prints it after parsing: 1.50 is 1.5.
std::string AsJavaNumber(const std::string& spelling);

// `pattern` is one of SimpleDateFormat, or `unix` or `epoch`. An empty one is RFC 3339, and an
// empty zone is UTC.
std::string FormatJavaTime(Time time, std::string_view pattern, const std::string& zone = "");
std::optional<Time> ParseJavaTime(const std::string& text, std::string_view pattern);

// By an offset such as "3 days" or "-1 months". Nothing if it is none.
std::optional<Time> Shifted(Time time, std::string_view offset);

// To a start such as "first day of month". Nothing if it is none.
std::optional<Time> Truncated(Time time, std::string_view start);

}  // namespace tracelore
