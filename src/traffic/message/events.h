#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/http.h"
#include "base/tree.h"

// Server-sent events and JSON lines as trees.
namespace tracelore {

// The bytes of each event of such a stream. The last may be unfinished.
std::vector<std::string_view> SplitEvents(const Headers& headers, std::string_view bytes);

// {"items": [...], "end": [...]}, where the end has the markers that follow the last record. An
// event is its data's members, or else "#data", with "#event", "#id" and "#retry" before them.
// Nothing if a line is none of those, and no comment.
std::optional<Tree> ParseEvents(std::string_view bytes);
std::string FormatEvents(const Tree& events);

std::optional<Tree> ParseJsonLines(std::string_view bytes);
std::string FormatJsonLines(const Tree& lines);

}  // namespace tracelore
