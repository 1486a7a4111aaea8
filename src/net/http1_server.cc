#include <fmt/core.h>

#include "base/url.h"
#include "net/http1_syntax.h"
#include "net/visit.h"

namespace tracelore {
namespace {

class Http1Connection final : public Channel::Listener,
                              public std::enable_shared_from_this<Http1Connection> {
 public:
  Http1Connection(std::shared_ptr<Channel> channel, Visit visit)
      : channel_(std::move(channel)),
        visit_(std::move(visit)),
        parser_(Http1Parser::ForRequests(visit_.limits().max_header_bytes)) {
    AwaitRequest();
  }

  void OnBytes(std::string_view bytes) override {
    input_ += bytes;
    progress_ += bytes.size();
    if (progress_ >= kProgressBytes) RenewDeadline();
    Advance();
  }

  void OnEnd(const std::string& failure) override {
    has_ended_ = true;
    if (!failure.empty() || is_silent_ || is_socket_) Close();
    Advance();
  }

  void OnDeadline() override {
    if (channel_->unsent() > 0 && !is_handled_) return RenewDeadline();
    if (is_handled_ || (input_.empty() && parser_->message.content.method.empty())) return Close();
    Fail(Refusal(408, "the request arrives too slowly"));
  }

  void OnDrained() override {
    Pull();
    Advance();
  }

 private:
  void AwaitRequest() {
    parser_->Begin(false);
    is_handled_ = is_admitted_ = is_head_ = false;
    upload_ = nullptr;
    RenewDeadline();
  }

  bool IsUploadFull() const { return upload_ && upload_->size() >= Channel::kFullBytes; }

  // No time runs while it is the server that makes the client wait.
  void RenewDeadline() {
    progress_ = 0;
    const bool is_waiting = parser_->message.is_whole || IsUploadFull();
    if (!is_silent_) channel_->SetDeadline(is_waiting ? Duration() : visit_.limits().idle_timeout);
  }

  void Advance() {
    if (is_closed_ || std::exchange(is_advancing_, true)) return;
    while (!is_closed_ && !input_.empty() && !parser_->message.is_whole &&
           (is_handled_ || !channel_->is_full()) && Parse()) {
    }
    if (is_socket_ && !is_closed_)
      std::shared_ptr(upload_)->Add(std::exchange(input_, {}), Rest::kMore);
    is_advancing_ = false;
    if (is_closed_) return;
    if (has_ended_ && !parser_->message.is_whole && !channel_->is_full()) return Close();
    channel_->SetReading(input_.size() <= visit_.limits().max_header_bytes && !IsUploadFull());
  }

  // Returns whether the request is whole.
  bool Parse() {
    Http1Parser::Message& message = parser_->message;
    if (const Status status = parser_->Take(input_); !status.ok()) {
      Fail(absl::IsResourceExhausted(status)
               ? HeadersTooLarge(visit_.limits())
               : Refusal(400, "this is not an HTTP/1.1 request: " + std::string(status.message())));
      return false;
    }
    if (!message.has_head || (!std::exchange(is_admitted_, true) && !Admit())) return false;
    const bool is_whole = message.is_whole;
    const bool streams = visit_.site->options.streams_bodies;
    if (!streams && message.announced_bytes > visit_.limits().max_body_bytes) {
      Fail(BodyTooLarge(visit_.limits()));
    } else if (!is_handled_ && (is_whole || streams)) {
      Dispatch();
    } else if (const std::shared_ptr<BodyQueue> upload = upload_) {
      upload->Add(std::exchange(message.content.body, {}), is_whole ? Rest::kNone : Rest::kMore);
    }
    if (is_handled_ && (is_whole || IsUploadFull())) RenewDeadline();
    return is_whole;
  }

  // Looks at the head. Returns whether the request goes on as HTTP/1.
  bool Admit() {
    Http1Parser::Message& message = parser_->message;
    Request& request = message.content;
    envelope_ = visit_.envelope;
    if (!request.target.starts_with('/') && request.target != "*" && !AdmitToProxy(request))
      return false;
    if (!visit_.site->options.streams_bodies &&
        message.announced_bytes > visit_.limits().max_body_bytes) {
      Fail(BodyTooLarge(visit_.limits()));
      return false;
    }
    if (!message.is_whole) {
      if (!message.is_old &&
          IsNamed(FindHeader(request.headers, "expect").value_or(""), "100-continue"))
        channel_->Send("HTTP/1.1 100 Continue\r\n\r\n");
      return true;
    }
    if (!request.body.empty() || envelope_.is_encrypted || !envelope_.proxied_origin.empty() ||
        FindHeader(request.headers, "upgrade") != "h2c" ||
        !FindHeader(request.headers, "http2-settings"))
      return true;
    HandOver("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n");
    ServeHttp2(channel_, visit_, input_, &request);
    return false;
  }

  bool AdmitToProxy(Request& request) {
    const bool opens_tunnel = request.method == "CONNECT";
    const Url url = SplitUrl(opens_tunnel ? "https://" + request.target : request.target);
    if (url.authority.empty() || !IsOneOf(url.scheme, {"http", "https"})) {
      Fail(Refusal(400, "the request's target is neither a path nor an HTTP URL"));
      return false;
    }
    if (const std::optional<Response> refusal = visit_.RefuseProxying(request);
        refusal && !visit_.IsOwn(url.authority)) {
      Fail(*refusal);
      return false;
    }
    if (opens_tunnel) {
      HandOver("HTTP/1.1 200 OK\r\n\r\n");
      Welcome(channel_, {visit_.site, visit_.loop, {.client = envelope_.client}, url.authority},
              input_);
      return false;
    }
    if (!visit_.IsOwn(url.authority)) envelope_.proxied_origin = OriginOf(url);
    request.target = url.target;
    SetHeader(request.headers, "Host", url.authority);
    EraseHeader(request.headers, "proxy-authorization");
    return true;
  }

  void HandOver(std::string_view answer) {
    is_closed_ = true;
    channel_->Send(answer);
    channel_->SetReading(true);
  }

  void Dispatch() {
    Http1Parser::Message& message = parser_->message;
    is_handled_ = true;
    is_head_ = message.content.method == "HEAD";
    Incoming incoming{std::exchange(message.content, {}), std::move(envelope_)};
    if (!message.is_whole || IsWebSocket(incoming.request.headers)) {
      upload_ = std::make_shared<BodyQueue>();
      incoming.body = upload_->Reader(
          [weak = weak_from_this()](std::size_t taken) {
            const auto self = weak.lock();
            if (self && !self->is_closed_ && taken >= Channel::kFullBytes) {
              self->RenewDeadline();
              self->Advance();
            }
          },
          nullptr);
      upload_->Add(std::exchange(incoming.request.body, {}), Rest::kMore);
    }
    visit_.Handle(incoming,
                  [self = shared_from_this()](Reply reply) { self->Answer(std::move(reply)); });
    // The next request can use the room.
    if (message.content.headers.empty())
      (message.content.headers = std::move(incoming.request.headers)).clear();
  }

  void Fail(Response refusal) {
    parser_->message.keeps_alive = false;
    if (!is_handled_) Answer({Deliver(std::move(refusal))});
    Close();
  }

  void Answer(Reply reply) {
    if (is_closed_) return;
    if (reply.delivery.fault != Fault::kNone) return Misbehave(reply.delivery.fault);
    const Response& response = *reply.delivery.response;
    if (response.status == 101 && upload_ && reply.body) return OpenSocket(std::move(reply));
    const bool is_old = parser_->message.is_old;
    const bool sends_body = MayHaveBody(response.status) && !is_head_;
    const std::optional<std::string> length = LengthOf(reply, is_head_);
    is_chunked_ = sends_body && !length && !is_old;
    keeps_alive_ = parser_->message.keeps_alive && (!sends_body || length || is_chunked_) &&
                   (parser_->message.is_whole || reply.body);

    thread_local std::string bytes;
    bytes.assign("HTTP/1.1 ")
        .append(std::to_string(response.status))
        .append(" ")
        .append(ReasonPhrase(response.status))
        .append("\r\n");
    AppendHeaders(response.headers, bytes);
    if (!FindHeader(response.headers, "date"))
      bytes.append("Date: ").append(CurrentHttpDate()).append("\r\n");
    if (length) bytes.append("Content-Length: ").append(*length).append("\r\n");
    if (is_chunked_) bytes += "Transfer-Encoding: chunked\r\n";
    if (!keeps_alive_ || is_old)
      bytes += keeps_alive_ ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
    bytes += "\r\n";
    const std::string_view body = sends_body && !reply.body ? std::string_view(response.body) : "";
    const bool is_small = body.size() < Channel::kFullBytes;
    channel_->Send(is_small ? bytes.append(body) : bytes);
    if (!is_small) channel_->Send(body);
    if (!sends_body || !reply.body) return Finish();
    download_ = std::move(reply.body);
    Pull();
  }

  // From here on, the bodies are all the bytes in each direction.
  void OpenSocket(Reply reply) {
    std::string head = "HTTP/1.1 101 Switching Protocols\r\n";
    AppendHeaders(reply.delivery.response->headers, head);
    channel_->Send(head.append(kUpgradeHeaders).append("\r\n"));
    is_socket_ = true;
    is_chunked_ = keeps_alive_ = false;
    download_ = std::move(reply.body);
    Pull();
    has_ended_ ? Close() : Advance();
  }

  void Misbehave(Fault fault) {
    if (fault == Fault::kSilence && !has_ended_) {
      channel_->SetDeadline(visit_.limits().idle_timeout);
      is_silent_ = true;
      return;
    }
    if (fault == Fault::kReset) channel_->Reset();
    if (fault == Fault::kBrokenBody)
      channel_->Send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    if (fault == Fault::kBrokenBody || fault == Fault::kGarbage)
      channel_->Send("this is no part of HTTP\r\n");
    Close();
  }

  void Pull() {
    if (std::exchange(is_pulling_, true)) return;
    while (download_ && !awaits_piece_ && !channel_->is_full()) {
      awaits_piece_ = true;
      // A copy, since the last piece drops the original.
      const BodyStream download = download_;
      download([weak = weak_from_this()](const Piece& piece) {
        if (const auto self = weak.lock()) self->SendPiece(piece);
      });
      if (gathered_.size() >= Channel::kFullBytes) Flush();
    }
    Flush();
    is_pulling_ = false;
  }

  void Flush() {
    if (!gathered_.empty()) channel_->Send(std::exchange(gathered_, {}));
  }

  void SendPiece(const Piece& piece) {
    if (is_closed_) return;
    awaits_piece_ = false;
    gathered_ += is_chunked_ ? Chunk(piece.bytes, piece.rest == Rest::kNone) : piece.bytes;
    if (piece.rest == Rest::kMore) return Pull();
    Flush();
    download_ = nullptr;
    keeps_alive_ &= piece.rest == Rest::kNone;
    Finish();
  }

  void Finish() {
    if (!keeps_alive_ || !parser_->message.is_whole) return Close();
    AwaitRequest();
    Advance();
  }

  void Close() {
    if (std::exchange(is_closed_, true)) return;
    Flush();
    if (const std::shared_ptr<BodyQueue> upload = upload_) upload->Add("", Rest::kLost);
    download_ = nullptr;
    channel_->Close();
  }

  std::shared_ptr<Channel> channel_;
  Visit visit_;
  std::unique_ptr<Http1Parser> parser_;
  std::string input_;
  std::size_t progress_ = 0;
  bool has_ended_ = false;
  bool is_closed_ = false;
  bool is_silent_ = false;
  bool is_socket_ = false;
  // Callbacks may come at once, and these keep them from nesting.
  bool is_advancing_ = false;
  bool is_pulling_ = false;

  // Of the current request.
  Envelope envelope_;
  std::shared_ptr<BodyQueue> upload_;
  BodyStream download_;
  std::string gathered_;  // Pieces that are ready at once share one write.
  bool is_admitted_ = false;
  bool is_handled_ = false;
  bool is_head_ = false;
  bool is_chunked_ = false;
  bool keeps_alive_ = false;
  bool awaits_piece_ = false;
};

}  // namespace

void ServeHttp1(const std::shared_ptr<Channel>& channel, Visit visit, std::string_view start) {
  const auto connection = std::make_shared<Http1Connection>(channel, std::move(visit));
  channel->Listen(connection);
  connection->OnBytes(start);
}

}  // namespace tracelore
