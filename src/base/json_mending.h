#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tracelore {

// Python and JavaScript write some things that are not JSON. NaN and the infinities become null,
// half a surrogate pair becomes U+FFFD, and an integer beyond 64 bits becomes a string. Lines stay
// as they are. Nothing if the text has none of these.
std::optional<std::string> MendedJson(std::string_view text);

// A document that is cut off, up to the last whole item of its outermost list.
std::string WholeItems(std::string_view text);

}  // namespace tracelore
