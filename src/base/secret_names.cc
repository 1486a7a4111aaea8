#include "base/secret_names.h"

#include <re2/re2.h>
#include <map>

#include "base/text.h"

namespace tracelore {

namespace {

constexpr std::size_t kMaxRemembered = 4096;

bool ReadsAsSecret(std::string_view name) {
  static const RE2 secret(
      "(password|passwd|passphrase|pwd|secret|token|credential|signature|jwt|authorization|cookie|"
      "(api|access|secret|private|auth|subscription)key|sessionid|passwordconfirm(ation)?|"
      "(recovery|backup)code)s?\\d?$|^(pass|pin|sid|sig|x?auth|otp|cvv|cvc)$");
  // Positions in a list, and counts of a language model's tokens.
  static const RE2 harmless(
      "(page|next|continuation|cursor|sync)token$|(max|total|prompt|completion|input|output)"
      "tokens$");
  const std::string joined = Join(Words(name), "");
  return RE2::PartialMatch(joined, secret) && !RE2::PartialMatch(joined, harmless);
}

}  // namespace

// Recordings repeat a few names in every message.
bool NamesSecret(std::string_view name) {
  thread_local std::map<std::string, bool, std::less<>> remembered;
  if (const auto known = remembered.find(name); known != remembered.end()) return known->second;
  const bool is_secret = ReadsAsSecret(name);
  if (remembered.size() < kMaxRemembered && name.size() < 100) remembered.emplace(name, is_secret);
  return is_secret;
}

}  // namespace tracelore
