#include "watch/api.h"

#include <fmt/core.h>

#include <ranges>

#include "base/json.h"
#include "base/url.h"
#include "pages/page.h"
#include "watch/intake.h"
#include "watch/metrics.h"
#include "watch/questions.h"

namespace tracelore {
namespace {

constexpr Duration kSubscriberPollPeriod = std::chrono::milliseconds(100);
// A comment after so many empty polls keeps proxies from closing the stream.
constexpr int kPollsInSilence = 100;
constexpr std::size_t kEventsInPiece = 50;

Response JsonTextResponse(const std::string& text, int status = 200) {
  return {status, {{"Content-Type", "application/json"}}, text + "\n"};
}

// Without a token, only the machine's own programs may call, and no web page of another origin.
Status CheckAccess(const Request& request, const std::string& token) {
  const std::string host = CalledHost(request);
  const std::optional<std::string_view> origin = FindHeader(request.headers, "origin");
  const std::string_view credentials = FindHeader(request.headers, "authorization").value_or("");
  // A browser sends the password that its user typed with the requests of any page.
  const bool is_ambient = token.empty() || IsNamed(credentials.substr(0, 6), "basic ");
  if (is_ambient && origin && !IsNamed(SplitUrl(*origin).authority, host))
    return absl::PermissionDeniedError("pages of other origins may not call");
  if (!token.empty())
    return CarriesToken(credentials, token)
               ? OkStatus()
               : absl::UnauthenticatedError("send the header Authorization: Bearer TOKEN");
  // Another name could be a web site's, made to lead to this machine. Exporters send no Origin.
  if (IsLoopback(HostOf(host)) || (request.method == "POST" && !origin)) return OkStatus();
  return absl::PermissionDeniedError("without a token, call at localhost or 127.0.0.1");
}

Response HealthResponse(const Board& board) {
  const bool is_well = board.snapshot()->store_trouble.empty();
  return JsonTextResponse(
      is_well ? R"({"status":"healthy"})" : R"({"status":"the store cannot be written"})",
      is_well ? 200 : 503);
}

std::optional<std::uint64_t> After(const Request& request) {
  std::optional<std::string> after(FindHeader(request.headers, "last-event-id"));
  for (const Field& field : ParseForm(request.query())) {
    if (field.name == "after" && !after) after = field.value;
  }
  const std::optional<std::int64_t> number = ParseInteger(after.value_or(""));
  return number >= 0 ? std::optional<std::uint64_t>(number) : std::nullopt;
}

Response History(const Request& request, const Board& board) {
  std::vector<std::string> events;
  for (auto& [number, json] : board.EventsAfter(After(request).value_or(0)))
    events.push_back(std::move(json));
  return JsonTextResponse(R"({"events":[)" + Join(events, ",") + "]}");
}

// It reads from the board when its client takes more, so a slow client holds no memory.
struct Subscriber {
  const Board& board;
  Loop& loop;
  std::uint64_t after = 0;
  int polls = kPollsInSilence;
  std::function<void(Piece)> deliver;
};

void Poll(const std::shared_ptr<Subscriber>& subscriber) {
  std::string text;
  for (const auto& [number, json] :
       subscriber->board.EventsAfter(subscriber->after, kEventsInPiece))
    text += fmt::format("id: {}\ndata: {}\n\n", subscriber->after = number, json);
  if (text.empty() && ++subscriber->polls < kPollsInSilence) {
    return subscriber->loop.After(kSubscriberPollPeriod, [weak = std::weak_ptr(subscriber)] {
      if (const auto alive = weak.lock()) Poll(alive);
    });
  }
  subscriber->polls = 0;
  std::exchange(subscriber->deliver, nullptr)({text.empty() ? ":\n\n" : text, Rest::kMore});
}

Reply EventStream(const Incoming& incoming, const Board& board) {
  const std::uint64_t last = board.last_event();
  const auto subscriber = std::make_shared<Subscriber>(
      Subscriber{board, *incoming.loop, std::min(last, After(incoming.request).value_or(last))});
  return {Deliver({200, {{"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"}}}),
          [subscriber](std::function<void(Piece)> deliver) {
            subscriber->deliver = std::move(deliver);
            Poll(subscriber);
          }};
}

Reply Read(const Incoming& incoming, const Board& board, const std::string& trace_url) {
  const std::string_view path = incoming.request.path();
  if (path == "/")
    return {Deliver(PageResponse(Page::kFindings, Tree::Object({{"trace_url", trace_url}})))};
  if (path == "/api/rules")
    return {Deliver(JsonTextResponse(ToJson(StateJson(*board.snapshot()))))};
  if (path == "/api/events") return EventStream(incoming, board);
  if (path == "/api/history") return {Deliver(History(incoming.request, board))};
  if (path == "/metrics")
    return {Deliver({200, {{"Content-Type", "text/plain; version=0.0.4"}}, Metrics(board)})};
  return {Deliver(Refusal(404,
                          "send traces to /v1/traces, /api/v2/spans or /api/rows, and read "
                          "/api/rules, /api/events, /api/history, /metrics or /health"))};
}

}  // namespace

Handler WatchRoutes(LiveRun& run, Board& board, Explorer& explorer, std::string token,
                    std::string trace_url) {
  return [&run, &board, &explorer, token = std::move(token), trace_url = std::move(trace_url)](
             Incoming& incoming, Responder reply) {
    const Request& request = incoming.request;
    if (IsOneOf(request.path(), {"/health", "/healthz"}))
      return reply({Deliver(HealthResponse(board))});
    if (const Status access = CheckAccess(request, token); !access.ok())
      return reply(IntakeRefusal(request, access));
    if (IsIntake(request) && request.method == "POST")
      return TakeIn(std::move(incoming.request), run, board, std::move(reply));
    if (IsQuestion(request)) return explorer.Answer(request, std::move(reply));
    Reply answer = Read(incoming, board, trace_url);
    const bool is_read = answer.delivery.response->status == 200;
    if (!IsIntake(request) && (!is_read || IsOneOf(request.method, {"GET", "HEAD"})))
      return reply(std::move(answer));
    Response refusal = Refusal(405, is_read ? "this route takes GET" : "this route takes POST");
    refusal.headers.push_back({"Allow", is_read ? "GET, HEAD" : "POST"});
    reply({Deliver(std::move(refusal))});
  };
}

}  // namespace tracelore
