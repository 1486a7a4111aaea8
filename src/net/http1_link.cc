#include <fmt/core.h>

#include "net/http1_syntax.h"
#include "net/link.h"

namespace tracelore {
namespace {

class Http1Link final : public Link, public std::enable_shared_from_this<Http1Link> {
 public:
  explicit Http1Link(Setup setup)
      : channel_(std::move(setup.channel)),
        on_spare_(std::move(setup.on_spare)),
        timeout_(setup.timeout) {}

  bool is_open() const override { return is_open_; }

  void Send(const Request& request, BodyStream body, Upstream::Done done,
            Loop::Task retry) override {
    done_ = std::move(done);
    retry_ = std::move(retry);
    upload_ = std::move(body);
    is_head_ = request.method == "HEAD";
    parser_->Begin(is_head_);
    const std::optional<std::string_view> length = FindHeader(request.headers, "content-length");
    if (IsWebSocket(request.headers)) socket_bytes_ = std::exchange(upload_, nullptr);
    is_chunked_ = upload_ && !length;
    std::string bytes = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
    AppendHeaders(request.headers, bytes);
    if (socket_bytes_) {
      bytes += kUpgradeHeaders;
    } else if (is_chunked_) {
      bytes += "Transfer-Encoding: chunked\r\n";
    } else if (length || !request.body.empty() ||
               IsOneOf(request.method, {"POST", "PUT", "PATCH"})) {
      bytes += fmt::format("Content-Length: {}\r\n",
                           upload_ ? std::string(*length) : std::to_string(request.body.size()));
    }
    channel_->Send(bytes.append("\r\n").append(request.body));
    channel_->SetDeadline(timeout_);
    Pull();
  }

  void OnBytes(std::string_view bytes) override {
    if (!done_ && !download_) return Close();
    retry_ = nullptr;
    input_ += bytes;
    channel_->SetDeadline(timeout_);
    if (is_socket_) return PassSocketBytes();
    const Http1Parser::Message& message = parser_->message;
    Status status = parser_->Take(input_);
    while (status.ok() && message.has_head && message.status / 100 == 1) {
      if (message.status == 101 && socket_bytes_) return OpenSocket();
      parser_->Begin(is_head_);
      status = parser_->Take(input_);
    }
    if (!status.ok())
      return Fail(
          absl::UnavailableError("its answer is not HTTP: " + std::string(status.message())));
    if (message.has_head) Pass();
  }

  void OnEnd(const std::string& failure) override {
    if (is_socket_ && download_) std::exchange(download_, nullptr)->Add("", Rest::kNone);
    if (failure.empty() && download_) parser_->End();
    if (download_ && parser_->message.is_whole) Pass();
    if (retry_) {
      done_ = nullptr;
      std::exchange(retry_, nullptr)();
    }
    Fail(absl::UnavailableError(failure.empty() ? "it closed the connection" : failure));
  }

  void OnDeadline() override { Fail(Silence(timeout_)); }

  void OnDrained() override {
    if (done_) channel_->SetDeadline(timeout_);
    Pull();
  }

 private:
  void Pull() {
    if (!upload_ || channel_->is_full() || std::exchange(awaits_piece_, true)) return;
    const BodyStream upload = upload_;
    upload([weak = weak_from_this()](const Piece& piece) {
      if (const auto self = weak.lock()) self->SendPiece(piece);
    });
  }

  void SendPiece(const Piece& piece) {
    awaits_piece_ = false;
    if (piece.rest == Rest::kLost)
      return Fail(absl::UnavailableError("the client broke its request off"));
    channel_->Send(is_chunked_ ? Chunk(piece.bytes, piece.rest == Rest::kNone) : piece.bytes);
    channel_->SetDeadline(timeout_);
    if (piece.rest == Rest::kNone) upload_ = nullptr;
    Pull();
  }

  void OpenSocket() {
    is_socket_ = true;
    upload_ = std::exchange(socket_bytes_, nullptr);
    std::exchange(done_, nullptr)(
        Upstream::Result{{101, std::move(parser_->message.content.headers)}, OpenDownload()});
    PassSocketBytes();
    Pull();
  }

  void PassSocketBytes() {
    std::shared_ptr(download_)->Add(std::exchange(input_, {}), Rest::kMore);
    Throttle();
  }

  // Hands on what has arrived. The connection is spare before anyone hears of the end.
  void Pass() {
    Http1Parser::Message& message = parser_->message;
    const bool is_whole = message.is_whole;
    Upstream::Result result{{message.status, std::move(message.content.headers),
                             std::exchange(message.content.body, {})}};
    const Upstream::Done done = std::exchange(done_, nullptr);
    if (done && !is_whole) result.body = OpenDownload();
    const std::shared_ptr<BodyQueue> download = download_;
    if (is_whole) Retire();
    if (download)
      download->Add(std::exchange(result.response.body, {}), is_whole ? Rest::kNone : Rest::kMore);
    if (done) done(std::move(result));
    if (!is_whole) Throttle();
  }

  BodyStream OpenDownload() {
    download_ = std::make_shared<BodyQueue>();
    return download_->Reader(
        [weak = weak_from_this()](std::size_t /*taken*/) {
          if (const auto self = weak.lock()) self->Throttle();
        },
        [weak = weak_from_this()] {
          if (const auto self = weak.lock()) self->Close();
        });
  }

  void Throttle() {
    if (!download_) return;
    const bool is_full = download_->size() >= Channel::kFullBytes;
    channel_->SetReading(!is_full);
    channel_->SetDeadline(is_full ? Duration() : timeout_);
  }

  void Retire() {
    download_ = nullptr;
    socket_bytes_ = nullptr;
    if (!parser_->message.keeps_alive || upload_ || !input_.empty()) return Close();
    channel_->SetReading(true);
    channel_->SetDeadline(kSpareTime);
    on_spare_(weak_from_this());
  }

  void Fail(const Status& failure) {
    Close();
    retry_ = nullptr;
    if (download_) std::exchange(download_, nullptr)->Add("", Rest::kLost);
    if (done_) std::exchange(done_, nullptr)(failure);
  }

  void Close() {
    is_open_ = false;
    upload_ = socket_bytes_ = nullptr;
    channel_->Close();
  }

  std::shared_ptr<Channel> channel_;
  std::function<void(std::weak_ptr<Link>)> on_spare_;
  Duration timeout_;
  std::unique_ptr<Http1Parser> parser_ = Http1Parser::ForResponses(kMaxHeaderBytes);
  std::string input_;
  Upstream::Done done_;
  Loop::Task retry_;
  BodyStream upload_;
  BodyStream socket_bytes_;  // Held back until the server agrees to a WebSocket.
  std::shared_ptr<BodyQueue> download_;
  bool is_open_ = true;
  bool is_head_ = false;
  bool is_socket_ = false;
  bool is_chunked_ = false;
  bool awaits_piece_ = false;
};

}  // namespace

std::shared_ptr<Link> Link::OverHttp1(Setup setup) {
  return std::make_shared<Http1Link>(std::move(setup));
}

}  // namespace tracelore
