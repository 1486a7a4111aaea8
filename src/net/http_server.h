#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/status.h"
#include "net/handler.h"

namespace tracelore {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;        // 0 picks a free one.
  unsigned loops = 0;            // Event loops, each on a thread; 0 for one on each core.
  bool stop_on_signals = false;  // SIGINT and SIGTERM.
  ConnectionLimits limits;
};

// Serves on threads of its own, from Start() until it is destroyed.
class HttpServer {
 public:
  static StatusOr<std::unique_ptr<HttpServer>> Start(const ServerOptions& options, Handler handler);
  virtual ~HttpServer() = default;

  virtual std::uint16_t port() const = 0;
  // "http://127.0.0.1:PORT"
  virtual std::string url() const = 0;
  // Returns once a signal has stopped the server.
  virtual void Wait() = 0;
};

}  // namespace tracelore
