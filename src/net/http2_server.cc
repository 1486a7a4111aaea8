#include <fmt/core.h>
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "net/grpc.h"
#include "net/http2_syntax.h"
#include "net/visit.h"

namespace tracelore {
namespace {

constexpr std::uint32_t kMaxStreams = 128;

struct Stream {
  Request request;
  std::size_t header_bytes = 0;
  bool is_handled = false;
  bool is_head = false;
  bool is_due = false;  // The client has sent all, and waits for the server.
  std::shared_ptr<BodyQueue> upload;

  Reply reply;
  Piece piece;
  std::string_view unsent;  // Of the piece, or of a whole body.
  bool awaits_piece = false;
};

class Http2Connection final : public Channel::Listener,
                              public std::enable_shared_from_this<Http2Connection> {
 public:
  Http2Connection(std::shared_ptr<Channel> channel, Visit visit)
      : channel_(std::move(channel)), visit_(std::move(visit)) {
    nghttp2_option* options = nullptr;
    nghttp2_option_new(&options);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_session_server_new2(&session_, Callbacks(), this, options);
    nghttp2_option_del(options);
    const std::array<nghttp2_settings_entry, 2> settings = {
        {{NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, kMaxStreams},
         {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kWindowBytes}}};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, settings.data(), settings.size());
  }

  Http2Connection(const Http2Connection&) = delete;
  Http2Connection& operator=(const Http2Connection&) = delete;
  ~Http2Connection() override { nghttp2_session_del(session_); }

  void Upgrade(Request request) {
    const std::string encoded(FindHeader(request.headers, "http2-settings").value_or(""));
    std::string settings =
        DecodeBase64(ReplaceAll(ReplaceAll(encoded, "-", "+"), "_", "/")).value_or("?");
    if (nghttp2_session_upgrade2(session_, AsBytes(settings), settings.size(),
                                 request.method == "HEAD", nullptr) != 0)
      return Close();
    EraseHeader(request.headers, "http2-settings");
    streams_[1].request = std::move(request);
    OnProgress(1, /*is_whole=*/true);
  }

