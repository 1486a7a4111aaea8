#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracelore {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string Lower(std::string_view text);
std::string_view Trim(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);
bool Contains(std::string_view text, std::string_view part);
bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices);
bool IsDigits(std::string_view text);
bool IsUtf8(std::string_view bytes);

std::vector<std::string> Split(std::string_view text, std::string_view separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// The lower-case words of an identifier: "http.statusCode" gives http, status, code.
std::vector<std::string> Words(std::string_view name);
bool HasWord(std::string_view name, std::initializer_list<std::string_view> words);

// The whole text as a finite number.
std::optional<double> ParseNumber(std::string_view text);
std::optional<std::int64_t> ParseInteger(std::string_view text);
// The same for one that may be written as 200.0, or between spaces.
std::optional<std::int64_t> ParseWholeNumber(std::string_view text);
// The shortest text that reads back as `number`.
std::string FormatNumber(double number);

// "1,204 traces", "1 trace".
std::string Counted(double count, std::string_view noun);
// "1,204".
std::string Grouped(double count);

// Escapes control characters, so that users' text cannot steer a terminal or break a line.
std::string Printable(std::string_view text);
// Cuts long text at a character boundary and marks the cut.
std::string Abbreviated(std::string_view text, std::size_t max_bytes = 60);

std::size_t EditDistance(std::string_view a, std::string_view b);

std::optional<std::string> DecodeHex(std::string_view text);
std::string EncodeBase64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace tracelore
