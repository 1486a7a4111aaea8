#pragma once

#include <string_view>
#include <vector>

namespace tracelore {

// A word of a log line, a text in quotes or brackets, or either after "key=".
struct LogToken {
  std::string_view key;
  std::string_view value;  // Without its quotes or brackets, and with its escapes.
  char opener = 0;         // The quote or bracket, if it has one.
};

// Replaces the content of `tokens`. What nginx lists as "a, b : c" is one token.
void SplitLogLine(std::string_view line, std::vector<LogToken>& tokens);

}  // namespace tracelore
