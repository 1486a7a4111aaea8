#include "traffic/session_lines.h"

#include "base/json.h"
#include "base/json_view.h"
#include "base/text.h"

namespace tracelore {
namespace {

Tree MessageTree(Tree message, const Headers& headers, const std::string& body) {
  Tree pairs = Tree::Array();
  for (const auto& [name, value] : headers) pairs.Push(Tree::Strings({name, value}));
  message.Add("headers", std::move(pairs));
  if (!IsUtf8(body)) {
    message.Add("base64", EncodeBase64(body));
  } else if (!body.empty()) {
    message.Add("body", body);
  }
  return message;
}

bool ReadLineMessage(JsonView message, Headers& headers, std::string& body) {
  for (const JsonView header : message["headers"].items()) {
    const std::vector<JsonView> pair = header.items();
    if (pair.size() != 2) return false;
    headers.push_back({pair[0].text(), pair[1].text()});
  }
  const std::optional<std::string> bytes = DecodeBase64(message["base64"].text());
  body = message["body"].text() + bytes.value_or("");
  return bytes.has_value();
}

std::optional<Exchange> ReadExchange(JsonView line) {
  const JsonView request = line["request"];
  const JsonView response = line["response"];
  const std::optional<Time> time = ParseTimestamp(line["time"].text());
  const std::int64_t status = response["status"].integer().value_or(0);
  if (!time || status < 200 || status > 999 || !request["target"].exists()) return std::nullopt;
  Exchange exchange{.request = {request["method"].text(), request["target"].text()},
                    .response = {static_cast<int>(status)},
                    .time = *time};
  const bool whole = ReadLineMessage(request, exchange.request.headers, exchange.request.body) &&
                     ReadLineMessage(response, exchange.response.headers, exchange.response.body);
  return whole ? std::optional(std::move(exchange)) : std::nullopt;
}

}  // namespace

std::vector<std::string> ToSessionLines(const std::vector<Session>& sessions) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    for (const Exchange& exchange : sessions[i].exchanges) {
      const Request& request = exchange.request;
      const Response& response = exchange.response;
      const bool is_first = &exchange == &sessions[i].exchanges.front();
      const Tree asked = Tree::Object({{"method", request.method}, {"target", request.target}});
      const Tree answered = Tree::Object({{"status", Tree::Int(response.status)}});
      lines.push_back(ToJson(
          Tree::Object({{"session", Tree::Int(i + 1)},
                        {"name", is_first ? Tree(sessions[i].name) : Tree()},
                        {"time", FormatTimestamp(exchange.time)},
                        {"request", MessageTree(asked, request.headers, request.body)},
                        {"response", MessageTree(answered, response.headers, response.body)}})));
      lines.back().shrink_to_fit();
    }
  }
  return lines;
}

StatusOr<std::vector<Session>> FromSessionLines(const std::vector<std::string>& lines,
                                                std::string_view file, std::size_t first_line) {
  std::vector<Session> sessions;
  std::string number;
  simdjson::dom::parser parser;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    simdjson::dom::element parsed;
    const JsonView line = parser.parse(lines[i]).get(parsed) == 0 ? JsonView(parsed) : JsonView();
    std::optional<Exchange> exchange = ReadExchange(line);
    if (!exchange) {
      return BadInput(AtLine(file, first_line + i), "this recorded exchange is damaged",
                      "learn the model again");
    }
    if (std::exchange(number, line["session"].text()) != line["session"].text() || sessions.empty())
      sessions.push_back({line["name"].text()});
    sessions.back().exchanges.push_back(std::move(*exchange));
  }
  return sessions;
}

}  // namespace tracelore
