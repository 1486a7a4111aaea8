#include "standin/protocols/signatures.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include "base/hash.h"

namespace tracelore {
namespace {

constexpr std::string_view kEncodedSecret = "whsec_";

// The recorded signature was replaced as a secret, but kept its form and length.
std::string BodySignature(const std::string& name, const std::string& recorded,
                          const std::string& secret, const std::string& body) {
  const std::size_t mark = recorded.find('=');
  const std::string prefix =
      mark < recorded.find_last_not_of('=') ? recorded.substr(0, mark + 1) : "";
  const std::size_t size = recorded.size() - prefix.size();
  for (const char* digest : {"SHA256", "SHA1", "SHA512"}) {
    const std::string code = Hmac(digest, secret, body);
    for (const std::string& spelled : {absl::BytesToHexString(code), EncodeBase64(code)}) {
      if (spelled.size() == size) return prefix + spelled;
    }
  }
  return (HasWord(name, {"hub"}) ? "sha256=" : prefix) +
         absl::BytesToHexString(Hmac("SHA256", secret, body));
}

}  // namespace

void SignWebhook(const std::string& secret, Time now, Request& request) {
  const std::string seconds =
      std::to_string(std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count());
  const Headers recorded = request.headers;
  for (const auto& [name, value] : recorded) {
    if (!HasWord(name, {"signature", "hmac"})) continue;
    const std::string family = name.substr(0, name.rfind('-') + 1);
    if (const auto id = FindHeader(recorded, family + "id");
        id && FindHeader(recorded, family + "timestamp")) {
      const std::string key =
          DecodeBase64(
              secret.substr(secret.starts_with(kEncodedSecret) ? kEncodedSecret.size() : 0))
              .value_or(secret);
      SetHeader(request.headers, family + "timestamp", seconds);
      SetHeader(request.headers, name,
                "v1," + EncodeBase64(Hmac("SHA256", key,
                                          fmt::format("{}.{}.{}", *id, seconds, request.body))));
    } else if (value.starts_with("t=") || (Contains(value, ",") && Contains(value, "="))) {
      SetHeader(request.headers, name,
                fmt::format(
                    "t={},v1={}", seconds,
                    absl::BytesToHexString(Hmac("SHA256", secret, seconds + "." + request.body))));
    } else {
      SetHeader(request.headers, name, BodySignature(name, value, secret, request.body));
    }
  }
}

}  // namespace tracelore
