#pragma once

#include <string>
#include <string_view>

namespace tracelore {

// In lower-case hexadecimal.
std::string Md5(std::string_view bytes);
std::string Sha1(std::string_view bytes);
std::string Sha256(std::string_view bytes);

}  // namespace tracelore
