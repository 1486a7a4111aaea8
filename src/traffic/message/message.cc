#include "traffic/message/message.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "base/url.h"
#include "traffic/message/body.h"
#include "traffic/message/fields.h"
#include "traffic/message/graphql.h"
#include "traffic/message/multipart.h"

namespace tracelore {
namespace {

bool IsIncidental(const std::string& name) {
  return IsTransferHeader(name) || name.starts_with("sec-") || name.starts_with("x-tracelore-") ||
         IsOneOf(name, {"host", "date", "user-agent", "accept-encoding", "accept-language",
                        "referer", "expect", "traceparent", "tracestate"});
}

Tree HeaderTree(const Headers& headers) {
  Headers kept;
  for (const auto& [name, value] : headers) {
    if (!IsIncidental(Lower(name))) kept.push_back({Lower(name), value});
  }
  return FieldsToTree(kept);
}

// For clients that compare header names by case.
std::string Capitalised(std::string name) {
  if (name == "etag") return "ETag";
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i == 0 || name[i - 1] == '-') name[i] = static_cast<char>(std::toupper(name[i]));
  }
  return name;
}

}  // namespace

RepeatedElements FindRepeatedElements(const std::vector<Session>& sessions) {
  RepeatedElements repeated;
  const auto collect = [&](const Headers& headers, std::string_view bytes) {
    if (!Trim(bytes).starts_with('<')) return;
    const Body body = ParseBody(headers, bytes);
    if (body.format == "xml") CollectRepeated(body.tree, repeated);
  };
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges) {
      collect(exchange.request.headers, exchange.request.body);
      collect(exchange.response.headers, exchange.response.body);
    }
  }
  return repeated;
}

Tree RequestTree(const Request& request, const RepeatedElements& repeated) {
  Tree tree = Tree::Object();
  if (!request.query().empty()) tree.Add("query", FieldsToTree(ParseForm(request.query())));
  Headers headers = request.headers;
  if (const std::optional<GraphqlRequest> graphql = ParseGraphql(request)) {
    tree.Add("graphql", graphql->Arguments());
  } else if (std::optional<Tree> parts = ParseMultipart(request.headers, request.body)) {
    tree.Add("multipart", std::move(*parts));
    SetHeader(headers, "content-type", MediaType(headers));
  } else {
    const Headers none;
    // Only an answer is a stream. Lines that are sent are mostly a batch of unlike commands.
    Body body = ParseBody(IsEventStream(headers) ? none : headers, request.body, repeated);
    tree.Add(body.format, body.format == "xml" ? WithLocalNames(body.tree) : std::move(body.tree));
  }
  tree.Add("headers", HeaderTree(headers));
  return tree;
}

Tree ResponseTree(const Response& response, const RepeatedElements& repeated) {
  Tree tree = Tree::Object();
  Body body = ParseBody(response.headers, response.body, repeated);
  tree.Add(body.format, std::move(body.tree));
  tree.Add("headers", HeaderTree(response.headers));
  return tree;
}

Response BuildResponse(int status, const Tree& tree) {
  Response response{.status = status, .headers = TreeToFields(tree["headers"])};
  for (Field& header : response.headers) header.name = Capitalised(header.name);
  for (const std::string& key : tree.keys()) {
    if (IsBodyFormat(key) && response.body.empty()) response.body = FormatBody(key, tree[key]);
  }
  return response;
}

std::string ChildPath(std::string_view parent, std::string_view key) {
  std::string path(parent);
  if (!path.empty()) path += '.';
  for (const char c : key) {
    if (c == '.' || c == '\\') path += '\\';
    path += c;
  }
  return path;
}

void ForEachLeaf(const Tree& tree, const std::string& path,
                 const std::function<void(const std::string& path, const Tree& leaf)>& visit) {
  if (tree.size() == 0 && !tree.absent()) visit(path, tree);
  for (std::size_t i = 0; i < tree.size(); ++i) {
    ForEachLeaf(tree.items()[i],
                ChildPath(path, tree.is_object() ? tree.keys()[i] : std::to_string(i)), visit);
  }
}

std::string LastName(std::string_view path) {
  while (true) {
    const std::size_t dot = path.rfind('.');
    std::string_view step = path.substr(dot + 1);
    if (dot == std::string_view::npos ||
        (!IsDigits(step) && !step.starts_with('#') && step != "*")) {
      step = step.substr(0, step.find('~'));
      const auto mark =
          std::find_if(step.rbegin(), step.rend(), [](char c) { return c == ':' || c == '@'; });
      return {mark.base(), step.end()};
    }
    path = path.substr(0, dot);
  }
}

}  // namespace tracelore
