#include "traffic/redaction/message_texts.h"

#include <re2/re2.h>

#include "base/compression.h"
#include "base/json.h"
#include "base/secrets/members.h"
#include "base/secrets/patterns.h"
#include "base/secrets/values.h"
#include "base/spellings.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

// JSON inside a string inside JSON, and so on.
constexpr int kMaxEmbeddings = 3;

// What a path says of a body that is one bare value.
Secrecy SecrecyOfBareBody(std::string_view value, std::string_view path, bool is_answer) {
  static const RE2 stores(secret_patterns::kSecretPaths, RE2::Latin1);
  static const RE2 logins(secret_patterns::kLoginPaths, RE2::Latin1);
  static const RE2 acknowledgement(secret_patterns::kAcknowledgements, RE2::Latin1);
  // An answer with spaces is a message, and several lines are settings.
  if (value.find_first_of(is_answer ? " \n" : "\n") != std::string_view::npos ||
      (is_answer && RE2::FullMatch(value, acknowledgement)))
    return Secrecy::kNone;
  if (RE2::PartialMatch(path, stores)) return Secrecy::kToken;
  // Not a form, as in "access_token=...&scope=...".
  const bool is_one_value = value.find_first_not_of('=', value.find('=')) == std::string_view::npos;
  return is_answer && is_one_value && RE2::PartialMatch(path, logins) ? Secrecy::kIfDistinctive
                                                                      : Secrecy::kNone;
}

class TextWalker {
 public:
  explicit TextWalker(const TextRewrite& rewrite) : rewrite_(rewrite) {}

  void InTarget(std::string& target) {
    const std::size_t mark = std::min(target.find('?'), target.size());
    std::string path = target.substr(0, mark);
    std::string query = target.substr(std::min(mark + 1, target.size()));
    const bool has_changed = rewrite_(path, {"path"});
    if (InParameters(query) || has_changed)
      target = path + (mark < target.size() ? "?" : "") + query;
  }

  void InMessage(Headers& headers, std::string& body, std::string_view path, int status) {
    for (auto& [name, value] : headers) InHeader(Lower(name), value);
    if (std::optional<WideText> wide = WideText::Read(body)) {
      if (InBody(headers, wide->text, path, status)) body = wide->Bytes();
    } else if (!body.empty()) {
      InBody(headers, body, path, status);
    }
  }

 private:
  // `status` is 0 for a request.
  bool InBody(const Headers& headers, std::string& bytes, std::string_view path, int status) {
    Body body = ParseBody(headers, bytes);
    const auto of_bare = [&](std::string_view value) {
      return status < 300 ? SecrecyOfBareBody(value, path, status != 0) : Secrecy::kNone;
    };
    if (IsOneOf(body.format, {"json", "events", "json_lines", "xml", "xmlrpc", "form"})) {
      const Surroundings top = Surroundings::AtPath(path);
      if (!InTree(body.tree, body.tree.is_scalar() ? top.With(of_bare(body.tree.text())) : top, 0))
        return false;
      bytes = FormatBody(body.format, body.tree);
      return true;
    }
    // Their byte strings may hold secrets too, which only a search of the bytes finds.
    const bool is_binary_tree = IsOneOf(body.format, {"msgpack", "cbor"});
    if (is_binary_tree && InTree(body.tree, Surroundings::AtPath(path), 0)) {
      bytes = FormatBody(body.format, body.tree);
      return true;
    }
    if (is_binary_tree) body.format = "bytes";
    const std::string type = MediaType(headers);
    TextPlace place{
        .kind = "field",
        .is_code = HasWord(type, {"javascript", "ecmascript", "css", "html"}),
        .is_binary = body.format == "bytes" && !IsGzip(bytes) && !type.starts_with("multipart/")};
    // Many frameworks call any text HTML, so its markup decides.
    const std::string_view value = Trim(bytes);
    if (body.format != "bytes" && !value.starts_with('<')) place.secrecy = of_bare(value);
    if (place.secrecy == Secrecy::kNone) return rewrite_(bytes, place);
    std::string text(value);
    if (!rewrite_(text, place)) return false;
    bytes.replace(value.data() - bytes.data(), value.size(), text);
    return true;
  }

  bool InParameters(std::string& query) {
    if (query.empty()) return false;
    bool has_changed = false;
    std::vector<std::string> pairs = Split(query, "&");
    for (std::string& pair : pairs) {
      const std::size_t start = pair.find('=') + 1;
      const std::string name = PercentDecode(pair.substr(0, start == 0 ? 0 : start - 1));
      const Surroundings around = Surroundings().OfMember(name);
      // A plus is a space in a password, and a character of base64 in a token.
      const std::string written = pair.substr(start);
      const bool has_spaces = around.secrecy() == Secrecy::kPassword;
      Tree value = PercentDecode(has_spaces ? ReplaceAll(written, "+", " ") : written);
      if (!InTree(value, around.With(InQuery(name, value.text(), around.secrecy())), 0)) continue;
      const std::string encoded = PercentEncode(value.text());
      pair = pair.substr(0, start) +
             (!has_spaces && Contains(written, "+") ? ReplaceAll(encoded, "%2B", "+") : encoded);
      has_changed = true;
    }
    if (has_changed) query = Join(pairs, "&");
    return has_changed;
  }

