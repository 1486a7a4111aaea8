#include "traffic/redaction/secret_sites.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/secrets/finder.h"
#include "base/secrets/names.h"
#include "base/secrets/values.h"
#include "base/spellings.h"
#include "base/text.h"
#include "base/url.h"

namespace tracelore {
namespace {

// Shorter bytes are text by chance too often.
constexpr std::size_t kLeastEncodedBytes = 6;

bool Lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names,
                             [&](const std::string& listed) { return IsNamed(name, listed); });
}

bool IsSearchableText(std::string_view bytes) {
  const auto is_plain = [](char c) { return absl::ascii_isprint(c) || absl::ascii_isspace(c); };
  const auto is_control = [&](char c) { return absl::ascii_isascii(c) && !is_plain(c); };
  return static_cast<std::size_t>(std::ranges::count_if(bytes, is_plain)) >= kLeastEncodedBytes &&
         std::ranges::none_of(bytes, is_control) && IsUtf8(bytes);
}

// A quick look, since trying every spelling of each word and id is dear.
bool MayEncodeText(std::string text) {
  std::erase(text, '\n');
  text.erase(text.find_last_not_of('=') + 1);
  if (text.size() % 2 == 0 && std::ranges::all_of(text, absl::ascii_isxdigit) &&
      IsSearchableText(absl::HexStringToBytes(text)))
    return true;
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return IsSearchableText(DecodeBase64(text).value_or(""));
}

// The text that the whole of `text` encodes, in base64 or hexadecimal. Empty if there is none.
std::string Decoded(std::string_view text) {
  const auto is_digit = [](char c) {
    return absl::ascii_isalnum(c) || Contains("+/-_=\n", {&c, 1});
  };
  std::string decoded;
  if (!std::ranges::all_of(text, is_digit) || !MayEncodeText(std::string(text))) return decoded;
  ForEachSpelling(text, [&](std::string_view plain) {
    const std::size_t digits =
        text.find_last_not_of("=\n") + 1 - std::ranges::count(Trim(text), '\n');
    const bool is_whole = 2 * plain.size() == digits || (4 * plain.size() + 2) / 3 == digits;
    if (decoded.empty() && is_whole && IsSearchableText(plain)) decoded = plain;
  });
  return decoded;
}

class SiteWalker {
 public:
  SiteWalker(const SecretRewrite& rewrite, const SecretRules& rules)
      : rewrite_(rewrite), rules_(rules) {}

  bool operator()(std::string& text, const TextPlace& place) const {
    if (Lists(rules_.harmless, place.name)) return false;
    const std::string decoded = Decoded(text);
    SecretSite site{place, Lists(rules_.names, place.name) || !decoded.empty()};
    site.secrecy = Overruled(place.name, SecrecyOf(text, place));
    std::string rewritten;
    if (!IsSecretValue(text, site.secrecy)) {
      rewritten =
          decoded.empty() ? Within(text, place) : Encoded(text, decoded, Within(decoded, place));
    } else {
      rewritten = decoded.empty() || site.is_number ? Whole(text, site)
                                                    : Encoded(text, decoded, Whole(decoded, site));
    }
    if (rewritten == text) return false;
    text = std::move(rewritten);
    return true;
  }

 private:
  Secrecy SecrecyOf(std::string_view text, const TextPlace& place) const {
    if (place.kind != "field") return place.secrecy;
    const Secrecy secrecy = Disambiguated(place.name, text, place.secrecy);
    return rules_.takes_namesakes
               ? std::max({secrecy, place.secrecy, ReadSecretName(place.name).secrecy})
               : secrecy;
  }

  Secrecy Overruled(std::string_view name, Secrecy usual) const {
    return Lists(rules_.harmless, name) ? Secrecy::kNone
           : Lists(rules_.names, name)  ? std::max(usual, Secrecy::kToken)
                                        : usual;
  }