  void OnBytes(std::string_view bytes) override {
    is_inside_ = true;
    const auto taken = nghttp2_session_mem_recv(
        session_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    is_inside_ = false;
    if (taken < 0) return Close();
    progress_ += bytes.size();
    if (progress_ >= kProgressBytes) RenewDeadline();
    Flush();
  }

  void OnEnd(const std::string& /*failure*/) override { Close(); }
  void OnDrained() override { Flush(); }

  void OnDeadline() override {
    const auto waits_for_us = [](const auto& entry) {
      const Stream& stream = entry.second;
      return stream.is_due || stream.awaits_piece || (stream.upload && stream.upload->size() > 0);
    };
    if (std::ranges::any_of(streams_, waits_for_us) || channel_->unsent() > 0)
      return RenewDeadline();
    nghttp2_session_terminate_session(session_, NGHTTP2_NO_ERROR);
    Flush();
  }

 private:
  static Http2Connection& Self(void* data) { return *static_cast<Http2Connection*>(data); }

  static const nghttp2_session_callbacks* Callbacks() {
    static const nghttp2_session_callbacks* const callbacks = [] {
      nghttp2_session_callbacks* made = nullptr;
      nghttp2_session_callbacks_new(&made);
      nghttp2_session_callbacks_set_on_header_callback(
          made, [](nghttp2_session*, const nghttp2_frame* frame, const std::uint8_t* name,
                   std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                   std::uint8_t, void* self) {
            if (frame->headers.cat == NGHTTP2_HCAT_REQUEST)
              Self(self).OnHeader(frame->hd.stream_id, AsText(name, name_size),
                                  AsText(value, value_size));
            return 0;
          });
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
          made, [](nghttp2_session*, std::uint8_t, std::int32_t id, const std::uint8_t* bytes,
                   std::size_t size, void* self) {
            Self(self).OnData(id, AsText(bytes, size));
            return 0;
          });
      nghttp2_session_callbacks_set_on_frame_recv_callback(
          made, [](nghttp2_session*, const nghttp2_frame* frame, void* self) {
            if (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA)
              Self(self).OnProgress(frame->hd.stream_id,
                                    (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0);
            return 0;
          });
      nghttp2_session_callbacks_set_on_stream_close_callback(
          made, [](nghttp2_session*, std::int32_t id, std::uint32_t, void* self) {
            Self(self).Forget(id);
            return 0;
          });
      return made;
    }();
    return callbacks;
  }

  Stream* Find(std::int32_t id) {
    const auto found = streams_.find(id);
    return found == streams_.end() ? nullptr : &found->second;
  }

  void Forget(std::int32_t id) {
    const auto gone = streams_.extract(id);
    if (gone && gone.mapped().upload) gone.mapped().upload->Add("", Rest::kLost);
    RenewDeadline();
  }

  void RenewDeadline() {
    progress_ = 0;
    channel_->SetDeadline(visit_.limits().idle_timeout);
  }

  void OnHeader(std::int32_t id, std::string_view name, std::string_view value) {
    Stream& stream = streams_[id];
    Request& request = stream.request;
    stream.header_bytes += name.size() + value.size() + 4;
    if (stream.header_bytes > visit_.limits().max_header_bytes) return;
    if (name == ":method") request.method = value;
    if (name == ":path") request.target = value;
    // :authority comes first, and overrules Host.
    if (name == "host" && FindHeader(request.headers, name)) return;
    if (name == ":authority") name = "host";
    if (name.starts_with(':')) return;
    // HTTP/2 may send each cookie as a header of its own.
    const auto cookies = name == "cookie" ? std::ranges::find(request.headers, name, &Field::name)
                                          : request.headers.end();
    if (cookies != request.headers.end()) {
      cookies->value.append("; ").append(value);
    } else {
      request.headers.push_back({std::string(name), std::string(value)});
    }
  }

  void OnData(std::int32_t id, std::string_view bytes) {
    nghttp2_session_consume_connection(session_, bytes.size());
    Stream* stream = Find(id);
    if (stream != nullptr && stream->upload) return stream->upload->Add(bytes, Rest::kMore);
    nghttp2_session_consume_stream(session_, id, bytes.size());
    if (stream != nullptr && !stream->is_handled) stream->request.body += bytes;
  }

  std::optional<Response> Objection(const Stream& stream) const {
    const ConnectionLimits& limits = visit_.limits();
    const Request& request = stream.request;
    if (stream.header_bytes > limits.max_header_bytes) return HeadersTooLarge(limits);
    if (request.method == "CONNECT") return Refusal(405, "a tunnel needs HTTP/1.1");
    const auto announced =
        ParseInteger(FindHeader(request.headers, "content-length").value_or("")).value_or(0);
    if (!visit_.site->options.streams_bodies &&
        std::max<std::size_t>(request.body.size(), announced) > limits.max_body_bytes)
      return IsGrpc(request.headers)
                 ? GrpcFailure(absl::StatusCode::kResourceExhausted,
                               fmt::format("the message is over the limit of {} bytes",
                                           limits.max_body_bytes))
                 : BodyTooLarge(limits);
    return std::nullopt;
  }

  void OnProgress(std::int32_t id, bool is_whole) {
    Stream* stream = Find(id);
    if (stream == nullptr) return;
    if (stream->upload && is_whole) stream->upload->Add("", Rest::kNone);
    stream->is_due = is_whole && !stream->reply.delivery.response;
    if (stream->is_handled) return;
    stream->is_head = stream->request.method == "HEAD";
    if (std::optional<Response> refusal = Objection(*stream)) {
      stream->is_handled = true;
      stream->request = {};
      return Answer(id, {Deliver(*std::move(refusal))});
    }
    if (!is_whole && FindHeader(stream->request.headers, "expect")) {
      EraseHeader(stream->request.headers, "expect");
      Headers proceed = {{":status", "100"}};
      nghttp2_submit_headers(session_, NGHTTP2_FLAG_NONE, id, nullptr, Pairs(proceed).data(), 1,
                             nullptr);
    }
    const ServerOptions& options = visit_.site->options;
    if (is_whole || options.streams_bodies ||
        (options.is_duplex && options.is_duplex(stream->request)))
      Dispatch(id, *stream, is_whole);
  }

  void Dispatch(std::int32_t id, Stream& stream, bool is_whole) {
    stream.is_handled = true;
    Incoming incoming{std::move(stream.request), visit_.envelope};
    if (!is_whole) {
      stream.upload = std::make_shared<BodyQueue>();
      incoming.body = stream.upload->Reader(
          [weak = weak_from_this(), id](std::size_t taken) {
            if (const auto self = weak.lock()) {
              nghttp2_session_consume_stream(self->session_, id, taken);
              self->Flush();
            }
          },
          nullptr);
    }
    visit_.Handle(incoming, [self = shared_from_this(), id](Reply reply) {
      self->Answer(id, std::move(reply));
    });
  }

  void Answer(std::int32_t id, Reply reply) {
    Stream* stream = Find(id);
    if (stream == nullptr) return;
    stream->is_due = false;
    RenewDeadline();
    if (const Fault fault = reply.delivery.fault; fault != Fault::kNone) {
      if (fault != Fault::kSilence)
        nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, id, NGHTTP2_INTERNAL_ERROR);
      return Flush();
    }
    stream->reply = std::move(reply);
    const Response& response = *stream->reply.delivery.response;
    Headers headers = {{":status", std::to_string(response.status)}};
    AppendFields(response.headers, headers);
    if (!FindHeader(headers, "date")) headers.push_back({"date", std::string(CurrentHttpDate())});
    if (const auto length = LengthOf(stream->reply, stream->is_head);
        length && stream->reply.trailers.empty())
      headers.push_back({"content-length", *length});
    stream->unsent = response.body;
    if (stream->reply.body) stream->piece.rest = Rest::kMore;
    const nghttp2_data_provider provider{
        .read_callback = [](nghttp2_session*, std::int32_t own, std::uint8_t* room,
                            std::size_t size, std::uint32_t* flags, nghttp2_data_source*,
                            void* self) { return Self(self).Provide(own, room, size, *flags); }};
    const bool has_more =
        MayHaveBody(response.status) && !stream->is_head &&
        (!response.body.empty() || stream->reply.body || !stream->reply.trailers.empty());
    nghttp2_submit_response(session_, id, Pairs(headers).data(), headers.size(),
                            has_more ? &provider : nullptr);
    Flush();
  }

