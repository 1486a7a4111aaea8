#include "base/hash.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>

#include <array>
#include <cstdint>

namespace tracelore {
namespace {

template <typename Digest>
std::string Hex(Digest digest, std::string_view bytes) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
  return digest(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), hex.data());
}

}  // namespace

std::string Md5(std::string_view bytes) { return Hex(MD5Data, bytes); }
std::string Sha1(std::string_view bytes) { return Hex(SHA1Data, bytes); }
std::string Sha256(std::string_view bytes) { return Hex(SHA256Data, bytes); }

}  // namespace tracelore
