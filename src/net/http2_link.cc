#include "net/http2_syntax.h"
#include "net/link.h"

namespace tracelore {
namespace {

class Http2Link final : public Link, public std::enable_shared_from_this<Http2Link> {
 public:
  explicit Http2Link(Setup setup) : setup_(std::move(setup)), channel_(*setup_.channel) {
    nghttp2_option* options = nullptr;
    nghttp2_option_new(&options);
    nghttp2_option_set_no_auto_window_update(options, 1);
    nghttp2_session_client_new2(&session_, Callbacks(), this, options);
    nghttp2_option_del(options);
    const nghttp2_settings_entry window{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kWindowBytes};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, &window, 1);
  }

  Http2Link(const Http2Link&) = delete;
  Http2Link& operator=(const Http2Link&) = delete;
  ~Http2Link() override { nghttp2_session_del(session_); }

  bool is_open() const override {
    return is_open_ && nghttp2_session_check_request_allowed(session_) != 0;
  }

  void Send(const Request& request, BodyStream body, Upstream::Done done,
            Loop::Task /*retry*/) override {
    call_ = {.done = std::move(done), .piece = {request.body, body ? Rest::kMore : Rest::kNone}};
    call_.upload = std::move(body);
    Headers fields = {{":method", request.method},
                      {":scheme", setup_.is_encrypted ? "https" : "http"},
                      {":authority", std::string(FindHeader(request.headers, "host").value_or(""))},
                      {":path", request.target},
                      {"te", "trailers"}};
    AppendFields(request.headers, fields);
    EraseHeader(fields, "host");
    const nghttp2_data_provider provider{
        .read_callback = [](nghttp2_session*, std::int32_t id, std::uint8_t* room, std::size_t size,
                            std::uint32_t* flags, nghttp2_data_source*,
                            void* self) { return Self(self).Provide(id, room, size, *flags); }};
    call_.id = nghttp2_submit_request(session_, nullptr, Pairs(fields).data(), fields.size(),
                                      &provider, nullptr);
    channel_.SetDeadline(setup_.timeout);
    Flush();
  }

  void OnBytes(std::string_view bytes) override {
    is_inside_ = true;
    const auto taken = nghttp2_session_mem_recv(
        session_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    is_inside_ = false;
    if (taken < 0) return Fail(absl::UnavailableError("its answer is not HTTP/2"));
    Pass();
    Flush();
  }

  void OnEnd(const std::string& failure) override {
    Fail(absl::UnavailableError(failure.empty() ? "it closed the connection, or has no HTTP/2"
                                                : failure));
  }
  void OnDeadline() override {
    // It is the client that has not taken what there is.
    if (call_.download && call_.download->size() > 0) return channel_.SetDeadline(setup_.timeout);
    Fail(Silence(setup_.timeout));
  }
  void OnDrained() override { Flush(); }

 private:
  struct Call {
    std::int32_t id = 0;
    Upstream::Done done;
    BodyStream upload;
    Piece piece;  // What is unsent of the request.
    std::size_t sent = 0;
    bool awaits_piece = false;

    Response response;
    Headers trailers;
    std::size_t header_bytes = 0;
    bool has_head = false;
    Rest rest = Rest::kMore;
    std::shared_ptr<BodyQueue> download;
  };

  static Http2Link& Self(void* data) { return *static_cast<Http2Link*>(data); }

  static const nghttp2_session_callbacks* Callbacks() {
    static const nghttp2_session_callbacks* const callbacks = [] {
      nghttp2_session_callbacks* made = nullptr;
      nghttp2_session_callbacks_new(&made);
      nghttp2_session_callbacks_set_on_header_callback(
          made, [](nghttp2_session*, const nghttp2_frame* frame, const std::uint8_t* name,
                   std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                   std::uint8_t, void* self) {
            return Self(self).OnHeader(frame->hd.stream_id, AsText(name, name_size),
                                       AsText(value, value_size));
          });
      nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
          made, [](nghttp2_session* session, std::uint8_t, std::int32_t id,
                   const std::uint8_t* bytes, std::size_t size, void* self) {
            nghttp2_session_consume_connection(session, size);
            if (Call& call = Self(self).call_; id == call.id)
              call.response.body += AsText(bytes, size);
            return 0;
          });
      nghttp2_session_callbacks_set_on_frame_recv_callback(
          made, [](nghttp2_session*, const nghttp2_frame* frame, void* self) {
            Self(self).OnFrame(frame->hd);
            return 0;
          });
      nghttp2_session_callbacks_set_on_stream_close_callback(
          made, [](nghttp2_session*, std::int32_t id, std::uint32_t, void* self) {
            if (Call& call = Self(self).call_; id == call.id && call.rest == Rest::kMore)
              call.rest = Rest::kLost;
            return 0;
          });
      return made;
    }();
    return callbacks;
  }

