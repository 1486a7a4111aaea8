#pragma once

#include <memory>
#include <string>

#include "net/upstream.h"

namespace tracelore {

// Sends one request at a time, and waits for the whole answer. A stream of events ends at the
// timeout.
class HttpClient {
 public:
  static StatusOr<HttpClient> Create(const UpstreamOptions& options = {});

  // `origin` is "http://host:port". It sets Host and Content-Length itself.
  StatusOr<Response> Send(const std::string& origin, const Request& request);

 private:
  Duration timeout_{};
  std::unique_ptr<Upstream> upstream_;
  std::unique_ptr<Loop> loop_;
};

}  // namespace tracelore
