#include "traffic/redaction/redaction.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "traffic/redaction/secret_sites.h"

namespace tracelore {
namespace {

// The characters that may stand in for `c`.
std::string_view Alphabet(const char& c, bool is_hex, bool is_first) {
  if (absl::ascii_isdigit(c)) return is_first ? "123456789" : "0123456789";
  if (absl::ascii_isupper(c)) return is_hex ? "ABCDEF" : "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (Contains("-_.+/=:\\", {&c, 1})) return {&c, 1};
  return is_hex ? "abcdef" : "abcdefghijklmnopqrstuvwxyz";
}

}  // namespace

std::string Pseudonym(std::string_view secret) {
  const bool is_hex = secret.find_first_not_of("0123456789abcdefABCDEF-") == std::string_view::npos;
  std::string noise = Sha256(fmt::format("tracelore pseudonym {}", secret));
  std::string pseudonym;
  for (std::size_t i = 0; i < secret.size(); ++i) {
    if (i % 32 == 0) noise = Sha256(noise);
    const std::string_view alphabet = Alphabet(secret[i], is_hex, i == 0);
    pseudonym += alphabet[std::stoul(noise.substr(2 * (i % 32), 2), nullptr, 16) % alphabet.size()];
  }
  return pseudonym;
}

void Substitutions::Add(const std::string& from, const std::string& to) {
  if (from.size() < kMinBytes) return;
  replacements_[from] = to;
  lengths_by_prefix_[from.substr(0, kMinBytes)].insert(from.size());
}

void Substitutions::Apply(std::string& text) const {
  if (replacements_.empty()) return;
  for (std::size_t at = 0; at + kMinBytes <= text.size(); ++at) {
    const auto lengths = lengths_by_prefix_.find(absl::string_view(&text[at], kMinBytes));
    if (lengths == lengths_by_prefix_.end()) continue;
    for (const std::size_t length : lengths->second) {
      const auto found = replacements_.find(text.substr(at, length));
      if (found == replacements_.end()) continue;
      text.replace(at, length, found->second);
      at += found->second.size() - 1;
      break;
    }
  }
}

std::set<std::string> Redact(std::vector<Session>& sessions) {
  std::set<std::string> brought;
  Substitutions everywhere;
  for (Session& session : sessions) {
    std::set<std::string> issued;
    const auto hide = [&](const std::string& secret) {
      std::string pseudonym = Pseudonym(secret);
      everywhere.Add(secret, pseudonym);
      return pseudonym;
    };
    for (Exchange& exchange : session.exchanges) {
      RewriteSecrets(exchange.request, [&](const std::string& secret) {
        if (!issued.contains(secret)) brought.insert(Pseudonym(secret));
        return hide(secret);
      });
      RewriteSecrets(exchange.response, [&](const std::string& secret) {
        issued.insert(secret);
        return hide(secret);
      });
    }
  }
  for (Session& session : sessions) {
    for (Exchange& exchange : session.exchanges) {
      everywhere.Apply(exchange.request.target);
      everywhere.ApplyToContent(exchange.request);
      everywhere.ApplyToContent(exchange.response);
    }
  }
  return brought;
}

}  // namespace tracelore
