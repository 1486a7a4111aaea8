#include "base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace tracelore {
namespace {

// Debian builds Abseil with a string_view type of its own.
absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

template <typename Number>
std::optional<Number> ParseWhole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Removes the first word from `name`, with what stands before it. Empty if there is none.
std::string_view TakeWord(std::string_view& name) {
  while (!name.empty() && !absl::ascii_isalnum(name.front())) name.remove_prefix(1);
  std::size_t end = name.empty() ? 0 : 1;
  while (end < name.size() && absl::ascii_isalnum(name[end]) &&
         !(absl::ascii_isupper(name[end]) && absl::ascii_islower(name[end - 1])))
    ++end;
  const std::string_view word = name.substr(0, end);
  name.remove_prefix(end);
  return word;
}

}  // namespace

std::string Lower(std::string_view text) { return absl::AsciiStrToLower(ToAbsl(text)); }

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(ToAbsl(text));
  return {trimmed.data(), trimmed.size()};
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

bool IsUtf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

std::vector<std::string> Split(std::string_view text, std::string_view separator) {
  if (text.empty()) return {""};
  return absl::StrSplit(ToAbsl(text), ToAbsl(separator));
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  return absl::StrJoin(parts, ToAbsl(separator));
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(ToAbsl(text), {{ToAbsl(from), ToAbsl(to)}});
}

std::vector<std::string> Words(std::string_view name) {
  std::vector<std::string> words;
  for (std::string_view word; !(word = TakeWord(name)).empty();) words.push_back(Lower(word));
  return words;
}

bool HasWord(std::string_view name, std::initializer_list<std::string_view> words) {
  for (std::string_view word; !(word = TakeWord(name)).empty();) {
    for (const std::string_view wanted : words) {
      if (wanted.size() == word.size() && EqualsIgnoringCase(word, wanted)) return true;
    }
  }
  return false;
}

std::optional<double> ParseNumber(std::string_view text) {
  const std::optional<double> number = ParseWhole<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> ParseInteger(std::string_view text) {
  return ParseWhole<std::int64_t>(text);
}

std::optional<std::int64_t> ParseWholeNumber(std::string_view text) {
  text = Trim(text);
  const std::size_t point = text.find_last_not_of('0');
  return ParseInteger(point != std::string_view::npos && text[point] == '.' ? text.substr(0, point)
                                                                            : text);
}

std::string FormatNumber(double number) { return fmt::format("{}", number); }

std::string Grouped(double count) {
  std::string digits = std::to_string(std::llround(count));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, std::llround(count) == 1 ? "" : "s");
}

std::string Printable(std::string_view text) {
  const bool is_utf8 = IsUtf8(text);
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (absl::ascii_iscntrl(byte) || (byte > 127 && !is_utf8)) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string Abbreviated(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && (text[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "...";
}

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::optional<std::string> DecodeHex(std::string_view text) {
  if (text.size() % 2 != 0 || !std::ranges::all_of(text, absl::ascii_isxdigit)) return std::nullopt;
  return absl::HexStringToBytes(ToAbsl(text));
}

std::string EncodeBase64(std::string_view bytes) { return absl::Base64Escape(ToAbsl(bytes)); }

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(ToAbsl(text), &bytes)) return std::nullopt;
  return bytes;
}

}  // namespace tracelore
