#include "standin/protocols/calls.h"

#include <algorithm>
#include <array>
#include "base/grpc_frames.h"
#include "base/json.h"
#include "traffic/rpc/reflection.h"
#include "traffic/rpc/status.h"

namespace tracelore {
namespace {

using DialectKind = rpc::Dialect::Kind;
using rpc::Side;

Headers TrailersOf(const Status& status) {
  return StatusFields(status.code(), std::string(status.message()));
}

std::optional<Duration> DeadlineOf(const Headers& headers) {
  if (const auto connect = FindHeader(headers, "connect-timeout-ms"))
    return ParseDuration(*connect, "ms");
  const std::string_view text = FindHeader(headers, "grpc-timeout").value_or("");
  constexpr std::string_view kUnits = "HMSmun";
  constexpr std::array kMilliseconds = {3.6e6, 6e4, 1e3, 1.0, 1e-3, 1e-6};
  constexpr double kLongest = 1e9;
  if (text.size() < 2 || kUnits.find(text.back()) == std::string_view::npos) return std::nullopt;
  return FromMilliseconds(
      std::clamp(ParseNumber(text.substr(0, text.size() - 1)).value_or(kLongest) *
                     kMilliseconds.at(kUnits.find(text.back())),
                 0.0, kLongest));
}

void SetHead(Response head, Delivery& delivery) {
  delivery.response = std::make_shared<const Response>(std::move(head));
}

// Reads the client's messages as they come. `hear` and `end` add to the speech, and may end it.
template <typename HearMessage, typename HearEnd>
auto Listener(const rpc::Dialect& dialect, const Request& request, std::size_t max_bytes,
              HearMessage hear, HearEnd end) {
  return [=, reader = rpc::MessageReader(dialect, request.headers, max_bytes)](
             std::string_view bytes, Heard heard) mutable {
    Speech speech{.rest = Rest::kMore};
    std::vector<std::string> messages;
    Status status = reader.Read(bytes, messages);
    for (const std::string& message : messages) {
      if (status.ok() && speech.rest == Rest::kMore) status = hear(message, speech);
    }
    if (heard == Heard::kEnd) status.Update(reader.End());
    if (heard == Heard::kSilence)
      status = absl::DeadlineExceededError("the client was silent for longer than --idle-timeout");
    if (status.ok() && heard == Heard::kEnd && speech.rest == Rest::kMore) status = end(speech);
    if (!status.ok() && speech.rest == Rest::kMore)
      rpc::WriteEnd(dialect, TrailersOf(status), speech);
    return speech;
  };
}

struct CallConversation {
  Conversation conversation;
  rpc::Translator translator;
  Pace pace;
  bool ends_by_itself;

  Status Say(const Conversation::Lines& lines, bool is_last, Speech& speech) const {
    for (const auto& [message, pause] : lines) {
      ASSIGN_OR_RETURN(const std::string bytes,
                       translator.FromJson(Side::kResponse, ToJson(message)));
      speech.parts.push_back({rpc::WriteMessage(translator.dialect(), bytes), pace.Scaled(pause)});
    }
    if (!is_last && !(ends_by_itself && conversation.is_over())) return OkStatus();
    Headers trailers = conversation.Trailers();
    if (!FindHeader(trailers, "grpc-status")) trailers.push_back({"grpc-status", "0"});
    rpc::WriteEnd(translator.dialect(), std::move(trailers), speech);
    return OkStatus();
  }

