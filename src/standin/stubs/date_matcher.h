#pragma once

#include "standin/stubs/matcher.h"

namespace tracelore {

// `kind` is before, after or equalToDateTime. "now" is that of the system's clock.
StatusOr<Matcher> ReadDateMatcher(const Tree& json, const std::string& kind, const std::string& at);

}  // namespace tracelore
