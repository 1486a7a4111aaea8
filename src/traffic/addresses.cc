#include "traffic/addresses.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/url.h"

namespace tracelore {

bool IsAtAnyOf(const std::string& origin, const std::vector<std::string>& hosts) {
  if (hosts.empty()) return true;
  const std::string authority = SplitUrl(origin).authority;
  return std::ranges::any_of(hosts, [&](const std::string& host) {
    return IsNamed(host, authority) || IsNamed(host, HostOf(authority)) || IsNamed(host, origin);
  });
}

void MovePaths(Headers& headers, const std::string& from, const std::string& to) {
  for (auto& [name, value] : headers) {
    std::size_t at = std::string::npos;
    if (IsNamed(name, "location") || IsNamed(name, "content-location")) at = 0;
    if (IsNamed(name, "set-cookie") && Contains(Lower(value), "; path=/"))
      at = Lower(value).find("; path=/") + 7;
    if (at == std::string::npos || value.compare(at, 2, "//") == 0) continue;
    if (value.compare(at, from.size() + 1, from + "/") == 0) value.replace(at, from.size(), to);
  }
}

std::vector<Field> CookiesOf(const Headers& headers) {
  std::vector<Field> cookies;
  for (const auto& [name, value] : headers) {
    if (!IsNamed(name, "cookie")) continue;
    for (const std::string& pair : Split(value, ";")) {
      if (const std::size_t mark = pair.find('='); mark != std::string::npos)
        cookies.push_back({std::string(Trim(pair.substr(0, mark))), pair.substr(mark + 1)});
    }
  }
  return cookies;
}

void FitCookie(std::string& cookie, bool keeps_domain, bool keeps_secure) {
  static const RE2 domain(R"((?i);\s*domain=[^;]*)");
  static const RE2 needs_tls(R"((?i);\s*(secure|partitioned|samesite=none)\s*(;|$))");
  if (!keeps_domain) RE2::Replace(&cookie, domain, "");
  // Clients drop a cookie of such a name unless it is secure.
  keeps_secure |= cookie.starts_with("__Secure-") || cookie.starts_with("__Host-");
  while (!keeps_secure && RE2::Replace(&cookie, needs_tls, "\\2")) {
  }
}

}  // namespace tracelore
