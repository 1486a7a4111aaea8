#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// Nothing if the text is not one JSON value, or nests too deeply.
std::optional<Tree> ParseJson(std::string_view text);

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string ToJson(const Tree& tree);

// The error for text that a bulk parser rejected, with the line and column of the flaw.
// `first_line` is the line of `file` on which the text starts.
Status ExplainBadJson(std::string_view text, std::string_view file, std::size_t first_line = 1);

}  // namespace tracelore
