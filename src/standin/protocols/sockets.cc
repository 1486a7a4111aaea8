#include "standin/protocols/sockets.h"

#include "base/websocket.h"

namespace tracelore {
namespace {

class Socket {
 public:
  Socket(Conversation conversation, const Pace& pace, std::size_t max_bytes)
      : conversation_(std::move(conversation)), pace_(pace), end_(true, max_bytes) {}

  Speech Open() {
    Speech speech;
    Say(conversation_.Open(), speech);
    return Finished(std::move(speech));
  }

  Speech Hear(std::string_view bytes, Heard heard) {
    Speech speech;
    for (const auto& [data, is_binary] : end_.Receive(bytes)) {
      if (pace_.breaks) return {.rest = Rest::kLost};
      const auto lines = conversation_.Hear(
          is_binary ? Tree::Object({{"base64", EncodeBase64(data)}}) : Tree(data));
      lines ? Say(*lines, speech)
            : speech.parts.push_back({end_.Close(
                  {WebSocketEnd::kAgainstPolicy, "no message like this one was recorded"})});
    }
    if (heard == Heard::kSilence)
      speech.parts.push_back(
          {end_.Close({WebSocketEnd::kGoingAway, "silent for longer than --idle-timeout"})});
    return Finished(std::move(speech));
  }

 private:
  void Say(const Conversation::Lines& lines, Speech& speech) {
    for (const auto& [message, pause] : lines) {
      const bool is_binary = message.is_object();
      speech.parts.push_back(
          {end_.Send(
               {is_binary ? DecodeBase64(message["base64"].text()).value_or("") : message.text(),
                is_binary}),
           pace_.Scaled(pause)});
    }
  }

  Speech Finished(Speech speech) {
    if (const std::string closing(FindHeader(conversation_.Trailers(), "close").value_or(""));
        !closing.empty() && conversation_.is_over()) {
      const std::size_t space = std::min(closing.find(' '), closing.size());
      speech.parts.push_back({end_.Close(
          {static_cast<std::uint16_t>(ParseInteger(closing.substr(0, space)).value_or(0)),
           std::string(Trim(closing.substr(space)))})});
    }
    speech.parts.push_back({end_.Flush()});
    speech.rest = end_.is_open() ? Rest::kMore : Rest::kNone;
    return speech;
  }

  Conversation conversation_;
  Pace pace_;
  WebSocketEnd end_;
};

}  // namespace

void HoldOnSocket(Conversation conversation, const Request& request, const Pace& pace,
                  std::size_t max_bytes, Delivery& delivery) {
  const std::optional<std::string_view> key = FindHeader(request.headers, "sec-websocket-key");
  if (!key) {
    delivery = Deliver(Refusal(400, "a WebSocket needs the header Sec-WebSocket-Key"));
    return;
  }
  Response head = *delivery.response;
  EraseHeader(head.headers, "sec-websocket-extensions");
  const std::string offered(FindHeader(request.headers, "sec-websocket-protocol").value_or(""));
  if (!Contains(offered, FindHeader(head.headers, "sec-websocket-protocol").value_or("")))
    EraseHeader(head.headers, "sec-websocket-protocol");
  SetHeader(head.headers, "Sec-WebSocket-Accept", WebSocketAccept(*key));
  delivery.response = std::make_shared<const Response>(std::move(head));
  const auto socket = std::make_shared<Socket>(std::move(conversation), pace, max_bytes);
  delivery.sequel->speech = socket->Open();
  delivery.sequel->listener = [socket](std::string_view bytes, Heard heard) {
    return socket->Hear(bytes, heard);
  };
}

}  // namespace tracelore
