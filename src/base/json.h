#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// Nothing if the text is not one JSON value, or nests too deeply.
std::optional<Tree> ParseJson(std::string_view text);

// The same for a file that people edit, which may have comments.
std::optional<Tree> ParseCommentedJson(std::string_view text);
// Quicker than parsing it.
bool IsJson(std::string_view text);

// The binary kin of JSON. Bytes inside them are {"$bytes": BASE64}.
enum class BinaryJson : std::uint8_t { kMessagePack, kCbor };
// Nothing if the bytes are not one such value, or if it has a key that is no text.
std::optional<Tree> ParseBinaryJson(BinaryJson format, std::string_view bytes);
std::string ToBinaryJson(BinaryJson format, const Tree& tree);

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string ToJson(const Tree& tree);
// The same for one string, for those who cannot afford a tree.
void AppendQuoted(std::string_view text, std::string& out);

// The error for text that a bulk parser rejected, with the line and column of the flaw.
// `first_line` is the line of `file` on which the text starts.
Status ExplainBadJson(std::string_view text, std::string_view file, std::size_t first_line = 1);

}  // namespace tracelore
