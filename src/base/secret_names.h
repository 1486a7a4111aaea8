#pragma once

#include <string_view>

namespace tracelore {

// Whether a header, field or attribute of this name holds a password, a token or a key.
bool NamesSecret(std::string_view name);

}  // namespace tracelore
