#include "base/url.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>
#include <uriparser/Uri.h>

#include "base/text.h"

namespace tracelore {
namespace {

std::string Unescape(std::string_view text, UriBool plus_is_space) {
  std::string copy(text);
  copy.resize(uriUnescapeInPlaceExA(copy.data(), plus_is_space, URI_BR_DONT_TOUCH) - copy.data());
  return copy;
}

}  // namespace

Url SplitUrl(std::string_view url) {
  url = url.substr(0, url.find('#'));
  Url split;
  const auto is_in_scheme = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '+' || c == '.' || c == '-';
  };
  const std::string_view scheme(url.begin(), std::ranges::find_if_not(url, is_in_scheme));
  if (url.substr(scheme.size()).starts_with(':') && absl::ascii_isalpha(url.front())) {
    split.scheme = Lower(scheme);
    url.remove_prefix(scheme.size() + 1);
  }
  if (url.starts_with("//")) {
    const std::string_view authority = url.substr(0, url.find_first_of("/?", 2)).substr(2);
    split.authority = authority.substr(authority.rfind('@') + 1);
    url.remove_prefix(2 + authority.size());
  }
  split.target = url;
  if (!split.target.starts_with('/')) split.target.insert(0, "/");
  return split;
}

std::string_view HostOf(std::string_view authority) {
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

std::string_view PortOf(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  return colon == std::string_view::npos || authority.ends_with(']') ? ""
                                                                     : authority.substr(colon + 1);
}

bool IsLoopback(std::string_view host) {
  static const RE2 loopback(R"((?i)([\w.-]+\.)?localhost\.?|::1|(::ffff:)?127(\.\d+){3})");
  return RE2::FullMatch(host, loopback);
}

std::string OriginOf(const Url& url) {
  std::string authority = Lower(url.authority);
  if (PortOf(authority) == (url.scheme == "https" ? "443" : "80"))
    authority.resize(authority.rfind(':'));
  return url.scheme + "://" + authority;
}

bool IsInUrl(std::string_view text, std::size_t at) {
  constexpr std::size_t kReach = 2048;
  std::string_view before = text.substr(0, at).substr(at - std::min(at, kReach));
  before.remove_prefix(before.find_last_of(" \t\r\n\"'<>") + 1);
  return before.starts_with('/') || Contains(before, "://");
}

std::string PercentDecode(std::string_view text) { return Unescape(text, URI_FALSE); }

std::string PercentEncode(std::string_view text) {
  if (text.empty()) return "";
  std::string encoded(3 * text.size() + 1, '\0');
  const char* end =
      uriEscapeExA(text.data(), text.data() + text.size(), encoded.data(), URI_FALSE, URI_FALSE);
  encoded.resize(end - encoded.data());
  return encoded;
}

std::vector<std::string> PathSegments(std::string_view path) {
  if (path.starts_with('/')) path.remove_prefix(1);
  std::vector<std::string> segments = Split(path, "/");
  for (std::string& segment : segments) segment = PercentDecode(segment);
  return segments;
}

std::vector<Field> ParseForm(std::string_view text) {
  std::vector<Field> fields;
  for (const std::string& pair : Split(text, "&")) {
    if (pair.empty()) continue;
    const std::size_t equals = pair.find('=');
    fields.push_back(
        {Unescape(pair.substr(0, equals), URI_TRUE),
         equals == std::string::npos ? "" : Unescape(pair.substr(equals + 1), URI_TRUE)});
  }
  return fields;
}

std::string FormatForm(const std::vector<Field>& fields) {
  std::vector<std::string> pairs;
  pairs.reserve(fields.size());
  for (const auto& [name, value] : fields) {
    pairs.push_back(PercentEncode(name) + "=" + PercentEncode(value));
  }
  return Join(pairs, "&");
}

}  // namespace tracelore
