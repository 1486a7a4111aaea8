#include "openapi/contract.h"

#include <algorithm>

#include "base/json.h"
#include "base/url.h"
#include "openapi/resources.h"
#include "traffic/message/multipart.h"

namespace tracelore::openapi {
namespace {

// A last slash makes no difference to most servers.
std::vector<std::string> SegmentsOf(std::string_view path) {
  std::vector<std::string> segments = PathSegments(path.empty() ? "/" : path);
  if (!segments.empty() && segments.back().empty()) segments.pop_back();
  return segments;
}

std::string SuccessOf(const std::string& method, const Tree& responses) {
  if (method == "POST" && !responses["201"].absent()) return "201";
  std::vector<std::string> statuses = responses.keys();
  std::ranges::sort(statuses);
  const auto first = std::ranges::find_if(
      statuses, [](const std::string& it) { return it.find_first_of("23") == 0; });
  return first != statuses.end() ? *first : "default";
}

Endpoint EndpointOf(const Tree& json) {
  Endpoint endpoint{&json, json["method"].text(), json["path"].text(),
                    SegmentsOf(json["path"].text())};
  endpoint.success = SuccessOf(endpoint.method, json["responses"]);
  std::string prefix;
  for (std::size_t i = 0; i < endpoint.segments.size(); ++i) {
    const std::string segment = endpoint.segments[i];
    const std::size_t open = segment.find('{');
    const std::size_t close = segment.rfind('}');
    const bool is_key = open < close && close != std::string::npos;
    if (is_key) endpoint.segments[i] = "{}";
    prefix += "/" + endpoint.segments[i];
    if (is_key)
      endpoint.keys.push_back({segment.substr(open + 1, close - open - 1), i,
                               segment.substr(0, open), segment.substr(close + 1), prefix});
  }
  return endpoint;
}

// Literals win over variables, from the left, and those with text around them over bare ones.
std::vector<int> Vagueness(const Endpoint* endpoint) {
  std::vector<int> ranks(endpoint->segments.size());
  for (const PathKey& key : endpoint->keys)
    ranks[key.segment] = Contains(key.name, "{")                   ? 3
                         : key.before.empty() && key.after.empty() ? 2
                                                                   : 1;
  return ranks;
}

std::optional<std::vector<std::string>> KeysIn(const std::vector<std::string>& segments,
                                               const Endpoint& endpoint) {
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (endpoint.segments[i] != "{}" && endpoint.segments[i] != segments[i]) return std::nullopt;
  }
  std::vector<std::string> keys;
  for (const PathKey& key : endpoint.keys) {
    const std::string& text = segments[key.segment];
    const std::size_t around = key.before.size() + key.after.size();
    if (text.size() <= around || !text.starts_with(key.before) || !text.ends_with(key.after))
      return std::nullopt;
    keys.push_back(text.substr(key.before.size(), text.size() - around));
  }
  return keys;
}

// A repeated one is a list.
Tree FormTree(const std::vector<tracelore::Field>& fields) {
  std::map<std::string, std::vector<std::string>> by_name;
  for (const auto& [name, value] : fields) by_name[name].push_back(value);
  Tree tree = Tree::Object();
  for (const auto& [name, values] : by_name)
    tree.Add(name, values.size() == 1 ? Tree(values[0]) : Tree::Strings(values));
  return tree;
}

Tree ParameterIn(const Tree& parameter, const Routed& routed, const Request& request,
                 const Tree& query, const Tree& sent) {
  const std::string& name = parameter["name"].text();
  const std::string& in = parameter["in"].text();
  if (in == "query") return query[name];
  if (in == "formData") return sent[name];
  const std::vector<PathKey>& keys = routed.endpoint->keys;
  const auto key = std::ranges::find(keys, name, &PathKey::name);
  if (in == "path") return key == keys.end() ? Tree() : Tree(routed.keys[key - keys.begin()]);
  const auto header = FindHeader(request.headers, name);
  return header ? Tree(std::string(*header)) : Tree();
}

}  // namespace

const Tree& Endpoint::ResponseFor(int status) const {
  const Tree& responses = (*json)["responses"];
  for (const std::string& key : {std::to_string(status), std::to_string(status / 100) + "xx"}) {
    if (!responses[key].absent()) return responses[key];
  }
  return responses["default"];
}