  void InCredentials(std::string_view header, std::string& value) {
    const std::string scheme = value.substr(0, value.find(' ') + 1);
    std::string credentials = value.substr(scheme.size());
    const std::string pair =
        EqualsIgnoringCase(scheme, "basic ") ? DecodeBase64(credentials).value_or("") : "";
    const std::size_t colon = pair.find(':');
    if (colon == std::string::npos) {
      if (rewrite_(credentials, {"header", header, Secrecy::kToken})) value = scheme + credentials;
      return;
    }
    std::string user = pair.substr(0, colon);
    std::string password = pair.substr(colon + 1);
    // Services often show the user's name, but an API key may be sent in its place.
    const bool has_changed =
        rewrite_(user, {"header", header, password.empty() ? Secrecy::kToken : Secrecy::kIfRandom});
    if (rewrite_(password, {"header", header, Secrecy::kPassword}) || has_changed)
      value = scheme + EncodeBase64(user + ":" + password);
  }

  void InCookies(std::string& header, bool has_attributes) {
    std::vector<std::string> pairs = Split(header, ";");
    for (std::string& pair : pairs) {
      const std::size_t start = pair.find('=') + 1;
      std::string value = pair.substr(start);
      const bool is_flag = IsOneOf(Lower(value), {"yes", "no", "0", "1", "deleted", "\"\""});
      const std::string name(Trim(pair.substr(0, start - 1)));
      const Secrecy secrecy = std::max(Secrecy::kToken, Surroundings().OfMember(name).secrecy());
      if (start > 0 && !is_flag && rewrite_(value, {"cookie", name, secrecy}))
        pair = pair.substr(0, start) + value;
      if (has_attributes) break;
    }
    header = Join(pairs, ";");
  }

  void InHeader(const std::string& name, std::string& value) {
    if (name.ends_with("authorization")) return InCredentials(name, value);
    if (name == "cookie" || name == "set-cookie") return InCookies(value, name == "set-cookie");
    const bool lists_names = name.starts_with("access-control-");
    Secrecy secrecy = lists_names ? Secrecy::kNone : Surroundings().OfMember(name).secrecy();
    // In a body, a `signing_key` may only name a key. A header brings the key itself.
    if (secrecy == Secrecy::kIfDistinctive) secrecy = Secrecy::kToken;
    rewrite_(value, {"header", name, secrecy});
  }

  bool InTree(Tree& tree, const Surroundings& around, int embeddings) {
    if (tree.is_string() || (tree.is_number() && IsDigits(tree.text())))
      return InLeaf(tree, around, embeddings);
    bool has_changed = false;
    std::vector<std::pair<std::size_t, std::string>> renamed;
    for (std::size_t i = 0; i < tree.size(); ++i) {
      has_changed |= InTree(tree.items()[i], around.OfChild(tree, i), embeddings);
      if (!tree.is_object() || !IsDistinctive(tree.keys()[i])) continue;
      if (std::string key = tree.keys()[i]; rewrite_(key, {"key"})) renamed.emplace_back(i, key);
    }
    for (auto& [i, key] : renamed) tree.Rename(i, std::move(key));
    return has_changed || !renamed.empty();
  }

  bool InLeaf(Tree& leaf, const Surroundings& around, int embeddings) {
    std::string text = leaf.text();
    std::optional<Tree> embedded;
    if (embeddings < kMaxEmbeddings && (text.starts_with('{') || text.starts_with("[{")))
      embedded = ParseJson(text);
    if (embedded) {
      if (!InEmbedded(text, *embedded, around.OfContent(), embeddings + 1)) return false;
    } else if (!rewrite_(text, {"field", around.name(), around.secrecy(), leaf.is_number()})) {
      return false;
    }
    leaf = Tree(leaf.is_number() && IsDigits(text) ? leaf.kind() : Tree::Kind::kString, text);
    return true;
  }

  // Clients compare such a string byte by byte, so its spacing must stay.
  bool InEmbedded(std::string& text, const Tree& parsed, const Surroundings& around, int depth) {
    Tree changed = parsed;
    if (!InTree(changed, around, depth)) return false;
    std::string patched;
    re2::StringPiece rest(text);
    Patch(parsed, changed, rest, patched);
    patched += std::string(rest);
    text = ParseJson(patched) == changed ? patched : ToJson(changed);
    return true;
  }

  // Copies the text up to the end of `old`, with the values that differ in `changed`.
  static void Patch(const Tree& old, const Tree& changed, re2::StringPiece& rest,
                    std::string& patched) {
    static const RE2 token(R"re(([\s{}\[\],:]*)("(?:[^"\\]|\\.)*"|[^\s{}\[\],:]+))re", RE2::Latin1);
    for (std::size_t i = 0; i < old.size(); ++i) {
      if (old.is_object()) Patch(old.keys()[i], changed.keys()[i], rest, patched);
      Patch(old.items()[i], changed.items()[i], rest, patched);
    }
    std::string before;
    std::string written;
    if (old.is_scalar() && RE2::Consume(&rest, token, &before, &written))
      patched += before + (old == changed ? written : ToJson(changed));
  }

  const TextRewrite& rewrite_;
};

}  // namespace

void RewriteTexts(Request& request, const TextRewrite& rewrite) {
  const std::string path(request.path());
  TextWalker walker(rewrite);
  walker.InTarget(request.target);
  walker.InMessage(request.headers, request.body, path, 0);
}

void RewriteTexts(Response& response, const TextRewrite& rewrite, std::string_view path) {
  TextWalker(rewrite).InMessage(response.headers, response.body, path, response.status);
}

}  // namespace tracelore
