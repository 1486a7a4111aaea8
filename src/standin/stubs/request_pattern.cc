#include "standin/stubs/request_pattern.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/url.h"
#include "standin/stubs/matcher.h"
#include "traffic/message/multipart.h"

namespace tracelore {
namespace {

using Values = std::vector<std::string>;

constexpr std::size_t kComparedUrlBytes = 200;
// A request to another URL is further off than one with a wrong header.
constexpr double kUrlWeight = 4;

Values Named(const std::vector<Field>& fields, const std::string& name, bool any_case = false) {
  Values values;
  for (const Field& field : fields) {
    if (any_case ? IsNamed(field.name, name) : field.name == name) values.push_back(field.value);
  }
  return values;
}

bool IsSameTarget(const Request& request, const Request& wanted) {
  return request.path() == wanted.path() &&
         (request.query() == wanted.query() ||
          std::ranges::is_permutation(ParseForm(request.query()), ParseForm(wanted.query())));
}

bool IsForm(const Request& request) {
  return Lower(FindHeader(request.headers, "content-type").value_or(""))
      .starts_with("application/x-www-form-urlencoded");
}

bool HasLogin(const Request& request, std::string_view encoded) {
  constexpr std::string_view kScheme = "Basic ";
  const std::string_view given = FindHeader(request.headers, "authorization").value_or("");
  return EqualsIgnoringCase(given.substr(0, kScheme.size()), kScheme) &&
         given.substr(kScheme.size()) == encoded;
}

// WireMock's server spells a charset in its own case.
Values HeaderValues(const Headers& headers, const std::string& name) {
  Values values = Named(headers, name, true);
  const std::size_t mark =
      values.size() == 1 ? Lower(values[0]).find("charset=") : std::string::npos;
  if (!IsNamed(name, "content-type") || mark == std::string::npos) return values;
  const std::string start = values[0].substr(0, mark + 8);
  const std::string charset = values[0].substr(start.size());
  return {values[0], start + Lower(charset), start + absl::AsciiStrToUpper(charset)};
}

}  // namespace

Status RequestPattern::ReadUrl(const Tree& json, const std::string& pointer) {
  for (const std::string& kind : json.keys()) {
    if (!kind.starts_with("url") || !IsGiven(json[kind])) continue;
    const std::string at = pointer + "/" + kind;
    if (url_test_ || !json[kind].is_string())
      return BadStub(at, "a pattern has one URL, which is a string");
    url_ = json[kind].text();
    if (kind == "url") {
      url_test_ = [wanted = Request{.target = url_}](const Addressed& asked) {
        return IsSameTarget(asked.request, wanted);
      };
    } else if (kind == "urlPath") {
      url_test_ = [path = url_](const Addressed& asked) { return asked.request.path() == path; };
    } else if (kind == "urlPathTemplate") {
      static const RE2 whole_segments(R"((/(\{[\w-]+\}|[^/{}*]*))*)");
      if (!RE2::FullMatch(url_, whole_segments))
        return BadStub(at,
                       "a urlPathTemplate whose variables are not whole segments is not supported");
      url_test_ = [pattern = url_](const Addressed& asked) {
        return PathVariables(pattern, asked.request.path()).has_value();
      };
    } else {
      ASSIGN_OR_RETURN(const std::shared_ptr<const RE2> regex, ReadRegex(json[kind], at));
      url_test_ = [regex, is_whole = kind == "urlPattern"](const Addressed& asked) {
        return RE2::FullMatch(is_whole ? asked.request.target : asked.request.path(), *regex);
      };
    }
  }
  return OkStatus();
}

Status RequestPattern::ReadTest(const Tree& matcher, const std::string& pointer,
                                const Source& source, const std::string& name) {
  ASSIGN_OR_RETURN(const Matcher matches, ReadMatcher(matcher, pointer));
  tests_.emplace_back([=](const Addressed& asked) { return matches(source(asked, name)); });
  return OkStatus();
}

Status RequestPattern::ReadNamedTests(const Tree& json, const std::string& pointer) {
  const std::vector<std::pair<std::string, Source>> sources = {
      {"headers",
       [](const Addressed& asked, const std::string& name) {
         return HeaderValues(asked.request.headers, name);
       }},
      {"cookies", [](const Addressed& asked,
                     const std::string& name) { return Named(StubCookies(asked.request), name); }},
      {"queryParameters",
       [](const Addressed& asked, const std::string& name) {
         return Named(StubQuery(asked.request), name);
       }},
      {"formParameters",
       [](const Addressed& asked, const std::string& name) {
         return IsForm(asked.request) ? Named(ParseForm(asked.request.body), name) : Values();
       }},
      {"pathParameters", [pattern = url_](const Addressed& asked, const std::string& name) {
         return Named(PathVariables(pattern, asked.request.path()).value_or(std::vector<Field>()),
                      name);
       }}};
  for (const auto& [kind, source] : sources) {
    if (IsGiven(json[kind]) && !json[kind].is_object())
      return BadStub(pointer + "/" + kind, "this must be a JSON object");
    for (const std::string& name : json[kind].keys())
      RETURN_IF_ERROR(
          ReadTest(json[kind][name], fmt::format("{}/{}/{}", pointer, kind, name), source, name));
  }
  return OkStatus();
}

Status RequestPattern::ReadPartTest(const Tree& json, const std::string& pointer) {
  RETURN_IF_ERROR(
      RefuseOthers(json, pointer, {"name", "fileName", "matchingType", "headers", "bodyPatterns"}));
  ASSIGN_OR_RETURN(
      const RequestPattern content,
      Read(Tree::Object({{"headers", json["headers"]}, {"bodyPatterns", json["bodyPatterns"]}}),
           pointer));
  // As in WireMock, `name` is only a label. Its clients also test Content-Disposition for it.
  tests_.emplace_back([content, file = json["fileName"],
                       needs_all = json["matchingType"].text() == "ALL"](const Addressed& asked) {
    const auto parts = SplitMultipart(asked.request.headers, asked.request.body);
    const auto fits = [&](const BodyPart& part) {
      return (!file.is_string() || file.text() == part.filename) &&
             content.Matches({Request{.headers = part.headers, .body = part.content}, asked.base});
    };
    return parts && !parts->empty() &&
           (needs_all ? std::ranges::all_of(*parts, fits) : std::ranges::any_of(*parts, fits));
  });
  return OkStatus();
}

StatusOr<RequestPattern> RequestPattern::Read(const Tree& json, const std::string& pointer) {
  RETURN_IF_ERROR(RefuseOthers(
      json, pointer,
      {"method", "url", "urlPath", "urlPattern", "urlPathPattern", "urlPathTemplate", "headers",
       "cookies", "queryParameters", "formParameters", "pathParameters", "basicAuth",
       "basicAuthCredentials", "bodyPatterns", "multipartPatterns", "scheme", "host", "port"}));
  RequestPattern pattern;
  RETURN_IF_ERROR(pattern.ReadUrl(json, pointer));
  for (const std::string part : {"method", "scheme", "host", "port"}) {
    const Tree& given = json[part];
    if (!IsGiven(given) || given.text() == "ANY") continue;
    Tree matcher = given.is_container() ? given : Tree::Object({{"equalTo", given}});
    if (given.text() == "GET_OR_HEAD") matcher = Tree::Object({{"matches", "GET|HEAD"}});
    RETURN_IF_ERROR(pattern.ReadTest(matcher, pointer + "/" + part, PartOf, part));
  }
  RETURN_IF_ERROR(pattern.ReadNamedTests(json, pointer));
  for (const char* key : {"basicAuth", "basicAuthCredentials"}) {
    const Tree& login = json[key];
    if (!IsGiven(login)) continue;
    RETURN_IF_ERROR(RefuseOthers(login, pointer + "/" + key, {"username", "password"}));
    pattern.tests_.emplace_back(
        [wanted = EncodeBase64(login["username"].text() + ":" + login["password"].text())](
            const Addressed& asked) { return HasLogin(asked.request, wanted); });
  }
  const Tree& bodies = json["bodyPatterns"];
  if (IsGiven(bodies) && !bodies.is_array())
    return BadStub(pointer + "/bodyPatterns", "this must be a list");
  for (std::size_t i = 0; i < bodies.size(); ++i)
    RETURN_IF_ERROR(pattern.ReadTest(
        bodies.items()[i], fmt::format("{}/bodyPatterns/{}", pointer, i), PartOf, "body"));
  for (std::size_t i = 0; i < json["multipartPatterns"].size(); ++i)
    RETURN_IF_ERROR(pattern.ReadPartTest(json["multipartPatterns"].items()[i],
                                         fmt::format("{}/multipartPatterns/{}", pointer, i)));
  return pattern;
}

bool RequestPattern::Matches(const Addressed& asked) const {
  return (!url_test_ || url_test_(asked)) &&
         std::ranges::all_of(tests_, [&](const Test& test) { return test(asked); });
}

double RequestPattern::Distance(const Addressed& asked) const {
  auto misses = static_cast<double>(
      std::ranges::count_if(tests_, [&](const Test& test) { return !test(asked); }));
  if (url_test_ && !url_test_(asked)) {
    const std::string own = asked.request.target.substr(0, kComparedUrlBytes);
    const std::string wanted = url_.substr(0, kComparedUrlBytes);
    misses += kUrlWeight * static_cast<double>(1 + EditDistance(own, wanted)) /
              static_cast<double>(1 + std::max(own.size(), wanted.size()));
  }
  return misses / (kUrlWeight + static_cast<double>(tests_.size()));
}

}  // namespace tracelore
