#include "net/http1_connection.h"

#include <absl/time/clock.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/asio/dispatch.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"

namespace tracelore {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

constexpr std::size_t kReadBytes = 16 << 10;
constexpr std::chrono::seconds kLingerTime(2);

// Header values can hold a client's text, which must not start a header of its own.
void AppendHeader(const Field& header, std::string& head) {
  static const RE2 token(R"([!#$%&'*+.^_`|~\w-]+)");
  if (!RE2::FullMatch(header.name, token)) return;
  std::string value = header.value;
  std::ranges::replace_if(
      value, [](unsigned char c) { return c < ' ' && c != '\t'; }, ' ');
  head.append(header.name).append(": ").append(value).append("\r\n");
}

std::string FormatHead(const Response& response) {
  const std::string reason(http::obsolete_reason(http::int_to_status(response.status)));
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {}\r\n", response.status, reason.starts_with('<') ? "" : reason,
      absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::Now(), absl::UTCTimeZone()));
  for (const Field& header : response.headers) {
    if (!IsTransferHeader(header.name) && !EqualsIgnoringCase(header.name, "date"))
      AppendHeader(header, head);
  }
  return head;
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(asio::ip::tcp::socket socket, const Handler& handler, const ConnectionLimits& limits)
      : stream_(std::move(socket)), handler_(handler), limits_(limits) {
    buffer_.reserve(kReadBytes);
  }

  void StartRequest() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->header_limit(static_cast<std::uint32_t>(limits_.max_header_bytes));
    parser_->body_limit(limits_.max_body_bytes);
    ReadSome();
  }

 private:
  using Step = void (Connection::*)();

  void ReadSome() {
    stream_.expires_after(limits_.idle_timeout);
    const bool had_header = parser_->is_header_done();
    http::async_read_some(
        stream_, buffer_, *parser_,
        [self = shared_from_this(), had_header](beast::error_code error, std::size_t) {
          self->OnRead(error, had_header);
        });
  }

  void OnRead(beast::error_code error, bool had_header) {
    if (error) {
      Refuse(error);
    } else if (parser_->is_done()) {
      Dispatch();
    } else if (!had_header && beast::iequals(parser_->get()[http::field::expect], "100-continue")) {
      Send("HTTP/1.1 100 Continue\r\n\r\n", &Connection::ReadSome);
    } else {
      ReadSome();
    }
  }

  void Refuse(beast::error_code error) {
    const bool is_syntax = error.category() == make_error_code(http::error::bad_method).category();
    if (!is_syntax || error == http::error::end_of_stream) return;
    if (error == http::error::body_limit) {
      Fail(413, fmt::format("the body is over the limit of {} bytes", limits_.max_body_bytes));
    } else if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      Fail(431,
           fmt::format("the headers are over the limit of {} bytes", limits_.max_header_bytes));
    } else {
      Fail(400, fmt::format("this is not an HTTP/1.1 request: {}", error.message()));
    }
  }

  void Fail(int status, const std::string& cause) {
    keep_alive_ = false;
    head_only_ = false;
    Answer({{status,
             {{"Content-Type", "application/json"}},
             ToJson(Tree::Object({{"error", cause}})) + "\n"}});
  }

  void Dispatch() {
    auto& message = parser_->get();
    // The parser takes such a request as having no body, and would read that as the next request.
    if (message.count(http::field::transfer_encoding) > 0 && !parser_->chunked()) {
      Fail(400, "the only transfer encoding is chunked");
      return;
    }
    keep_alive_ = message.keep_alive();
    head_only_ = message.method() == http::verb::head;
    can_chunk_ = message.version() >= 11;
    Request request{.method = std::string(message.method_string()),
                    .target = std::string(message.target()),
                    .body = std::move(message.body())};
    if (!request.target.starts_with('/')) request.target = SplitUrl(request.target).target;
    for (const auto& header : message) {
      request.headers.push_back({std::string(header.name_string()), std::string(header.value())});
    }
    try {
      handler_(std::move(request), [self = shared_from_this()](Reply reply) {
        asio::dispatch(self->stream_.get_executor(), [self, reply = std::move(reply)]() mutable {
          self->Answer(std::move(reply));
        });
      });
    } catch (const std::exception& failure) {
      Fail(500, fmt::format("tracelore failed on this request: {}", failure.what()));
    }
  }

  void Answer(Reply reply) {
    const Response& response = reply.response;
    const bool has_body = response.status != 204 && response.status != 304;
    body_stream_ = std::move(reply.stream);
    if (body_stream_ && !can_chunk_) keep_alive_ = false;
    std::string bytes = FormatHead(response);
    if (has_body && !body_stream_)
      bytes += fmt::format("Content-Length: {}\r\n", response.body.size());
    if (has_body && body_stream_ && can_chunk_) bytes += "Transfer-Encoding: chunked\r\n";
    if (!keep_alive_ || !can_chunk_)
      bytes += keep_alive_ ? "Connection: keep-alive\r\n" : "Connection: close\r\n";
    bytes += "\r\n";
    const bool sends_body = has_body && !head_only_;
    if (sends_body && !body_stream_) bytes += response.body;
    Send(std::move(bytes), sends_body && body_stream_ ? &Connection::Pull : &Connection::Finish);
  }

  void Pull() {
    body_stream_([self = shared_from_this()](std::optional<std::string> piece) {
      asio::dispatch(self->stream_.get_executor(),
                     [self, piece = std::move(piece)] { self->SendPiece(piece); });
    });
  }

  void SendPiece(const std::optional<std::string>& piece) {
    if (!piece) {
      Send(can_chunk_ ? "0\r\n\r\n" : "", &Connection::Finish);
    } else if (can_chunk_ && !piece->empty()) {
      Send(fmt::format("{:x}\r\n{}\r\n", piece->size(), *piece), &Connection::Pull);
    } else {
      Send(*piece, &Connection::Pull);
    }
  }

  void Send(std::string bytes, Step then) {
    outgoing_ = std::move(bytes);
    SendFrom(0, then);
  }

  // Piece by piece, so that the idle timeout does not cut off a slow but steady reader.
  void SendFrom(std::size_t offset, Step then) {
    stream_.expires_after(limits_.idle_timeout);
    stream_.async_write_some(
        asio::buffer(outgoing_) + offset,
        [self = shared_from_this(), offset, then](beast::error_code error, std::size_t sent) {
          if (error) return;
          if (offset + sent < self->outgoing_.size()) {
            self->SendFrom(offset + sent, then);
          } else {
            (self.get()->*then)();
          }
        });
  }

  void Finish() {
    body_stream_ = nullptr;
    if (keep_alive_) {
      StartRequest();
      return;
    }
    beast::error_code ignored;
    stream_.socket().shutdown(asio::socket_base::shutdown_send, ignored);
    stream_.expires_after(kLingerTime);
    Drain();
  }

  // Closing with unread input would reset the connection before the client has read the answer.
  void Drain() {
    buffer_.clear();
    stream_.async_read_some(buffer_.prepare(kReadBytes),
                            [self = shared_from_this()](beast::error_code error, std::size_t) {
                              if (!error) self->Drain();
                            });
  }

  beast::tcp_stream stream_;
  const Handler& handler_;
  ConnectionLimits limits_;
  beast::flat_buffer buffer_{limits_.max_header_bytes + 4 * kReadBytes};
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  std::string outgoing_;
  BodyStream body_stream_;
  bool keep_alive_ = false;
  bool head_only_ = false;
  bool can_chunk_ = true;
};

}  // namespace

void ServeHttp1(asio::ip::tcp::socket socket, const Handler& handler,
                const ConnectionLimits& limits) {
  const auto loop = socket.get_executor();
  asio::dispatch(loop, [connection = std::make_shared<Connection>(
                            std::move(socket), handler, limits)] { connection->StartRequest(); });
}

}  // namespace tracelore
