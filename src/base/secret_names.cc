#include "base/secret_names.h"

#include <re2/re2.h>

#include "base/text.h"

namespace tracelore {

bool NamesSecret(std::string_view name) {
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

}  // namespace tracelore
