#include "base/templates.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

namespace tracelore {
namespace {

bool IsSql(std::string_view text) {
  static const RE2 sql(
      R"((?is)\s*(select\s.*\bfrom|insert\s+into|update\s.*\bset|delete\s+from)\s)", RE2::Latin1);
  re2::StringPiece start(text);
  return RE2::Consume(&start, sql);
}

std::string SqlWithoutLiterals(std::string sql) {
  static const RE2 literal(R"('(?:[^']|'')*(?:'|$)|\$?\b\d+(?:\.\d+)?\b)", RE2::Latin1);
  static const RE2 list(R"(\?(?:\s*,\s*\?)+)", RE2::Latin1);
  static const RE2 rows(R"(\(\?\)(?:\s*,\s*\(\?\))+)", RE2::Latin1);
  RE2::GlobalReplace(&sql, literal, "?");
  RE2::GlobalReplace(&sql, list, "?");
  RE2::GlobalReplace(&sql, rows, "(?)");
  return sql;
}

bool IsInWord(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.' || c == '@' || c == '%' ||
         c == '+';
}

// Where the path starts in a URL or a request line. Npos in any other text.
std::size_t TargetStart(std::string_view text) {
  const std::size_t method = std::ranges::find_if_not(text, absl::ascii_isupper) - text.begin();
  const std::size_t first = method > 0 && text.substr(method).starts_with(' ') ? method + 1 : 0;
  const std::size_t end = std::min(text.find(' ', first), text.size());
  if (first == end || (end < text.size() && !text.substr(end).starts_with(" HTTP/")))
    return text.npos;
  if (text[first] == '/') return first;
  const std::size_t scheme = text.substr(0, end).find("://", first);
  return scheme == text.npos ? scheme : std::min(text.find_first_of("/?", scheme + 3), end);
}

// A format stays, as in 7.json, and so does the full stop after a word.
std::string_view Ending(std::string_view word) {
  const std::size_t dot = word.rfind('.');
  if (dot == std::string_view::npos || Contains(word, "@")) return "";
  return std::ranges::all_of(word.substr(dot + 1), absl::ascii_isalpha) ? word.substr(dot) : "";
}

}  // namespace

bool LooksGenerated(std::string_view word) {
  static const RE2 name(
      R"((?i)v\d+(\.\d+)*([a-z]+\d*)?|[a-z_.-]+\d{1,3}(\.[a-z]+)?|[a-z]+\ds|\d[a-z]{2})");
  return Contains(word, "@") || (!word.empty() && IsDigits(word)) ||
         (std::ranges::any_of(word, absl::ascii_isdigit) && !RE2::FullMatch(word, name));
}

std::string WithoutIds(std::string_view text) {
  const std::size_t start = TargetStart(text);
  if (start == text.npos && IsSql(text)) return SqlWithoutLiterals(std::string(text));
  std::string result;
  if (start != text.npos) {
    result = text.substr(0, start);
    text = text.substr(start, text.find_first_of(" ?#", start) - start);
  }
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, IsInWord) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    length > 0 && LooksGenerated(word) ? result.append("{id}").append(Ending(word))
                                       : result.append(word);
    text.remove_prefix(word.size());
  }
  return result;
}

bool IsUrlOrSql(std::string_view text) { return TargetStart(text) != text.npos || IsSql(text); }

}  // namespace tracelore