  Status Hear(const std::string& bytes, Speech& speech) {
    if (pace.breaks) {
      speech.rest = Rest::kLost;
      return OkStatus();
    }
    ASSIGN_OR_RETURN(const std::string json, translator.ToJson(Side::kRequest, bytes));
    const auto lines = conversation.Hear(ParseJson(json).value_or(Tree()));
    return lines ? Say(*lines, false, speech)
                 : absl::UnimplementedError("no message like this one was recorded");
  }
};

}  // namespace

rpc::Dialect DialectFor(const rpc::Codec& codec, const Request& request) {
  if (IsSafeMethod(request.method)) return {};
  rpc::Dialect dialect = rpc::Dialect::Of(request.headers);
  if (dialect.kind == DialectKind::kGrpc || rpc::IsReflection(request.path())) return dialect;
  if (codec.forms.empty() && codec.schema.Find(request.path()) == nullptr) return {};
  if (dialect.kind == DialectKind::kBare &&
      !codec.forms.contains(rpc::Codec::KeyOf(request, false)) &&
      codec.schema.Find(request.path()) == nullptr)
    return {};
  if (dialect.type == "application/json" && codec.forms.contains(request.path()))
    return {DialectKind::kConnect, true, dialect.type};
  return dialect;
}

Delivery RefuseCall(const rpc::Dialect& dialect, const Status& cause) {
  return Deliver(dialect.is_call() ? rpc::WriteFailure(dialect, {.trailers = TrailersOf(cause)})
                                   : Refusal(400, std::string(cause.message())));
}

void AnswerCall(const rpc::Translator& translator, const Request& request, const Pace& pace,
                bool is_exact, Delivery& delivery) {
  const rpc::Dialect& dialect = translator.dialect();
  StatusOr<rpc::Outcome> outcome = translator.Wire(*delivery.response, is_exact);
  if (const auto deadline = DeadlineOf(request.headers); deadline && delivery.delay > *deadline) {
    delivery.delay = *deadline;
    outcome = absl::DeadlineExceededError("the deadline passed within the stand-in's delay");
  }
  if (outcome.ok() && !dialect.is_framed() && outcome->messages.size() > 1)
    outcome = absl::UnimplementedError("this method streams its answers");
  if (!outcome.ok()) outcome = rpc::Outcome{.trailers = TrailersOf(outcome.status())};
  if (outcome->messages.empty() &&
      (rpc::CodeIn(outcome->trailers) != absl::StatusCode::kOk || !dialect.is_framed()))
    return SetHead(rpc::WriteFailure(dialect, *std::move(outcome)), delivery);
  if (!dialect.is_framed()) {
    rpc::TakeStatus(outcome->trailers, false);
    AddTrailers(outcome->trailers, outcome->headers);
    return SetHead({200, std::move(outcome->headers), std::move(outcome->messages[0])}, delivery);
  }
  for (std::string& message : outcome->messages) message = rpc::WriteMessage(dialect, message);
  Speech speech =
      (translator.Streams(Side::kResponse) ? pace : Pace()).Say(std::move(outcome->messages));
  if (speech.rest == Rest::kNone) rpc::WriteEnd(dialect, std::move(outcome->trailers), speech);
  SetHead({200, std::move(outcome->headers)}, delivery);
  delivery.sequel->speech = std::move(speech);
}

void HoldInCall(Conversation conversation, const rpc::Translator& translator,
                const Request& request, const Pace& pace, std::size_t max_bytes,
                Delivery& delivery) {
  Response head{200, delivery.response->headers};
  const auto held = std::make_shared<CallConversation>(CallConversation{
      std::move(conversation), translator, pace, !FindHeader(head.headers, kUnendedHeader)});
  SetHeader(head.headers, "content-type", translator.dialect().type);
  SetHead(std::move(head), delivery);
  Speech& speech = delivery.sequel->speech.emplace(Speech{.rest = Rest::kMore});
  if (const Status said = held->Say(held->conversation.Open(), false, speech); !said.ok())
    rpc::WriteEnd(translator.dialect(), TrailersOf(said), speech);
  delivery.sequel->listener = Listener(
      translator.dialect(), request, max_bytes,
      [held](const std::string& message, Speech& more) { return held->Hear(message, more); },
      [held](Speech& more) { return held->Say(held->conversation.End(), true, more); });
}

Delivery OfferReflection(const rpc::Schema& schema, const rpc::Dialect& dialect,
                         const Request& request, std::size_t max_bytes) {
  Delivery delivery = Deliver({200, {{"content-type", dialect.type}}});
  delivery.sequel = std::make_shared<Sequel>(Sequel{
      Speech{.rest = Rest::kMore},
      Listener(
          dialect, request, max_bytes,
          [&schema, dialect](const std::string& question, Speech& speech) {
            speech.parts.push_back({rpc::WriteMessage(dialect, rpc::Reflect(schema, question))});
            return OkStatus();
          },
          [dialect](Speech& speech) {
            rpc::WriteEnd(dialect, TrailersOf(OkStatus()), speech);
            return OkStatus();
          })});
  return delivery;
}

void EncodeBody(const rpc::Codec& codec, const Request& request, Delivery& delivery) {
  Response response = *delivery.response;
  const rpc::Dialect dialect{DialectKind::kBare, false,
                             std::string(rpc::WireType(response.headers))};
  StatusOr<std::string> body =
      rpc::Translator(codec, request, dialect)
          .FromJson(Side::kResponse, response.body.empty() ? "{}" : response.body);
  if (!body.ok()) return SetHead(Refusal(500, std::string(body.status().message())), delivery);
  response.body = *std::move(body);
  SetHeader(response.headers, "Content-Type", dialect.type);
  SetHead(std::move(response), delivery);
}

}  // namespace tracelore
