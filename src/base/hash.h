#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tracelore {

// In lower-case hexadecimal.
std::string Md5(std::string_view bytes);
std::string Sha1(std::string_view bytes);
std::string Sha256(std::string_view bytes);
std::string Crc32(std::string_view bytes);

// The bytes of an HMAC. `digest` is SHA1, SHA256 or SHA512.
std::string Hmac(const char* digest, std::string_view key, std::string_view bytes);

// By scrypt, in a megabyte and about two milliseconds, so that trying many guesses is dear.
std::uint32_t SlowHash(std::string_view secret, std::string_view salt);

}  // namespace tracelore
