#include "traffic/redaction/secret_sites.h"

#include <re2/re2.h>

#include "base/text.h"
#include "base/url.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

bool NamesSecret(std::string_view name) {
  static const RE2 secret(
      "(password|passwd|passphrase|pwd|secret|token|credentials?|signature|jwt|authorization|"
      "(api|access|secret|private|auth|subscription)key|sessionid|passwordconfirm(ation)?)\\d?$|"
      "^(pass|pin|sid|sig|auth|otp|cvv|cvc)$");
  return RE2::PartialMatch(Join(Words(name), ""), secret);
}

std::string Apply(const SecretRewrite& rewrite, std::string_view secret) {
  return secret.empty() ? "" : rewrite(std::string(secret));
}

// The user name of Basic credentials stays, since services often show it.
std::string RewriteCredentials(std::string_view value, const SecretRewrite& rewrite) {
  const std::string scheme(value.substr(0, value.find(' ') + 1));
  const std::string_view credentials = value.substr(scheme.size());
  const std::string pair =
      EqualsIgnoringCase(scheme, "basic ") ? DecodeBase64(credentials).value_or("") : "";
  const std::size_t colon = pair.find(':');
  if (colon == std::string::npos) return scheme + Apply(rewrite, credentials);
  // An API key may be sent as the user name, with no password.
  const bool user_is_secret = colon + 1 == pair.size();
  return scheme + EncodeBase64(user_is_secret ? Apply(rewrite, pair.substr(0, colon)) + ":"
                                              : pair.substr(0, colon + 1) +
                                                    Apply(rewrite, pair.substr(colon + 1)));
}

std::string RewriteCookies(std::string_view value, bool first_only, const SecretRewrite& rewrite) {
  std::vector<std::string> pairs = Split(value, ";");
  for (std::string& pair : pairs) {
    const std::size_t start = pair.find('=') + 1;
    if (start > 0) pair = pair.substr(0, start) + Apply(rewrite, pair.substr(start));
    if (first_only) break;
  }
  return Join(pairs, ";");
}

void RewriteQuery(std::string& url, const SecretRewrite& rewrite) {
  const std::size_t mark = url.find_first_of("?#");
  if (mark == std::string::npos) return;
  std::vector<std::string> pairs = Split(url.substr(mark + 1), "&");
  for (std::string& pair : pairs) {
    const std::vector<Field> field = ParseForm(pair);
    if (field.empty() || !NamesSecret(field[0].name)) continue;
    const std::string rewritten = Apply(rewrite, field[0].value);
    if (rewritten != field[0].value) pair = FormatForm({{field[0].name, rewritten}});
  }
  url = url.substr(0, mark + 1) + Join(pairs, "&");
}

void RewriteHeaders(Headers& headers, const SecretRewrite& rewrite) {
  for (auto& [name, value] : headers) {
    const std::string lower = Lower(name);
    if (lower.ends_with("authorization")) {
      value = RewriteCredentials(value, rewrite);
    } else if (lower == "cookie" || lower == "set-cookie") {
      value = RewriteCookies(value, lower == "set-cookie", rewrite);
    } else if (NamesSecret(lower) && !lower.starts_with("access-control-")) {
      value = Apply(rewrite, value);
    } else if (lower == "location" || lower == "referer") {
      RewriteQuery(value, rewrite);
    }
  }
}

// Returns whether anything changed.
bool RewriteTree(Tree& tree, bool is_secret, const SecretRewrite& rewrite) {
  if (tree.is_string() || (tree.is_number() && IsDigits(tree.text()))) {
    std::string text = is_secret ? Apply(rewrite, tree.text()) : tree.text();
    if (text.starts_with("http")) RewriteQuery(text, rewrite);
    if (text == tree.text()) return false;
    tree = Tree(tree.kind(), std::move(text));
    return true;
  }
  bool changed = false;
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const bool inherits = tree.is_array() || IsOneOf(tree.keys()[i], {"#text", "value"});
    changed |=
        RewriteTree(tree.items()[i], inherits ? is_secret : NamesSecret(tree.keys()[i]), rewrite);
  }
  return changed;
}

template <typename Message>
void RewriteMessage(Message& message, const SecretRewrite& rewrite) {
  RewriteHeaders(message.headers, rewrite);
  Body body = ParseBody(message.headers, message.body);
  if (RewriteTree(body.tree, false, rewrite)) message.body = FormatBody(body.format, body.tree);
}

}  // namespace

void RewriteSecrets(Request& request, const SecretRewrite& rewrite) {
  RewriteQuery(request.target, rewrite);
  RewriteMessage(request, rewrite);
}

void RewriteSecrets(Response& response, const SecretRewrite& rewrite) {
  RewriteMessage(response, rewrite);
}

}  // namespace tracelore
