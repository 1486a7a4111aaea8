#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/status.h"
#include "net/handler.h"
#include "net/tls.h"

namespace tracelore {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  // 0 picks a free one.
  unsigned loops = 0;      // Event loops, each on a thread; 0 for half of the cores.
  ConnectionLimits limits;
  // Whether the handler gets a request before its body, which then has no limit.
  bool streams_bodies = false;
  // The same for single requests over HTTP/2, whose answers may have to come before they end.
  std::function<bool(const Request&)> is_duplex;
  std::shared_ptr<TlsServer> tls;  // Without it, only plain connections are served.
  std::string proxy_token;         // If set, clients that use the server as a proxy must give it.
};

// Serves HTTP/1.1 and HTTP/2, plain and over TLS, directly and as a proxy, all on one port. It runs
// on threads of its own, from Start() until it is destroyed.
class HttpServer {
 public:
  static StatusOr<std::unique_ptr<HttpServer>> Start(const ServerOptions& options, Handler handler);
  virtual ~HttpServer() = default;

  virtual std::uint16_t port() const = 0;
  // "127.0.0.1:PORT"
  virtual std::string authority() const = 0;
};

}  // namespace tracelore
