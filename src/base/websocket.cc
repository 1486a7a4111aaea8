#include "base/websocket.h"

#include <wslay/wslay.h>

#include <new>
#include <utility>

#include "base/hash.h"
#include "base/text.h"

namespace tracelore {
namespace {

// What is left of a control frame beside the code.
constexpr std::size_t kMaxReasonBytes = 123;

const std::uint8_t* Unsigned(const std::string& text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace

std::string WebSocketAccept(std::string_view key) {
  return EncodeBase64(
      DecodeHex(Sha1(std::string(key) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")).value_or(""));
}

WebSocketEnd::WebSocketEnd(bool is_server, std::size_t max_message_bytes) {
  wslay_event_callbacks callbacks{};
  callbacks.recv_callback = [](wslay_event_context_ptr context, std::uint8_t* room,
                               std::size_t size, int /*flags*/, void* self) -> ssize_t {
    std::string_view& input = static_cast<WebSocketEnd*>(self)->input_;
    size = input.copy(reinterpret_cast<char*>(room), size);
    input.remove_prefix(size);
    if (size > 0) return static_cast<ssize_t>(size);
    wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
    return -1;
  };
  callbacks.send_callback = [](wslay_event_context_ptr /*context*/, const std::uint8_t* bytes,
                               std::size_t size, int /*flags*/, void* self) {
    static_cast<WebSocketEnd*>(self)->output_.append(reinterpret_cast<const char*>(bytes), size);
    return static_cast<ssize_t>(size);
  };
  callbacks.on_msg_recv_callback = [](wslay_event_context_ptr /*context*/,
                                      const wslay_event_on_msg_recv_arg* message, void* data) {
    WebSocketEnd& self = *static_cast<WebSocketEnd*>(data);
    std::string bytes(message->msg, message->msg + message->msg_length);
    if (message->opcode == WSLAY_CONNECTION_CLOSE)
      self.closing_ = {message->status_code, bytes.size() > 2 ? bytes.substr(2) : ""};
    if (!wslay_is_ctrl_frame(message->opcode))
      self.received_.push_back({std::move(bytes), message->opcode == WSLAY_BINARY_FRAME});
  };
  const auto open = is_server ? wslay_event_context_server_init : wslay_event_context_client_init;
  if (open(&context_, &callbacks, this) != 0) throw std::bad_alloc();
  wslay_event_config_set_max_recv_msg_length(context_, max_message_bytes);
}

WebSocketEnd::~WebSocketEnd() { wslay_event_context_free(context_); }

std::vector<WebSocketEnd::Message> WebSocketEnd::Receive(std::string_view bytes) {
  input_ = bytes;
  wslay_event_recv(context_);
  input_ = {};
  return std::exchange(received_, {});
}

bool WebSocketEnd::is_open() const {
  return wslay_event_get_read_enabled(context_) != 0 && wslay_event_get_close_sent(context_) == 0;
}

std::string WebSocketEnd::Send(const Message& message) {
  const wslay_event_msg frame{
      static_cast<std::uint8_t>(message.is_binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME),
      Unsigned(message.data), message.data.size()};
  wslay_event_queue_msg(context_, &frame);
  return Flush();
}

std::string WebSocketEnd::Close(const Closing& closing) {
  // The code that stands for none must not be sent.
  const std::uint16_t code = closing.code == WSLAY_CODE_NO_STATUS_RCVD ? 0 : closing.code;
  wslay_event_queue_close(context_, code, Unsigned(closing.reason),
                          closing.reason.size() <= kMaxReasonBytes ? closing.reason.size() : 0);
  return Flush();
}

std::string WebSocketEnd::Flush() {
  wslay_event_send(context_);
  return std::exchange(output_, {});
}

}  // namespace tracelore
