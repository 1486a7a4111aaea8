#include "traffic/control.h"

#include <absl/strings/ascii.h>

#include "base/hash.h"
#include "base/secrets/hiding.h"
#include "base/url.h"

namespace tracelore {

SessionChoice TakeSession(Request& request) {
  if (!request.target.starts_with(kSessionPrefix))
    return {std::string(FindHeader(request.headers, kSessionHeader).value_or(""))};
  const std::string prefix =
      request.target.substr(0, request.target.find_first_of("/?", kSessionPrefix.size()));
  request.target.erase(0, prefix.size());
  if (!request.target.starts_with('/')) request.target.insert(0, "/");
  const std::string name = PercentDecode(prefix.substr(kSessionPrefix.size()));
  // The prefix goes into links, where the client's own spelling could end a string.
  return {name, std::string(kSessionPrefix) + PercentEncode(name)};
}

std::string BaseUrl(const Request& request, const Envelope& envelope,
                    const SessionChoice& session) {
  const bool is_encrypted = envelope.proxied_origin.empty()
                                ? envelope.is_encrypted
                                : envelope.proxied_origin.starts_with("https:");
  return (is_encrypted ? "https://" : "http://") + CalledHost(request) + session.prefix;
}

std::string SessionOfTest(const Request& begin) {
  constexpr std::size_t kMostReadableBytes = 100;
  constexpr std::size_t kHashDigits = 8;
  const std::string test(FindHeader(ParseForm(begin.query()), "name").value_or(""));
  if (test.empty()) return "";
  std::string name;
  for (const char c : WithSecretsHidden(test) + " ") {
    if (absl::ascii_isalnum(c) || c == '_') {
      name += c;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  // The end tells more than the folders at the start.
  name.erase(0, name.size() - std::min(name.size(), kMostReadableBytes));
  return name + Sha256(test).substr(0, kHashDigits);
}

Response UrlOfTest(const std::string& session, const Request& begin) {
  if (session.empty()) return Refusal(400, "give the name of the test, as in ?name=test_checkout");
  return {200,
          {{"Content-Type", "text/plain"}},
          BaseUrl(begin, {}, {session, std::string(kSessionPrefix) + session})};
}

bool IsAdminRequest(const Request& request, const Envelope& envelope) {
  if (!request.target.starts_with(kAdminPath) || !envelope.proxied_origin.empty()) return false;
  return request.path().size() == kAdminPath.size() || request.target[kAdminPath.size()] == '/';
}

std::optional<Response> AdminAccess::Refuse(const Request& request) const {
  const std::string host = CalledHost(request);
  const std::optional<std::string_view> origin = FindHeader(request.headers, "origin");
  const bool follows_link_to_page = request.method == "GET" &&
                                    request.target.size() <= kAdminPath.size() + 1 &&
                                    FindHeader(request.headers, "sec-fetch-dest") == "document";
  if ((origin && !IsNamed(SplitUrl(*origin).authority, host)) ||
      (Contains(FindHeader(request.headers, "sec-fetch-site").value_or(""), "-site") &&
       !follows_link_to_page))
    return Refusal(403, "pages of other origins may not use the admin API");
  if (request.path() == "/__admin/health") return std::nullopt;
  if (token.empty() && !is_exposed) {
    // Another name could be a web site's, made to lead to this machine.
    if (IsLoopback(HostOf(host))) return std::nullopt;
    return Refusal(403, "without a token, call the admin API at localhost or 127.0.0.1");
  }
  if (!token.empty() &&
      CarriesToken(FindHeader(request.headers, "authorization").value_or(""), token))
    return std::nullopt;
  Response refusal = Refusal(
      401, token.empty()
               ? "beyond loopback the admin API needs a token; start the server with --token"
               : "the admin API needs the header Authorization: Bearer TOKEN");
  AskForToken(refusal);
  return refusal;
}

}  // namespace tracelore