  ssize_t Provide(std::int32_t id, std::uint8_t* room, std::size_t size, std::uint32_t& flags) {
    Stream& stream = streams_.at(id);
    if (stream.unsent.empty() && stream.piece.rest == Rest::kMore &&
        !std::exchange(stream.awaits_piece, true)) {
      stream.reply.body([weak = weak_from_this(), id](Piece piece) {
        if (const auto self = weak.lock()) self->OnPiece(id, std::move(piece));
      });
    }
    if (stream.awaits_piece) return NGHTTP2_ERR_DEFERRED;
    if (stream.unsent.empty() && stream.piece.rest == Rest::kLost)
      return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    size = stream.unsent.copy(reinterpret_cast<char*>(room), size);
    stream.unsent.remove_prefix(size);
    if (stream.unsent.empty() && stream.piece.rest == Rest::kNone) {
      flags |= NGHTTP2_DATA_FLAG_EOF;
      Headers trailers;
      AppendFields(stream.reply.body ? stream.piece.trailers : stream.reply.trailers, trailers);
      if (!trailers.empty()) {
        flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        nghttp2_submit_trailer(session_, id, Pairs(trailers).data(), trailers.size());
      }
    }
    RenewDeadline();
    return static_cast<ssize_t>(size);
  }

  void OnPiece(std::int32_t id, Piece piece) {
    Stream* stream = Find(id);
    if (stream == nullptr) return;
    stream->piece = std::move(piece);
    stream->unsent = stream->piece.bytes;
    stream->awaits_piece = false;
    nghttp2_session_resume_data(session_, id);
    Flush();
  }

  void Flush() {
    if (is_closed_ || std::exchange(is_inside_, true)) return;
    SendFrames(session_, *channel_);
    is_inside_ = false;
    channel_->SetReading(!channel_->is_full());
    if (nghttp2_session_want_read(session_) == 0 && nghttp2_session_want_write(session_) == 0)
      Close();
  }

  void Close() {
    is_closed_ = true;
    while (!streams_.empty()) Forget(streams_.begin()->first);
    channel_->Close();
  }

  std::shared_ptr<Channel> channel_;
  Visit visit_;
  nghttp2_session* session_ = nullptr;
  std::map<std::int32_t, Stream> streams_;
  std::size_t progress_ = 0;
  bool is_inside_ = false;  // The library must not be entered from its own callbacks.
  bool is_closed_ = false;
};

}  // namespace

void ServeHttp2(const std::shared_ptr<Channel>& channel, Visit visit, std::string_view start,
                Request* upgrade) {
  const auto connection = std::make_shared<Http2Connection>(channel, std::move(visit));
  channel->Listen(connection);
  if (upgrade != nullptr) connection->Upgrade(std::move(*upgrade));
  connection->OnBytes(start);
}

}  // namespace tracelore
