#include "state/examples/looks.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "state/values/times.h"
#include "virtualize/lexicon.h"

namespace tracelore::state::examples {
namespace {

// Handles and signed links are long, and documents are longer.
constexpr std::size_t kMaxKeyBytes = 1024;

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) {
    return word.size() == text.size() && EqualsIgnoringCase(word, text);
  });
}

// As "id" ends cart_id and cartId, and not valid.
bool EndsInWord(std::string_view name, std::string_view word) {
  if (name.size() < word.size()) return false;
  const std::size_t at = name.size() - word.size();
  return EqualsIgnoringCase(name.substr(at), word) &&
         (at == 0 || !absl::ascii_isalpha(name[at - 1]) ||
          (absl::ascii_isupper(name[at]) && absl::ascii_islower(name[at - 1])));
}

// In lower case, without separators.
std::string Letters(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (absl::ascii_isalnum(c)) letters += absl::ascii_tolower(c);
  }
  return letters;
}

bool HasAnyPart(std::string_view letters, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return Contains(letters, part); });
}

}  // namespace

NameRole NameRoleOf(std::string_view name) {
  if (name.starts_with('_') || name.starts_with('@')) name.remove_prefix(1);
  if (IsAnyOf(name, {"id", "sid", "uid", "uuid", "guid"})) return NameRole::kId;
  if (IsAnyOf(name, {"name", "username", "key", "slug", "login"})) return NameRole::kName;
  for (const std::string_view word : {"id", "ids", "sid", "uuid", "guid", "etag", "arn"}) {
    if (EndsInWord(name, word)) return NameRole::kReference;
  }
  return NameRole::kNone;
}

bool IsKey(const Tree& value) {
  if (value.is_number()) return IsDigits(value.text());
  return value.is_string() && !value.text().empty() && value.text().size() <= kMaxKeyBytes;
}

bool LooksMadeUp(std::string_view text) {
  if (text.size() < 5 || text.find_first_of(" /") != std::string_view::npos) return false;
  // Within one run of letters and digits.
  std::size_t length = 0;
  std::size_t digits = 0;
  std::size_t digits_in_a_row = 0;
  std::size_t hex_in_a_row = 0;
  for (const char c : text) {
    length = absl::ascii_isalnum(c) ? length + 1 : 0;
    digits = length == 0 ? 0 : digits + (absl::ascii_isdigit(c) ? 1 : 0);
    digits_in_a_row = absl::ascii_isdigit(c) ? digits_in_a_row + 1 : 0;
    hex_in_a_row = absl::ascii_isxdigit(c) ? hex_in_a_row + 1 : 0;
    if ((length >= 8 && digits >= 2) || (length >= 16 && digits >= 1) || length >= 40 ||
        digits_in_a_row >= 5 || hex_in_a_row >= 8)
      return IsDigits(text) || !IsInstant(text);
  }
  return false;
}

bool IsTelling(std::string_view text) {
  return text.size() > 4 || (text.size() > 2 && !IsDigits(text));
}

bool IsInstant(std::string_view text) {
  return text.size() >= 10 && (absl::ascii_isdigit(text[0]) || text[3] == ',') &&
         !std::isnan(ReadInstant(text, ParseNumber(text).value_or(NAN)));
}

bool NamesPerCallValue(std::string_view name) {
  const std::string letters = Letters(name);
  return name == "_" || NamesRetryKey(name) ||
         IsOneOf(letters, {"sig", "xdate", "xamzdate", "xmsdate", "xgoogdate", "xamzcredential",
                           "xgoogcredential", "baggage", "b3"}) ||
         HasAnyPart(letters, {"signature", "nonce", "timestamp", "requestid", "correlationid",
                              "invocationid", "traceid", "spanid", "sentrytrace", "cachebust"});
}

bool NamesRetryKey(std::string_view name) {
  return HasAnyPart(Letters(name), {"idempoten", "clienttoken", "requesttoken"});
}

bool NamesCount(std::string_view name) {
  return HasWord(name, lexicon::kResultCountWords) ||
         HasAnyPart(Letters(name), {"numberof", "keycount", "totalcount"});
}

bool NamesNextToken(std::string_view name) {
  return HasWord(name, {"next"}) && HasWord(name, {"token"});
}

bool NamesSize(std::string_view name) { return HasWord(name, lexicon::kSizeWords); }

bool NamesVersion(std::string_view name) { return IsOneOf(Letters(name), lexicon::kVersionFields); }

}  // namespace tracelore::state::examples