  int OnHeader(std::int32_t id, std::string_view name, std::string_view value) {
    if (id != call_.id) return 0;
    call_.header_bytes += name.size() + value.size();
    if (call_.header_bytes > kMaxHeaderBytes) return NGHTTP2_ERR_CALLBACK_FAILURE;
    if (name == ":status") {
      call_.response = {static_cast<int>(ParseInteger(value).value_or(0))};
    } else {
      (call_.has_head ? call_.trailers : call_.response.headers)
          .push_back({std::string(name), std::string(value)});
    }
    return 0;
  }

  void OnFrame(const nghttp2_frame_hd& frame) {
    if (frame.stream_id != call_.id ||
        (frame.type != NGHTTP2_HEADERS && frame.type != NGHTTP2_DATA))
      return;
    channel_.SetDeadline(setup_.timeout);
    call_.has_head |= call_.response.status >= 200;
    if ((frame.flags & NGHTTP2_FLAG_END_STREAM) != 0) call_.rest = Rest::kNone;
  }

  // Hands on what has arrived. The connection is spare before anyone hears of the end.
  void Pass() {
    if (call_.id == 0) return;
    const Rest rest = call_.rest;
    if (rest == Rest::kLost && call_.done) return Fail(absl::UnavailableError("it reset the call"));
    if (!call_.has_head) return;
    const Upstream::Done done = std::exchange(call_.done, nullptr);
    Upstream::Result result{std::exchange(call_.response, {call_.response.status})};
    Headers trailers = rest == Rest::kNone ? std::move(call_.trailers) : Headers();
    if (done && (rest == Rest::kMore || !trailers.empty())) result.body = OpenDownload();
    const std::shared_ptr<BodyQueue> download = call_.download;
    if (rest != Rest::kMore) Retire();
    if (download) download->Add(std::exchange(result.response.body, {}), rest, std::move(trailers));
    if (done) done(std::move(result));
  }

  BodyStream OpenDownload() {
    call_.download = std::make_shared<BodyQueue>();
    return call_.download->Reader(
        [weak = weak_from_this(), id = call_.id](std::size_t taken) {
          if (const auto self = weak.lock()) {
            nghttp2_session_consume_stream(self->session_, id, taken);
            self->Flush();
          }
        },
        [weak = weak_from_this()] {
          if (const auto self = weak.lock()) self->Close();
        });
  }

  ssize_t Provide(std::int32_t id, std::uint8_t* room, std::size_t size, std::uint32_t& flags) {
    if (id != call_.id) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    const auto is_spent = [&] { return call_.sent == call_.piece.bytes.size(); };
    if (is_spent() && call_.piece.rest == Rest::kMore && !std::exchange(call_.awaits_piece, true)) {
      const BodyStream upload = call_.upload;
      upload([weak = weak_from_this(), id](Piece piece) {
        if (const auto self = weak.lock(); self && id == self->call_.id)
          self->OnPiece(std::move(piece));
      });
    }
    if (call_.awaits_piece) return NGHTTP2_ERR_DEFERRED;
    if (is_spent() && call_.piece.rest == Rest::kLost) return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    size = call_.piece.bytes.copy(reinterpret_cast<char*>(room), size, call_.sent);
    call_.sent += size;
    if (is_spent() && call_.piece.rest == Rest::kNone) flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(size);
  }

  void OnPiece(Piece piece) {
    call_.piece = std::move(piece);
    call_.sent = 0;
    call_.awaits_piece = false;
    channel_.SetDeadline(setup_.timeout);
    nghttp2_session_resume_data(session_, call_.id);
    Flush();
  }

  void Flush() {
    if (!is_open_ || std::exchange(is_inside_, true)) return;
    const auto self = shared_from_this();
    SendFrames(session_, channel_);
    is_inside_ = false;
    if (call_.rest == Rest::kLost) Pass();
  }

  void Retire() {
    if (call_.piece.rest == Rest::kMore)
      nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, call_.id, NGHTTP2_CANCEL);
    call_ = {};
    channel_.SetDeadline(kSpareTime);
    setup_.on_spare(weak_from_this());
  }

  void Fail(const Status& failure) {
    const Call call = std::exchange(call_, {});
    Close();
    if (call.download) call.download->Add("", Rest::kLost);
    if (call.done) call.done(failure);
  }

  void Close() {
    is_open_ = false;
    call_ = {};
    channel_.Close();
  }

  Setup setup_;
  Channel& channel_;
  nghttp2_session* session_ = nullptr;
  Call call_;
  bool is_open_ = true;
  bool is_inside_ = false;  // The library must not be entered from its own callbacks.
};

}  // namespace

std::shared_ptr<Link> Link::OverHttp2(Setup setup) {
  return std::make_shared<Http2Link>(std::move(setup));
}

}  // namespace tracelore
