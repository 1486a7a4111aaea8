#include "base/templates.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

namespace tracelore {
namespace {

std::string SqlWithoutLiterals(std::string sql) {
  static const RE2 literal(R"('(?:[^']|'')*(?:'|$)|\$?\b\d+(?:\.\d+)?\b)", RE2::Latin1);
  static const RE2 list(R"(\?(?:\s*,\s*\?)+)", RE2::Latin1);
  static const RE2 rows(R"(\(\?\)(?:\s*,\s*\(\?\))+)", RE2::Latin1);
  RE2::GlobalReplace(&sql, literal, "?");
  RE2::GlobalReplace(&sql, list, "?");
  RE2::GlobalReplace(&sql, rows, "(?)");
  return sql;
}

bool IsInWord(char c) { return absl::ascii_isalnum(c) || Contains("_-.@%+", {&c, 1}); }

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
  return Contains(word, "@") ||
         (std::ranges::any_of(word, absl::ascii_isdigit) && !RE2::FullMatch(word, name));
}

std::string WithoutIds(std::string_view text) {
  static const RE2 sql(
      R"((?is)\s*(select\s.*\bfrom|insert\s+into|update\s.*\bset|delete\s+from)\s)", RE2::Latin1);
  // What comes before the path, and the path.
  static const RE2 target(R"(((?:[A-Z]+ )?(?:\w+://[^/\s?]*)?)(/[^\s?#]*)(?:[?#]\S*)?( HTTP/\S+)?)",
                          RE2::Latin1);
  if (re2::StringPiece start(text); RE2::Consume(&start, sql))
    return SqlWithoutLiterals(std::string(text));
  std::string result;
  if (re2::StringPiece path; RE2::FullMatch(text, target, &result, &path)) text = path;
  while (!text.empty()) {
    const std::size_t length = std::ranges::find_if_not(text, IsInWord) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    length > 0 && LooksGenerated(word) ? result.append("{id}").append(Ending(word))
                                       : result.append(word);
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace tracelore
