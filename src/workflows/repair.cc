#include <fmt/core.h>

#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "net/http_client.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

// About a screen.
constexpr std::size_t kListedRequests = 20;
// The stand-in learns again before it answers.
constexpr std::chrono::minutes kLongestRelearning(10);

StatusOr<Tree> AskStandIn(const RepairCommand& command, const std::string& route,
                          const Tree& body = {}) {
  const Url url = SplitUrl(command.url);
  Request request{body.absent() ? "GET" : "POST",
                  url.target.substr(0, url.target.find_last_not_of('/') + 1) + "/__admin" + route,
                  {{"Content-Type", "application/json"}},
                  body.absent() ? "" : ToJson(body)};
  if (!command.token.empty())
    request.headers.push_back({"Authorization", "Bearer " + command.token});
  ASSIGN_OR_RETURN(HttpClient client, HttpClient::Create({.timeout = kLongestRelearning}));
  const StatusOr<Response> response = client.Send(OriginOf(url), request);
  const Tree answer = ParseJson(response.ok() ? response->body : "").value_or(Tree());
  if (!answer.is_object())
    return BadInput(OriginOf(url), "no stand-in answers here",
                    "start `tracelore serve` on the recordings, or give its URL with --url");
  if (response->status == 200) return answer;
  const Tree& errors = answer["errors"];
  return absl::InvalidArgumentError(
      Printable(errors.size() > 0 ? errors.items()[0]["title"].text() : answer["error"].text()));
}

Status ListRequests(const RepairCommand& command, std::ostream& out) {
  ASSIGN_OR_RETURN(const Tree journal,
                   AskStandIn(command, fmt::format("/journal?limit={}", kListedRequests)));
  if (ParseNumber(journal["matching"].text()) > kListedRequests)
    out << fmt::format(
        "The latest {} of {} requests. For others, run fewer tests or see the page.\n",
        kListedRequests, journal["matching"].text());
  std::string session;
  for (const Tree& request : std::views::reverse(journal["requests"].items())) {
    if (std::exchange(session, request["session"].text()) != request["session"].text())
      out << (session.empty() ? "Without a session" : "Session " + Printable(session)) << ":\n";
    out << Printable(fmt::format("{:>5}  {} {}  {} {}", request["number"].text(),
                                 request["method"].text(), request["url"].text(),
                                 request["status"].text(), request["basis"].text()))
        << '\n';
  }
  out << (journal["requests"].size() == 0
              ? "The stand-in has had no request. Run the test against it first.\n"
              : "`tracelore repair NUMBER` shows an answer.\n");
  return OkStatus();
}

Status ShowAnswer(const RepairCommand& command, std::ostream& out) {
  ASSIGN_OR_RETURN(const Tree event,
                   AskStandIn(command, fmt::format("/journal/{}", command.number)));
  out << Printable(fmt::format("{} {} was answered with {} ({}):", event["method"].text(),
                               event["url"].text(), event["status"].text(), event["basis"].text()))
      << '\n';
  for (const std::string& line : Split(Trim(event["response"]["body"].text()), "\n"))
    out << Printable(line) << '\n';
  out << "Give the right answer with --set, --body, --status or --header.\n";
  return OkStatus();
}

StatusOr<Tree> ReadCorrection(const RepairCommand& command) {
  Tree json = Tree::Object({{"status", command.status == 0 ? Tree() : Tree::Int(command.status)}});
  if (!command.body_path.empty()) {
    ASSIGN_OR_RETURN(Input input, Input::Open(command.body_path));
    ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
    json.Add("body", std::string(text));
  }
  Tree headers = Tree::Object();
  for (const std::string& header : command.headers) {
    const std::size_t colon = header.find(':');
    if (colon == std::string::npos)
      return BadInput("--header", "there is no colon", "write NAME: VALUE");
    headers.Set(header.substr(0, colon), std::string(Trim(header.substr(colon + 1))));
  }
  Tree fields = Tree::Object();
  for (const std::string& field : command.fields) {
    const std::size_t sign = field.find('=');
    if (sign == std::string::npos) return BadInput("--set", "there is no =", "write FIELD=VALUE");
    const std::string value = field.substr(sign + 1);
    fields.Set(field.substr(0, sign), ParseJson(value).value_or(value));
  }
  if (headers.size() > 0) json.Add("headers", headers);
  if (fields.size() > 0) json.Add("set", fields);
  return json;
}

}  // namespace

Status Run(RepairCommand& command, const Style& /*style*/, std::ostream& out) {
  if (!IsOneOf(SplitUrl(command.url).scheme, {"http", "https"}))
    return BadInput("--url", "this is no HTTP URL", "write it like http://127.0.0.1:8080");
  if (command.number == 0) return ListRequests(command, out);
  ASSIGN_OR_RETURN(const Tree correction, ReadCorrection(command));
  if (correction.size() == 0) return ShowAnswer(command, out);
  ASSIGN_OR_RETURN(
      const Tree kept,
      AskStandIn(command, fmt::format("/journal/{}/repair", command.number), correction));
  out << fmt::format(
      "Kept in {}, with {} before it. New sessions, and those that are reset, answer so.\n",
      Printable(kept["file"].text()),
      Counted(ParseNumber(kept["earlier_requests"].text()).value_or(0), "request"));
  for (const Tree& field : kept["new_fields"].items())
    out << fmt::format("The answer had no field '{}', so it was added.\n", Printable(field.text()));
  return OkStatus();
}

}  // namespace tracelore
