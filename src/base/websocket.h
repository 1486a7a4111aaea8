#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct wslay_event_context;

namespace tracelore {

// The value of Sec-WebSocket-Accept.
std::string WebSocketAccept(std::string_view key);

// One end of a WebSocket without extensions (RFC 6455), from bytes to messages and back. It answers
// pings and closes, and closes on a broken frame or a message over the limit.
class WebSocketEnd {
 public:
  struct Message {
    std::string data;
    bool is_binary = false;
  };
  struct Closing {
    std::uint16_t code = 0;
    std::string reason;
  };

  static constexpr std::uint16_t kGoingAway = 1001;
  static constexpr std::uint16_t kAgainstPolicy = 1008;

  WebSocketEnd(bool is_server, std::size_t max_message_bytes);
  WebSocketEnd(const WebSocketEnd&) = delete;
  WebSocketEnd& operator=(const WebSocketEnd&) = delete;
  ~WebSocketEnd();

  // The messages that these bytes complete.
  std::vector<Message> Receive(std::string_view bytes);
  // What the peer's close frame said, once it has come.
  const std::optional<Closing>& closing() const { return closing_; }
  bool is_open() const;

  // Only at a server. Each gives all the bytes that are due.
  std::string Send(const Message& message);
  std::string Close(const Closing& closing);
  std::string Flush();

 private:
  wslay_event_context* context_ = nullptr;
  std::string_view input_;
  std::string output_;
  std::vector<Message> received_;
  std::optional<Closing> closing_;
};

}  // namespace tracelore
