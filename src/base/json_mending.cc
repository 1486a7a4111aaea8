#include "base/json_mending.h"

#include <vector>

#include <tuple>
#include "base/spellings.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kEscapeBytes = 6;
// Every integer of fewer digits fits.
constexpr std::size_t kTooManyDigits = 20;

// Of the escape that starts the text: 1 for a first half, 2 for a second, and otherwise 0.
int SurrogateHalf(std::string_view text) {
  if (text.size() < kEscapeBytes || !EqualsIgnoringCase(text.substr(0, 3), "\\ud")) return 0;
  return Contains("89abAB", text.substr(3, 1))     ? 1
         : Contains("cdefCDEF", text.substr(3, 1)) ? 2
                                                   : 0;
}

// Returns the place of the closing quote, or of the end of the line.
std::size_t MendString(std::string_view text, std::size_t at, std::vector<Edit>& edits) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] != '\\') continue;
    const int half = SurrogateHalf(text.substr(at));
    if (half == 1 && SurrogateHalf(text.substr(at + kEscapeBytes)) == 2) {
      at += kEscapeBytes;
    } else if (half != 0) {
      edits.push_back({at, kEscapeBytes, "\\ufffd"});
    }
    ++at;
  }
  return at;
}

}  // namespace

std::optional<std::string> MendedJson(std::string_view text) {
  std::vector<Edit> edits;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      at = MendString(text, at, edits);
    } else if (!Contains("{}[],: \t\r\n", text.substr(at, 1))) {
      const std::string_view word = text.substr(at, text.find_first_of("{}[],:\" \t\r\n", at) - at);
      const std::string_view bare = word.substr(word.starts_with('-') ? 1 : 0);
      if (IsOneOf(bare, {"NaN", "nan", "Infinity", "inf"}))
        edits.push_back({at, word.size(), "null"});
      if (IsDigits(bare) && word.size() >= kTooManyDigits)
        edits.push_back({at, word.size(), "\"" + std::string(word) + "\""});
      at += word.size() - 1;
    }
  }
  return edits.empty() ? std::nullopt : std::optional(Edited(text, edits));
}

std::string WholeItems(std::string_view text) {
  std::string closers;
  std::size_t end = 0;
  std::string closers_at_end;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '{' || text[i] == '[') {
      closers += text[i] == '{' ? '}' : ']';
    } else if ((text[i] == '}' || text[i] == ']') && !closers.empty()) {
      closers.pop_back();
      if (closers.ends_with(']') && closers.find(']') + 1 == closers.size())
        std::tie(end, closers_at_end) = std::pair(i + 1, closers);
    }
  }
  return std::string(text.substr(0, end)).append(closers_at_end.rbegin(), closers_at_end.rend());
}

}  // namespace tracelore