Contract::Contract(Tree json) : schemas_(std::move(json)) {
  for (const Tree& operation : schemas_.root()["operations"].items())
    endpoints_.push_back(EndpointOf(operation));
  kinds_ = FindResources(schemas_, endpoints_);
  for (const Endpoint& endpoint : endpoints_)
    by_length_[{endpoint.method, endpoint.segments.size()}].push_back(&endpoint);
  for (auto& [length, endpoints] : by_length_) std::ranges::stable_sort(endpoints, {}, Vagueness);
}

std::optional<Routed> Contract::RouteBelow(const std::string& base, const Request& request) const {
  if (!(std::string(request.path()) + "/").starts_with(base + "/")) return std::nullopt;
  const std::vector<std::string> segments = SegmentsOf(request.path().substr(base.size()));
  const auto candidates = by_length_.find({request.method, segments.size()});
  if (candidates == by_length_.end()) return std::nullopt;
  for (const Endpoint* endpoint : candidates->second) {
    if (auto keys = KeysIn(segments, *endpoint)) return Routed{endpoint, *std::move(keys), base};
  }
  return std::nullopt;
}

std::optional<Routed> Contract::Route(const Request& request) const {
  for (const Tree& base : json()["bases"].items()) {
    if (std::optional<Routed> routed = RouteBelow(base.text(), request)) return routed;
  }
  return std::nullopt;
}

std::vector<Violation> Contract::CheckRequest(const Routed& routed, const Request& request) const {
  using Use = SchemaSet::Use;
  const Tree& json = *routed.endpoint->json;
  const Tree query = FormTree(ParseForm(request.query()));
  const Tree sent = SentTree(request);
  std::vector<Violation> found;
  for (const Tree& parameter : json["parameters"].items()) {
    const std::string& in = parameter["in"].text();
    const std::string place = in + "." + parameter["name"].text();
    // Credentials are no matter for a schema, and an object has many spellings in a query.
    if (in == "cookie" || EqualsIgnoringCase(place, "header.authorization") ||
        View(parameter["schema"]).type() == "object")
      continue;
    const Tree value = ParameterIn(parameter, routed, request, query, sent);
    if (value.absent() && in != "path" && parameter["required"].is_true())
      found.push_back({place, "required", "is required"});
    if (value.absent() || (value.is_array() && View(parameter["schema"]).type() != "array"))
      continue;
    std::ranges::move(schemas_.Check(value, parameter["schema"], place, Use::kParameter),
                      std::back_inserter(found));
  }
  const Tree& body = json["body"];
  const bool is_json = Contains(MediaType(request.headers), "json");
  if (request.body.empty() && body["required"].is_true())
    found.push_back({"body", "required", "is required"});
  if (!request.body.empty() && sent.absent() && is_json && !body.absent())
    found.push_back({"body", "syntax", "must be JSON"});
  if (!sent.absent() && !Contains(MediaType(request.headers), "patch+json"))
    std::ranges::move(schemas_.Check(sent, body["schema"], "body",
                                     IsJson(request.body) ? Use::kRequest : Use::kParameter),
                      std::back_inserter(found));
  return found;
}

std::vector<Violation> Contract::CheckResponse(const Endpoint& endpoint,
                                               const Response& response) const {
  const Tree& documented = endpoint.ResponseFor(response.status);
  const std::optional<Tree> body = ParseJson(response.body);
  if (!body || !Contains(documented["type"].text(), "json")) return {};
  return schemas_.Check(*body, documented["schema"], "body", SchemaSet::Use::kResponse);
}

Tree SentTree(const Request& request) {
  if (std::optional<Tree> json = ParseJson(request.body)) return *std::move(json);
  if (MediaType(request.headers).ends_with("urlencoded") && !request.body.empty())
    return FormTree(ParseForm(request.body));
  const auto parts = SplitMultipart(request.headers, request.body);
  if (!parts) return {};
  std::vector<tracelore::Field> fields;
  for (const BodyPart& part : *parts)
    fields.push_back({part.name, part.filename.empty() ? part.content : part.filename});
  return FormTree(fields);
}

}  // namespace tracelore::openapi
