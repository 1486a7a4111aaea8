#include "capture/passage.h"

#include <fmt/core.h>

#include "base/compression.h"
#include "capture/proxy_headers.h"
#include "net/grpc.h"
#include "traffic/addresses.h"
#include "traffic/rpc/codec.h"
#include "traffic/rpc/reflection.h"
#include "traffic/signatures.h"

namespace tracelore {
namespace {

// Secrets can be found only in a decoded body, so no other is kept.
void Decode(Headers& headers, std::string& body, std::size_t most, std::size_t& unsaved) {
  if (body.empty() || !FindHeader(headers, "content-encoding")) return;
  if (!DecodeContent(headers, body, most).ok()) unsaved = std::exchange(body, {}).size();
  EraseHeader(headers, "content-length");
}

}  // namespace

Recorder::Passage::Passage(Recorder& recorder, std::string named, Exchange exchange,
                           std::string client_base)
    : recorder_(recorder),
      options_(recorder.options_),
      named_(std::move(named)),
      client_base_(std::move(client_base)),
      exchange_(std::move(exchange)),
      session_(recorder.splitter_.OnRequest(named_, exchange_.request, exchange_.time)),
      is_grpc_(IsGrpc(exchange_.request.headers)),
      has_parts_(IsWebSocket(exchange_.request.headers) ||
                 rpc::Dialect::Of(exchange_.request.headers).is_framed()) {}

void Recorder::Passage::Keep(Beat::Kind kind, const Piece& piece) {
  if (is_finished_) return;
  const bool is_sent = kind == Beat::Kind::kSent;
  std::string& body = is_sent ? exchange_.request.body : exchange_.response.body;
  std::size_t& unsaved = is_sent ? notes_.unsaved_request_bytes : notes_.unsaved_response_bytes;
  if (unsaved > 0 || body.size() + piece.bytes.size() > options_.max_kept_bytes) {
    unsaved += std::exchange(body, {}).size() + piece.bytes.size();
    return;
  }
  body += piece.bytes;
  AddTrailers(piece.trailers, exchange_.response.headers);
  if (!has_parts_ && (is_sent || !IsEventStream(exchange_.response.headers))) return;
  const Duration at = SystemTime() - exchange_.time;
  transcript_.Note(kind, body.size(), at);
  if (is_sent && piece.rest == Rest::kNone) transcript_.Note(Beat::Kind::kEnd, 0, at);
}

BodyStream Recorder::Passage::TapRequest(BodyStream body) {
  if (!body) {
    Keep(Beat::Kind::kSent, {std::exchange(exchange_.request.body, {})});
    return nullptr;
  }
  return [self = shared_from_this(),
          body = std::move(body)](const std::function<void(Piece)>& deliver) {
    body([self, deliver](Piece piece) {
      self->Keep(Beat::Kind::kSent, piece);
      deliver(std::move(piece));
    });
  };
}

Reply Recorder::Passage::Answer(StatusOr<Upstream::Result> result) {
  if (!result.ok()) {
    const std::string cause = fmt::format("no answer from {}: {}", exchange_.origin,
                                          std::string(result.status().message()));
    Finish(cause).IgnoreError();
    options_.warn(
        cause + (Contains(cause, "certificate") ? "; name its authority with --upstream-ca" : ""));
    return Refuse(absl::IsDeadlineExceeded(result.status()) ? 504 : 502, cause);
  }
  Response& response = result->response;
  DropHopHeaders(response.headers);
  if (const CallbackRelay& relay = recorder_.relay_; relay.is_in_use() && !has_parts_) {
    relay.Restore(response.headers, response.body);
    if (result->body &&
        HasWord(MediaType(response.headers), {"json", "ndjson", "xml", "text", "urlencoded"})) {
      EraseHeader(response.headers, "content-length");
      result->body = relay.Restored(std::move(result->body));
    }
  }
  exchange_.response = {response.status, response.headers};
  if (!client_base_.empty()) LeadBack(response.headers, exchange_.origin, client_base_);
  if (result->body) return Send(std::move(response), TapResponse(std::move(result->body)));
  Keep(Beat::Kind::kReceived, {response.body});
  const Status kept = Finish("");
  return kept.ok() ? Send(std::move(response)) : Refuse(507, std::string(kept.message()));
}

Reply Recorder::Passage::Send(Response response, BodyStream body) const {
  for (const auto& [name, value] : options_.added_headers) SetHeader(response.headers, name, value);
  return {Deliver(std::move(response)), std::move(body)};
}

Reply Recorder::Passage::Refuse(int status, const std::string& cause) const {
  return Send(is_grpc_ ? GrpcFailure(status == 504 ? absl::StatusCode::kDeadlineExceeded
                                                   : absl::StatusCode::kUnavailable,
                                     cause)
                       : Refusal(status, cause));
}

BodyStream Recorder::Passage::TapResponse(BodyStream body) {
  return [self = shared_from_this(),
          body = std::move(body)](const std::function<void(Piece)>& deliver) {
    body([self, deliver](Piece piece) {
      self->Keep(Beat::Kind::kReceived, piece);
      if (piece.rest == Rest::kLost) self->Leave("the answer was broken off");
      if (piece.rest == Rest::kNone && !self->Finish("").ok()) piece = {"", Rest::kLost};
      if (piece.rest == Rest::kLost && self->is_grpc_)
        piece = {piece.bytes, Rest::kNone,
                 StatusFields(absl::StatusCode::kUnavailable,
                              "the answer was broken off, or could not be kept")};
      deliver(std::move(piece));
    });
  };
}

void Recorder::Passage::Leave(const std::string& failure) {
  Response& response = exchange_.response;
  std::string_view frames = response.body;
  if (IsEventStream(response.headers))
    response.body.resize(WholeEvents(response.headers, response.body).size());
  const bool has_any =
      IsEventStream(response.headers) ? !response.body.empty() : has_parts_ && TakeFrame(frames);
  if (has_any && !exchange_.is_socket()) SetHeader(response.headers, kUnendedHeader, "true");
  Finish(has_any || exchange_.is_socket() ? "" : failure).IgnoreError();
}

Status Recorder::Passage::Finish(std::string failure) {
  if (std::exchange(is_finished_, true) || !recorder_.archive_ || exchange_.request.target == "*" ||
      rpc::IsReflection(exchange_.request.path()) ||
      (!exchange_.is_callback && !IsAtAnyOf(exchange_.origin, options_.only_hosts)))
    return OkStatus();
  exchange_.duration = SystemTime() - exchange_.time;
  Request& request = exchange_.request;
  Decode(request.headers, request.body, options_.max_kept_bytes, notes_.unsaved_request_bytes);
  Decode(exchange_.response.headers, exchange_.response.body, options_.max_kept_bytes,
         notes_.unsaved_response_bytes);
  if (exchange_.is_callback) {
    recorder_.relay_.Restore(request.headers, request.body);
    ReduceSignatures(request);
  }
  if (const Status read = failure.empty()
                              ? transcript_.Write(recorder_.schemas_.schema(),
                                                  options_.max_kept_bytes, exchange_, notes_)
                              : OkStatus();
      !read.ok()) {
    failure = fmt::format("{} was passed on, and cannot be recorded: {}",
                          Printable(Abbreviated(request.path())), std::string(read.message()));
    options_.warn(failure);
  }
  if (rpc::IsPlainCall(request.headers) && notes_.descriptors.empty())
    options_.warn(
        "some calls have no schema that fits, so their fields go by number, and few secrets in "
        "them can be told; give --proto");
  notes_.failure = failure;
  if (!failure.empty()) exchange_.response = {};
  // Secrets can be found only in messages that were read.
  if (!failure.empty() && has_parts_) request.body.clear();
  const SessionId session = recorder_.splitter_.OnResponse(session_, named_, exchange_);
  Status kept = recorder_.archive_->Add(session, std::exchange(exchange_, {}), notes_);
  if (!kept.ok()) options_.warn(std::string(kept.message()));
  return kept;
}

}  // namespace tracelore
