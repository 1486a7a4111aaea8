#include "capture/transcript.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/grpc_frames.h"
#include "base/json.h"
#include "base/websocket.h"
#include "traffic/message/events.h"
#include "traffic/rpc/recorded_calls.h"

namespace tracelore {
namespace {

using Kind = Beat::Kind;

std::vector<std::size_t> MessageEnds(std::string_view body) {
  std::vector<std::size_t> ends;
  std::string_view rest = body;
  while (const std::optional<Frame> frame = TakeFrame(rest)) {
    if (frame->flags <= Frame::kCompressed) ends.push_back(body.size() - rest.size());
  }
  return ends;
}

}  // namespace

std::vector<Beat> Transcript::Beats(const std::vector<std::size_t>& sent,
                                    const std::vector<std::size_t>& received) const {
  std::vector<Beat> beats;
  std::array next = {sent.begin(), received.begin()};
  for (const auto& [beat, bytes] : arrivals_) {
    if (beat.kind == Kind::kEnd) {
      beats.push_back(beat);
      continue;
    }
    const bool is_sent = beat.kind == Kind::kSent;
    for (auto& end = next.at(is_sent ? 0 : 1);
         end != (is_sent ? sent : received).end() && *end <= bytes; ++end)
      beats.push_back(beat);
  }
  return beats;
}

void Transcript::WriteSocket(std::size_t max_bytes, Exchange& exchange) const {
  struct Side {
    std::string& body;
    WebSocketEnd reader;
    Tree messages = Tree::Array();
    std::size_t done = 0;
  };
  Side client{exchange.request.body, {true, max_bytes}};
  Side service{exchange.response.body, {false, max_bytes}};
  for (const auto& [beat, bytes] : arrivals_) {
    if (beat.kind == Kind::kEnd) continue;
    Side& side = beat.kind == Kind::kSent ? client : service;
    const std::size_t start = std::exchange(side.done, bytes);
    for (const auto& [data, is_binary] :
         side.reader.Receive(std::string_view(side.body).substr(start, bytes - start))) {
      side.messages.Push(is_binary ? Tree::Object({{"base64", EncodeBase64(data)}}) : Tree(data));
      exchange.beats.push_back(beat);
    }
    if (const auto& closing = service.reader.closing();
        closing && !client.reader.closing() &&
        !FindHeader(exchange.response.headers, "trailer-close"))
      AddTrailers({{"close", fmt::format("{} {}", closing->code, closing->reason)}},
                  exchange.response.headers);
  }
  for (Side* side : {&client, &service}) side->body = ToJson(side->messages);
  EraseHeader(exchange.request.headers, "sec-websocket-key");
  EraseHeader(exchange.response.headers, "sec-websocket-accept");
}

Status Transcript::WriteCall(const rpc::Schema& schema, std::size_t max_bytes, Exchange& exchange,
                             HarNotes& notes) const {
  const rpc::Dialect dialect = rpc::Dialect::Of(exchange.request.headers);
  std::vector<Beat> beats;
  if (dialect.is_framed() && dialect.kind != rpc::Dialect::Kind::kWebText)
    beats = Beats(MessageEnds(exchange.request.body), MessageEnds(exchange.response.body));
  const auto sent = std::ranges::count(beats, Kind::kSent, &Beat::kind);
  const bool is_conversation =
      !beats.empty() && schema.Find(exchange.request.path()) == nullptr &&
      (sent != 1 || std::ranges::find(beats, Kind::kReceived, &Beat::kind) <
                        std::ranges::find(beats, Kind::kEnd, &Beat::kind));
  const StatusOr<const rpc::Method*> method =
      rpc::MakePlain(schema, is_conversation, max_bytes, exchange);
  if (!method.ok()) return dialect.is_call() ? method.status() : OkStatus();
  if (*method != nullptr) notes.descriptors = (*method)->set();
  if (exchange.request.body.starts_with('[') || exchange.response.body.starts_with('['))
    exchange.beats = std::move(beats);
  return OkStatus();
}

Status Transcript::Write(const rpc::Schema& schema, std::size_t max_bytes, Exchange& exchange,
                         HarNotes& notes) const {
  const bool is_whole = notes.unsaved_request_bytes + notes.unsaved_response_bytes == 0;
  if (!is_whole && (exchange.is_socket() || rpc::Dialect::Of(exchange.request.headers).is_call()))
    return absl::ResourceExhaustedError("its messages are over --max-body");
  if (!is_whole) return OkStatus();
  if (rpc::IsOnWire(exchange)) return WriteCall(schema, max_bytes, exchange, notes);
  if (exchange.is_socket()) WriteSocket(max_bytes, exchange);
  if (!IsEventStream(exchange.response.headers)) return OkStatus();
  const std::string& body = exchange.response.body;
  std::vector<std::size_t> ends;
  for (const std::string_view event : SplitEvents(exchange.response.headers, body))
    ends.push_back(event.data() + event.size() - body.data());
  exchange.beats = Beats({}, ends);
  return OkStatus();
}

}  // namespace tracelore
