#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/http.h"
#include "base/status.h"

namespace tracelore {

// Reads one message after another from the bytes of a connection.
class Http1Parser {
 public:
  struct Message {
    Request content;  // Of a response, the headers and the body. The reader may take the body.
    int status = 0;
    bool has_head = false;
    bool is_whole = false;
    std::uint64_t announced_bytes = 0;  // Of the body so far, by its length or its chunks.
    // These hold once there is a head.
    bool is_old = false;  // HTTP/1.0
    bool keeps_alive = false;
  };

  static std::unique_ptr<Http1Parser> ForRequests(std::size_t max_header_bytes);
  static std::unique_ptr<Http1Parser> ForResponses(std::size_t max_header_bytes);
  virtual ~Http1Parser() = default;

  // `lacks_body` is for the response to a HEAD request.
  virtual void Begin(bool lacks_body) = 0;
  // Takes what it can from the start of `bytes`, up to the end of the message. Headers over the
  // limit give ResourceExhausted.
  virtual Status Take(std::string& bytes) = 0;
  // The connection has ended, which may complete the message.
  virtual void End() = 0;

  Message message;
};

constexpr std::string_view kUpgradeHeaders = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

std::string_view ReasonPhrase(int status);

// A name that is no token cannot be sent.
bool IsHeaderName(std::string_view name);
// Values can hold a client's text, which must not start a header of its own.
void AppendHeaderValue(std::string_view value, std::string& out);
// Leaves out those about the connection, and Content-Length.
void AppendHeaders(const Headers& headers, std::string& out);
// With `is_last`, also the end of the body.
std::string Chunk(std::string_view bytes, bool is_last);

}  // namespace tracelore
