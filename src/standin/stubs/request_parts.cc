#include "standin/stubs/request_parts.h"

#include <re2/re2.h>

#include "base/url.h"
#include "traffic/addresses.h"

namespace tracelore {

std::vector<Field> StubQuery(const Request& request) {
  // The plus of a time's zone stays a plus.
  static const RE2 zone(R"((=\d{4}-\d\d-\d\dT\d\d:[\d:.]+)\+(\d\d:\d\d))");
  std::string query(request.query());
  RE2::GlobalReplace(&query, zone, "\\1%2B\\2");
  return ParseForm(query);
}

std::vector<Field> StubCookies(const Request& request) {
  std::vector<Field> cookies = CookiesOf(request.headers);
  for (auto& [name, value] : cookies) {
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
  }
  return cookies;
}

std::vector<std::string> PartOf(const Addressed& asked, const std::string& part) {
  if (part == "method") return {asked.request.method};
  if (part == "body")
    return asked.request.body.empty() ? std::vector<std::string>()
                                      : std::vector<std::string>{asked.request.body};
  const Url url = SplitUrl(asked.base);
  const std::string port(PortOf(url.authority));
  if (part == "port") return {!port.empty() ? port : url.scheme == "https" ? "443" : "80"};
  return {part == "scheme" ? url.scheme : std::string(HostOf(url.authority))};
}

std::optional<std::vector<Field>> PathVariables(std::string_view pattern, std::string_view path) {
  const std::vector<std::string> wanted = Split(pattern, "/");
  const std::vector<std::string> given = Split(path, "/");
  if (wanted.size() != given.size()) return std::nullopt;
  std::vector<Field> variables;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].starts_with('{') && !given[i].empty()) {
      variables.push_back({wanted[i].substr(1, wanted[i].size() - 2), given[i]});
    } else if (wanted[i] != given[i]) {
      return std::nullopt;
    }
  }
  return variables;
}

}  // namespace tracelore
