#include "traffic/signatures.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/hash.h"

namespace tracelore {
namespace {

// Its value is "NAME FORM", as in "Pay-Signature t={time},v1={SHA256 hex}".
constexpr std::string_view kFormHeader = "X-Tracelore-Seal";
constexpr std::string_view kEncodedSecret = "whsec_";

// Each way to spell an HMAC, after the placeholder that stands for it.
std::vector<std::pair<std::string, std::string>> Codes(std::string_view key,
                                                       std::string_view text) {
  std::vector<std::pair<std::string, std::string>> codes;
  for (const char* digest : {"SHA1", "SHA256", "SHA512"}) {
    const std::string code = Hmac(digest, key, text);
    codes.emplace_back(fmt::format("{{{} hex}}", digest), absl::BytesToHexString(code));
    codes.emplace_back(fmt::format("{{{} base64}}", digest), EncodeBase64(code));
  }
  return codes;
}

// Empty if it is in none of the known forms. Of several signatures, the first counts.
std::string FormOf(const std::string& signature) {
  static const RE2 form(
      R"((t=\d+,)?(v\d[,=]|sha\d+=)?([0-9a-f]{40,128}|[\w+/]{27,86}={1,2})([, ].*)?)");
  std::string time;
  std::string prefix;
  std::string code;
  if (!RE2::FullMatch(signature, form, &time, &prefix, &code)) return "";
  for (const auto& [placeholder, example] : Codes("", "")) {
    if (example.size() == code.size())
      return (time.empty() ? "" : "t={time},") + prefix + placeholder;
  }
  return "";
}

}  // namespace

void ReduceSignatures(Request& request) {
  for (Field& header : request.headers) {
    if (const std::string form =
            HasWord(header.name, {"signature", "hmac"}) ? FormOf(header.value) : "";
        !form.empty())
      header = {std::string(kFormHeader), header.name + " " + form};
  }
}

void Sign(const std::string& secret, Time now, Request& request) {
  const std::string seconds =
      std::to_string(std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count());
  for (const auto& [header, value] : Headers(request.headers)) {
    if (!IsNamed(header, kFormHeader)) continue;
    const std::string name = value.substr(0, value.find(' '));
    const std::string form = ReplaceAll(Trim(value.substr(name.size())), "{time}", seconds);
    const std::string family = name.substr(0, name.rfind('-') + 1);
    std::string key = secret;
    std::string text = (form.starts_with("t=") ? seconds + "." : "") + request.body;
    if (const auto id = FindHeader(request.headers, family + "id"); id && form.starts_with("v1,")) {
      key = DecodeBase64(
                secret.substr(secret.starts_with(kEncodedSecret) ? kEncodedSecret.size() : 0))
                .value_or(secret);
      text = fmt::format("{}.{}.{}", *id, seconds, text);
      SetHeader(request.headers, family + "timestamp", seconds);
    }
    SetHeader(request.headers, name, absl::StrReplaceAll(form, Codes(key, text)));
  }
  EraseHeader(request.headers, kFormHeader);
}

}  // namespace tracelore
