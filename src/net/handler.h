#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "base/http.h"

namespace tracelore {

// Asked for the next piece of a body once the one before is sent. It calls `deliver` once, from any
// thread: with text, or with nothing at the end.
using BodyStream = std::function<void(std::function<void(std::optional<std::string>)> deliver)>;

struct Reply {
  Response response;
  BodyStream stream;  // If set, it gives the body.
};

// Runs on an event loop, so it must not block. It calls `reply` once, at any time and from any
// thread, but not after the server is gone.
using Handler = std::function<void(Request request, std::function<void(Reply)> reply)>;

struct ConnectionLimits {
  std::size_t max_header_bytes = 64 << 10;
  // A request body is held whole, so this much memory may go to each open connection.
  std::size_t max_body_bytes = 16 << 20;
  // How long a peer may neither send nor take bytes.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds(60);
};

}  // namespace tracelore
