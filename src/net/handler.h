#pragma once

#include <chrono>
#include <cstddef>
#include <functional>

#include "base/delivery.h"
#include "net/body_stream.h"
#include "net/loop.h"

namespace tracelore {

struct Incoming {
  Request request;
  Envelope envelope;
  BodyStream body;  // If set, it gives the request's body, or the client's side of a WebSocket.
  Loop* loop = nullptr;
};

// The server adds Date if it is missing. It sets Content-Length, unless the response gives the
// length of a stream, or of what a HEAD request asks about.
struct Reply {
  Delivery delivery;
  BodyStream body;   // If set, it gives the response's body.
  Headers trailers;  // Sent only over HTTP/2.
};

using Responder = std::function<void(Reply)>;

// Runs on an event loop, so it must not block. It calls `reply` once, at any time and from any
// thread, but not after the server is gone.
using Handler = std::function<void(Incoming& incoming, Responder reply)>;

inline Response FailedOn(const std::exception& failure) {
  return Refusal(500, std::string("tracelore failed on this request: ") + failure.what());
}

struct ConnectionLimits {
  std::size_t max_header_bytes = 64 << 10;
  // A request body that is not streamed is held whole, so this much memory may go to each request.
  std::size_t max_body_bytes = 16 << 20;
  // How long a peer may take to begin a request, to send a kilobyte of it, or to take bytes.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds(60);
};

}  // namespace tracelore
