#include "openapi/document_writer.h"

#include <algorithm>

#include "base/json.h"
#include "base/url.h"
#include "base/yaml.h"
#include "openapi/contract.h"
#include "openapi/schema_inference.h"
#include "virtualize/operations/operation.h"
#include "virtualize/translation.h"

namespace tracelore {
namespace openapi {
namespace {

constexpr std::size_t kLongestExample = 4096;

// The bodies of one media type.
struct Bodies {
  SchemaInference schema;
  Tree example;
};
using Content = std::map<std::string, Bodies>;

struct Usage {
  std::size_t successes = 0;
  std::size_t with_body = 0;
  std::map<std::string, SchemaInference> query;
  std::set<std::string> logins;
  Content sent;
  std::map<int, Content> answers;
};

struct PathUsage {
  std::vector<std::string> segments;
  std::map<std::string, Usage> methods;
  std::set<std::size_t> texts;  // The segments that were not always a number.
};

void AddBody(const Headers& headers, const std::string& bytes, Tree parsed,
             const std::string& origin, Content& content) {
  if (bytes.empty()) return;
  const std::string type = MediaType(headers);
  Bodies& bodies = content[Contains(type, "/") ? type
                           : parsed.absent()   ? "application/octet-stream"
                                               : "application/json"];
  const bool is_text = parsed.absent() || (!Contains(type, "json") && !parsed.is_container());
  if (is_text) parsed = IsUtf8(bytes) ? bytes : "";
  bodies.schema.Add(parsed);
  if (bodies.example.absent() && bytes.size() <= kLongestExample && parsed != Tree(""))
    bodies.example = ParseJson(ReplaceAll(ToJson(parsed), kModelBase, origin)).value_or(Tree());
}

void AddExchange(const Exchange& exchange, const std::string& origin, Usage& usage) {
  const auto& [request, response] = std::tie(exchange.request, exchange.response);
  AddBody(response.headers, response.body, ParseJson(response.body).value_or(Tree()), origin,
          usage.answers[response.status]);
  // A request that failed shows nothing of what the service takes.
  if (response.status >= 400) return;
  ++usage.successes;
  usage.with_body += request.body.empty() ? 0 : 1;
  AddBody(request.headers, request.body, SentTree(request), origin, usage.sent);
  for (const auto& [name, value] : ParseForm(request.query()))
    usage.query[name].Add(FromPlainScalar(value));
  const std::string_view login = FindHeader(request.headers, "authorization").value_or("");
  const std::string scheme = Lower(login.substr(0, login.find(' ')));
  usage.logins.insert(IsOneOf(scheme, {"basic", "bearer"}) ? scheme
                      : login.empty()                      ? ""
                                                           : "authorization");
}

Tree ContentJson(const Content& content) {
  Tree json = Tree::Object();
  for (const auto& [type, bodies] : content)
    json.Add(type, Tree::Object({{"schema", bodies.schema.Schema()}, {"example", bodies.example}}));
  return content.empty() ? Tree() : json;
}

// "{file*}.json" gives "file". Empty for a literal.
std::string VariableOf(const std::string& segment) {
  return segment.starts_with('{') ? segment.substr(1, segment.find_first_of("*}") - 1) : "";
}

Tree OperationJson(const std::string& method, const std::string& path, const PathUsage& place,
                   const Usage& usage) {
  Tree parameters = Tree::Array();
  for (std::size_t i = 0; i < place.segments.size(); ++i) {
    const std::string& segment = place.segments[i];
    if (VariableOf(segment).empty()) continue;
    parameters.Push(Tree::Object(
        {{"name", VariableOf(segment)},
         {"in", "path"},
         {"required", Tree::Bool(true)},
         {"description", Contains(segment, "*}") ? Tree("It may hold slashes.") : Tree()},
         {"schema", Tree::Object({{"type", place.texts.contains(i) ? "string" : "integer"}})}}));
  }
  for (const auto& [name, values] : usage.query) {
    Tree schema = values.Schema();
    if (!schema["type"].is_string()) schema = Tree::Object({{"type", "string"}});
    if (!name.empty())
      parameters.Push(Tree::Object({{"name", name}, {"in", "query"}, {"schema", schema}}));
  }
  Tree responses = Tree::Object();
  for (const auto& [status, content] : usage.answers) {
    const char* const meaning = status < 300   ? "Success"
                                : status < 400 ? "Redirection"
                                : status < 500 ? "Refusal"
                                               : "Server error";
    if (status < 600)
      responses.Add(std::to_string(status),
                    Tree::Object({{"description", meaning}, {"content", ContentJson(content)}}));
  }
  Tree security = Tree::Array();
  for (const std::string& login : usage.logins)
    security.Push(login.empty() ? Tree::Object() : Tree::Object({{login, Tree::Array()}}));
  const Tree body = Tree::Object({{"required", Tree::Bool(usage.with_body == usage.successes)},
                                  {"content", ContentJson(usage.sent)}});
  return Tree::Object(
      {{"summary", method + " " + path},
       {"parameters", parameters.size() > 0 ? parameters : Tree()},
       {"requestBody", usage.sent.empty() ? Tree() : body},
       {"responses", responses},
       {"security", usage.logins == std::set<std::string>{""} ? Tree::Array() : security}});
}

// By their forms, since OpenAPI allows no two paths that differ only in the names of variables.
std::map<std::string, PathUsage> Survey(const RoutedTraffic& traffic, const std::string& origin) {
  std::map<std::string, PathUsage> paths;
  std::vector<PathUsage*> usages;
  for (const std::string& name : traffic.operations()) {
    const std::optional<Operation> operation = Operation::FromName(name);
    usages.push_back(nullptr);
    if (!operation || !IsOneOf(operation->method(), {"GET", "PUT", "POST", "DELETE", "OPTIONS",
                                                     "HEAD", "PATCH", "TRACE"}))
      continue;
    std::string form;
    for (const std::string& segment : operation->segments())
      form += "/" + (segment.starts_with('{') ? "{" + segment.substr(segment.find('}')) : segment);
    usages.back() = &paths.try_emplace(form, PathUsage{operation->segments()}).first->second;
  }
  for (std::size_t session = 0; session < traffic.sessions().size(); ++session) {
    const std::vector<Exchange>& exchanges = traffic.sessions()[session].exchanges;
    for (std::size_t step = 0; step < exchanges.size(); ++step) {
      PathUsage* const path = usages[traffic.OperationOf(session, step)];
      if (path == nullptr) continue;
      const Request& request = exchanges[step].request;
      AddExchange(exchanges[step], origin, path->methods[request.method]);
      const std::vector<std::string> segments = PathSegments(request.path());
      for (std::size_t i = 0; i < segments.size(); ++i) {
        if (!ParseInteger(segments[i])) path->texts.insert(i);
      }
    }
  }
  return paths;
}

Tree SchemesJson(const std::set<std::string>& logins) {
  Tree schemes = Tree::Object();
  for (const std::string& login : logins) {
    if (login == "authorization")
      schemes.Add(login,
                  Tree::Object({{"type", "apiKey"}, {"in", "header"}, {"name", "Authorization"}}));
    if (login == "basic" || login == "bearer")
      schemes.Add(login, Tree::Object({{"type", "http"}, {"scheme", login}}));
  }
  return schemes.size() > 0 ? Tree::Object({{"securitySchemes", schemes}}) : Tree();
}

}  // namespace
}  // namespace openapi

Tree OpenApiDocument(const RoutedTraffic& traffic, const std::string& title,
                     const std::vector<std::string>& origins) {
  const std::string origin = origins.empty() ? "http://localhost" : origins[0];
  Tree paths = Tree::Object();
  std::set<std::string> logins;
  for (const auto& [form, place] : openapi::Survey(traffic, origin)) {
    const std::string path = ReplaceAll("/" + Join(place.segments, "/"), "*}", "}");
    Tree item = Tree::Object();
    for (const auto& [method, usage] : place.methods) {
      if (!usage.answers.empty())
        item.Add(Lower(method), openapi::OperationJson(method, path, place, usage));
      logins.insert(usage.logins.begin(), usage.logins.end());
    }
    if (item.size() > 0) paths.Add(path, std::move(item));
  }
  return Tree::Object({{"openapi", "3.1.0"},
                       {"info", Tree::Object({{"title", title},
                                              {"version", "recorded"},
                                              {"description", "Learned from recorded traffic."}})},
                       {"servers", Tree::Array({Tree::Object({{"url", origin}})})},
                       {"paths", paths},
                       {"components", openapi::SchemesJson(logins)}});
}

}  // namespace tracelore
