#include "state/examples/digests.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "state/examples/example.h"

namespace tracelore::state::examples {
namespace {

std::string InBase64(const std::string& hex) { return EncodeBase64(absl::HexStringToBytes(hex)); }

std::string Md5InBase64(std::string_view text) { return InBase64(Md5(text)); }
std::string Sha1InBase64(std::string_view text) { return InBase64(Sha1(text)); }
std::string Sha256InBase64(std::string_view text) { return InBase64(Sha256(text)); }
std::string Crc32InBase64(std::string_view text) { return InBase64(Crc32(text)); }
// As Git names a file's content.
std::string BlobId(std::string_view text) {
  return Sha1("blob " + std::to_string(text.size()) + '\0' + std::string(text));
}

struct DigestFunction {
  std::string (*of)(std::string_view text);
  std::size_t length;  // Of its results; 0 if that varies.
};

constexpr std::array<DigestFunction, 9> kDigestFunctions = {{{Md5, 32},
                                                             {Sha1, 40},
                                                             {BlobId, 40},
                                                             {Sha256, 64},
                                                             {Md5InBase64, 24},
                                                             {Sha1InBase64, 28},
                                                             {Sha256InBase64, 44},
                                                             {Crc32InBase64, 8},
                                                             {EncodeBase64, 0}}};

// A CRC-32 in base 64.
constexpr std::size_t kShortestDigest = 8;

// The texts in answers that could be digests, and the lengths that those have.
struct DigestCandidates {
  absl::flat_hash_set<Hash> shown;
  std::set<std::size_t> lengths = {0};

  void Add(std::string_view part) {
    if (part.size() < kShortestDigest) return;
    const bool encoded = part.ends_with('=') || LooksMadeUp(part);
    if (!encoded && part.size() % 4 != 0) return;
    shown.insert(StableHash(part));
    if (encoded) lengths.insert(part.size());
  }
};

}  // namespace

Digests FindDigests(std::span<const Example> examples) {
  DigestCandidates candidates;
  for (const Example& example : examples) {
    for (const Datum& datum : example.answered->data) {
      for (const std::string_view part : PartsOf(datum.text())) candidates.Add(part);
      candidates.Add(datum.text());
    }
  }

  Digests digests;
  absl::flat_hash_set<Hash> tried;
  const auto attempt = [&](std::string_view text) {
    if (!tried.insert(StableHash(text)).second) return;
    for (const auto& [of, length] : kDigestFunctions) {
      if (!candidates.lengths.contains(length)) continue;
      if (const Hash digest = StableHash(of(text)); candidates.shown.contains(digest))
        digests.try_emplace(digest, Digest{of, text});
    }
  };
  for (const Example& example : examples) {
    if (example.asked().reads) {
      attempt(example.exchange->response.body);
      continue;
    }
    attempt(example.asked().raw.text());
    for (const Datum& datum : example.asked().data) {
      if (datum.part == Datum::Part::kBody && datum.value->is_string()) attempt(datum.text());
    }
  }
  return digests;
}

}  // namespace tracelore::state::examples