  // A key block keeps the lines that say what it is.
  std::string Whole(const std::string& text, const SecretSite& site) const {
    if (!text.starts_with("-----BEGIN") || !Contains(text, "PRIVATE KEY"))
      return rewrite_(text, site);
    return Within(text, site);
  }

  static std::string Encoded(const std::string& text, const std::string& decoded,
                             const std::string& replacement) {
    if (replacement == decoded) return text;
    return Edited(text, EditsInAnySpelling(text, [&](std::string_view plain, auto& edits) {
                    if (plain == decoded) edits.push_back({0, plain.size(), replacement});
                  }));
  }

  std::string Within(std::string_view text, const TextPlace& place) const {
    std::vector<Edit> edits;
    const std::vector<FoundSecret> found = AddEdits(text, place, edits);
    if (Contains(text, "%")) AddEditsInEscapedUrls(text, place, found, edits);
    return Edited(text, edits);
  }

  // As in `?next=%2Fa%3Faccess_token%3D...`.
  void AddEditsInEscapedUrls(std::string_view text, const TextPlace& place,
                             const std::vector<FoundSecret>& found,
                             std::vector<Edit>& edits) const {
    static const RE2 escaped(R"(([\w.~+%/-]*%(?:25)*3[ADad][\w.~+%/-]*))", RE2::Latin1);
    re2::StringPiece rest(text);
    for (re2::StringPiece run; RE2::FindAndConsume(&rest, escaped, &run);) {
      const std::size_t start = run.data() - text.data();
      const auto next =
          std::ranges::lower_bound(found, start + run.size(), {}, &FoundSecret::start);
      if (next != found.begin() && std::prev(next)->start + std::prev(next)->size > start) continue;
      const auto find = [&](std::string_view plain, std::vector<Edit>& own) {
        if (plain.data() != run.data()) AddEdits(plain, place, own);
      };
      for (Edit& edit : EditsInAnySpelling({run.data(), run.size()}, find, Spellings::kEscaped))
        edits.push_back({start + edit.start, edit.size, std::move(edit.text)});
    }
    std::ranges::sort(edits, {}, &Edit::start);
  }

  std::vector<FoundSecret> AddEdits(std::string_view text, const TextPlace& place,
                                    std::vector<Edit>& edits) const {
    FinderOptions options{place.is_code};
    if (!rules_.names.empty() || !rules_.harmless.empty())
      options.overrule = [&](std::string_view name, Secrecy usual) {
        return Overruled(name, usual);
      };
    std::vector<FoundSecret> all = FindSecrets(text, options);
    for (const FoundSecret& found : all) {
      const std::string_view written = text.substr(found.start, found.size);
      SecretSite site{{"field", found.name, found.secrecy}, Lists(rules_.names, found.name)};
      site.is_binary = place.is_binary;
      const bool is_escaped = Contains(written, "%") && IsInUrl(text, found.start);
      if (IsInUrl(text, found.start)) site.spelling = written;
      const std::string secret = is_escaped ? PercentDecode(written) : std::string(written);
      const std::string decoded = Decoded(secret);
      site.is_certain |= !decoded.empty();
      const std::string hidden = decoded.empty()
                                     ? rewrite_(secret, site)
                                     : Encoded(secret, decoded, rewrite_(decoded, site));
      if (hidden != secret)
        edits.push_back({found.start, found.size, is_escaped ? PercentEncode(hidden) : hidden});
    }
    return all;
  }

  const SecretRewrite& rewrite_;
  const SecretRules& rules_;
};

}  // namespace

void RewriteSecrets(Request& request, const SecretRewrite& rewrite, const SecretRules& rules) {
  RewriteTexts(request, SiteWalker(rewrite, rules));
}

void RewriteSecrets(Response& response, const SecretRewrite& rewrite, const SecretRules& rules,
                    std::string_view path) {
  RewriteTexts(response, SiteWalker(rewrite, rules), path);
}

}  // namespace tracelore
