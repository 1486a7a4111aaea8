#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "base/status.h"
#include "net/handler.h"

namespace tracelore {

struct UpstreamOptions {
  std::string trusted;  // A PEM file of authorities beside the system's.
  // How long a server may be silent: before its answer, or within it.
  Duration timeout = std::chrono::seconds(60);
};

// Sends requests to other servers over HTTP/1.1, and gRPC over HTTP/2. It keeps connections for the
// next. After a 101, the two bodies are the bytes of the WebSocket. Thread-safe.
class Upstream {
 public:
  // The head of a response. `body` is null if there is none, or if the response holds all of it.
  struct Result {
    Response response;
    BodyStream body;
  };
  // A timeout is DeadlineExceeded, and any other failure Unavailable.
  using Done = std::function<void(StatusOr<Result>)>;

  static StatusOr<std::unique_ptr<Upstream>> Create(const UpstreamOptions& options);
  virtual ~Upstream() = default;

  // Call it on `loop`, where `done` runs later. It sets Host. `body`, if set, gives the request's.
  virtual void Send(Loop& loop, const std::string& origin, Request request, BodyStream body,
                    Done done) = 0;
};

}  // namespace tracelore
