#include "traffic/request_site.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/url.h"
#include "traffic/addresses.h"
#include "traffic/message/body.h"
#include "traffic/message/message.h"

namespace tracelore {
namespace {

constexpr std::array<std::string_view, 6> kSiteNames = {"method", "path",   "header",
                                                        "query",  "cookie", "json"};

bool IsPlainName(const std::string& name) {
  static const RE2 plain(R"(\w[\w.-]*)");
  return RE2::FullMatch(name, plain);
}

// "X-Currency-Code", "currencyCode" and "currency_code" are the same.
std::string Bare(std::string_view name) {
  const std::string lower = Lower(name);
  return Join(Words(lower.starts_with("x-") ? name.substr(2) : name), "");
}

std::vector<Field> BodyFields(const Request& request) {
  std::vector<Field> fields;
  ForEachLeaf(ParseBody(request.headers, request.body).tree, "",
              [&](const std::string& path, const Tree& leaf) {
                if (leaf.is_scalar() && leaf.kind() != Tree::Kind::kNull)
                  fields.push_back({path, leaf.text()});
              });
  return fields;
}

std::optional<std::string> Named(const std::vector<Field>& fields, const std::string& name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace

StatusOr<RequestSite> RequestSite::Parse(std::string_view written) {
  const std::size_t colon = std::min(written.find(':'), written.size());
  const auto* kind = std::ranges::find(kSiteNames, Lower(written.substr(0, colon)));
  RequestSite site{static_cast<Kind>(kind - kSiteNames.begin()),
                   std::string(written.substr(std::min(colon + 1, written.size())))};
  if (kind != kSiteNames.end() &&
      (site.kind <= Kind::kPath ? site.name.empty() : IsPlainName(site.name)))
    return site;
  return BadInput(written, "this is no place in a request",
                  "write method, path, header:NAME, query:NAME, cookie:NAME or json:PATH");
}

RequestSite RequestSite::Of(std::string_view attribute) {
  constexpr std::string_view kHeaderPrefix = "http.request.header.";
  const std::string key(attribute.substr(attribute.find(':') + 1));
  if (IsOneOf(key, {"http.request.method", "http.method", "method"})) return {Kind::kMethod};
  if (IsOneOf(key, {"url.path", "path", "url.path.template", "path.template"}))
    return {Kind::kPath};
  if (key.starts_with(kHeaderPrefix) && IsPlainName(key))
    return {Kind::kHeader, ReplaceAll(key.substr(kHeaderPrefix.size()), "_", "-")};
  return {Kind::kAnyField, key.substr(key.rfind('.') + 1)};
}

std::optional<std::string> RequestSite::ValueIn(const Request& request) const {
  switch (kind) {
    case Kind::kMethod:
      return request.method;
    case Kind::kPath:
      return std::string(request.path());
    case Kind::kHeader:
      return std::optional<std::string>(FindHeader(request.headers, name));
    case Kind::kQuery:
      return Named(ParseForm(request.query()), name);
    case Kind::kCookie:
      return Named(CookiesOf(request.headers), name);
    case Kind::kJson:
      return Named(BodyFields(request), name);
    case Kind::kAnyField:
      break;
  }
  for (const std::vector<Field>& fields :
       {ParseForm(request.query()), BodyFields(request), request.headers}) {
    for (const Field& field : fields) {
      if (Bare(LastName(field.name)) == Bare(name)) return field.value;
    }
  }
  return std::nullopt;
}

std::string RequestSite::Described() const {
  if (kind == Kind::kAnyField) return "any parameter, body field or header named " + name;
  return std::string(kSiteNames.at(static_cast<std::size_t>(kind))) +
         (name.empty() ? "" : ":" + name);
}

}  // namespace tracelore
