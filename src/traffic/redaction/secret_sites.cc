#include "traffic/redaction/secret_sites.h"

#include <re2/re2.h>

#include <array>

#include "base/secret_names.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

// A parameter named only "key" or "code" is a secret if it is this long.
constexpr std::size_t kLongKeyBytes = 16;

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
    const bool is_flag =
        IsOneOf(Lower(pair.substr(start)), {"true", "false", "yes", "no", "0", "1", "deleted"});
    if (start > 0 && !is_flag) pair = pair.substr(0, start) + Apply(rewrite, pair.substr(start));
    if (first_only) break;
  }
  return Join(pairs, ";");
}

// Where other text names a value: the name is the first group, and the value the second.
const std::array<RE2, 4>& NamedValuePatterns() {
  static const std::array<RE2, 4> patterns = {
      RE2(R"re(([\w.-]+)\\?"?\s*[:=]\s*\\?"([^"\\]+))re", RE2::Latin1),
      RE2(R"re(([\w.-]+)=([^&#;,\s"'<\\]+))re", RE2::Latin1),
      RE2(R"re(name="([^"]+)"(?:\r\n\r\n|[^<>]*? (?:value|content)=")([^"\r]+))re", RE2::Latin1),
      RE2(R"re((://)[^/:@\s]*:([^/@\s]+)@)re", RE2::Latin1)};
  return patterns;
}

// URLs, connection strings, multipart forms, HTML forms, and JSON or GraphQL inside a string.
void RewriteText(std::string& text, const SecretRewrite& rewrite) {
  if (text.find_first_of(":=") == std::string::npos) return;
  for (const RE2& pattern : NamedValuePatterns()) {
    std::string rewritten;
    std::size_t done = 0;
    re2::StringPiece rest(text);
    re2::StringPiece name_piece;
    re2::StringPiece value_piece;
    while (RE2::FindAndConsume(&rest, pattern, &name_piece, &value_piece)) {
      const std::string_view name(name_piece.data(), name_piece.size());
      const std::string value = PercentDecode({value_piece.data(), value_piece.size()});
      const bool is_long_key = IsOneOf(name, {"key", "code"}) && value.size() >= kLongKeyBytes &&
                               *(value_piece.data() - 1) == '=';
      if (name != "://" && !is_long_key && !NamesSecret(name)) continue;
      const std::string hidden = rewrite(value);
      if (hidden == value) continue;
      const std::size_t start = value_piece.data() - text.data();
      rewritten.append(text, done, start - done)
          .append(value.size() == value_piece.size() ? hidden : PercentEncode(hidden));
      done = start + value_piece.size();
    }
    if (done > 0) text = rewritten + text.substr(done);
  }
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
      RewriteText(value, rewrite);
    }
  }
}

// Returns whether anything changed.
bool RewriteTree(Tree& tree, bool is_secret, const SecretRewrite& rewrite) {
  if (tree.is_string() || (tree.is_number() && IsDigits(tree.text()))) {
    std::string text = is_secret ? Apply(rewrite, tree.text()) : tree.text();
    if (!is_secret) RewriteText(text, rewrite);
    if (text == tree.text()) return false;
    tree = Tree(tree.kind(), std::move(text));
    return true;
  }
  // As in {"name": "DB_PASSWORD", "value": "..."}.
  is_secret |= tree.size() <= 3 && NamesSecret(tree["name"].text() + tree["key"].text());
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
  if (!IsOneOf(body.format, {"json", "xml", "xmlrpc", "form"})) {
    RewriteText(message.body, rewrite);
  } else if (RewriteTree(body.tree, false, rewrite)) {
    message.body = FormatBody(body.format, body.tree);
  }
}

}  // namespace

void RewriteSecrets(Request& request, const SecretRewrite& rewrite) {
  RewriteText(request.target, rewrite);
  RewriteMessage(request, rewrite);
}

void RewriteSecrets(Response& response, const SecretRewrite& rewrite) {
  RewriteMessage(response, rewrite);
}

}  // namespace tracelore
