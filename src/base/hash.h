#pragma once

#include <string>
#include <string_view>

namespace tracelore {

// In lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

}  // namespace tracelore
