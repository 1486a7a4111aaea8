#include "base/hash.h"

#include <absl/strings/escaping.h>
#include <md5.h>
#include <openssl/evp.h>
#include <sha1.h>

#include <fmt/core.h>
#include <zlib.h>
#include <array>
#include <cstdint>
#include <new>

namespace tracelore {
namespace {

template <typename Digest>
std::string Hex(Digest digest, std::string_view bytes) {
  std::array<char, SHA1_DIGEST_STRING_LENGTH> hex{};
  return digest(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), hex.data());
}

}  // namespace

std::string Md5(std::string_view bytes) { return Hex(MD5Data, bytes); }
std::string Sha1(std::string_view bytes) { return Hex(SHA1Data, bytes); }

// Whole files pass through this one, and OpenSSL has the processor's instructions for it.
std::string Sha256(std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, EVP_sha256(), nullptr) != 1)
    throw std::bad_alloc();
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), size});
}

std::string Crc32(std::string_view bytes) {
  return fmt::format("{:08x}",
                     crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string Hmac(const char* digest, std::string_view key, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> code{};
  std::size_t size = 0;
  EVP_Q_mac(nullptr, "HMAC", nullptr, digest, nullptr, key.data(), key.size(),
            reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), code.data(),
            code.size(), &size);
  return {reinterpret_cast<const char*>(code.data()), size};
}

std::uint32_t SlowHash(std::string_view secret, std::string_view salt) {
  constexpr std::uint64_t kCost = 1024;
  constexpr std::uint64_t kBlockSize = 8;
  std::array<unsigned char, 4> key{};
  if (EVP_PBE_scrypt(secret.data(), secret.size(),
                     reinterpret_cast<const unsigned char*>(salt.data()), salt.size(), kCost,
                     kBlockSize, 1, 0, key.data(), key.size()) != 1)
    throw std::bad_alloc();
  std::uint32_t hash = 0;
  for (const unsigned char byte : key) hash = hash << 8 | byte;
  return hash;
}

}  // namespace tracelore
