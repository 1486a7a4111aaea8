#include "traces/formats/log_tokens.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace tracelore {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::size_t KeyLength(std::string_view text) {
  if (!absl::ascii_isalpha(text[0]) && text[0] != '_' && text[0] != '@') return 0;
  const auto* end = std::find_if(text.begin() + 1, text.end(), [](char c) {
    return !absl::ascii_isalnum(c) && c != '_' && c != '.' && c != '-';
  });
  return end != text.end() && *end == '=' ? end - text.begin() : 0;
}

// Of the closing mark, which a blank follows. Npos if there is none.
std::size_t ClosingPlace(std::string_view text, char closer) {
  for (std::size_t at = text.find(closer, 1); at != text.npos; at = text.find(closer, at + 1)) {
    const std::size_t escapes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (escapes % 2 == 0 && (at + 1 == text.size() || IsBlank(text[at + 1]))) return at;
    // As in [::1]:8080.
    if (closer != '"') break;
  }
  return text.npos;
}

std::size_t WordLength(std::string_view text) {
  for (std::size_t end = 0;; ++end) {
    end = std::find_if(text.begin() + end, text.end(), IsBlank) - text.begin();
    if (end == 0 || end + 1 >= text.size()) return end;
    if (text.substr(end).starts_with(" : ")) {
      end += 2;
    } else if (text[end - 1] != ',' ||
               (!absl::ascii_isdigit(text[end + 1]) && text[end + 1] != '-')) {
      return end;
    }
  }
}

}  // namespace

void SplitLogLine(std::string_view line, std::vector<LogToken>& tokens) {
  tokens.clear();
  while (true) {
    while (!line.empty() && IsBlank(line[0])) line.remove_prefix(1);
    if (line.empty()) return;
    LogToken& token = tokens.emplace_back();
    if (const std::size_t length = KeyLength(line); length > 0) {
      token.key = line.substr(0, length);
      line.remove_prefix(length + 1);
    }
    const char first = line.empty() ? ' ' : line[0];
    const char closer = first == '"' ? '"' : first == '[' ? ']' : first == '{' ? '}' : '\0';
    if (const std::size_t end = closer != 0 ? ClosingPlace(line, closer) : line.npos;
        end != line.npos) {
      token.value = line.substr(1, end - 1);
      token.opener = first;
      line.remove_prefix(end + 1);
    } else {
      token.value = line.substr(0, WordLength(line));
      line.remove_prefix(token.value.size());
    }
  }
}

}  // namespace tracelore
