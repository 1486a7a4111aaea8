#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/http.h"
#include "base/status.h"

namespace tracelore {

// One HTTP/1.1 connection. Calls block.
class HttpClient {
 public:
  static StatusOr<std::unique_ptr<HttpClient>> Connect(const std::string& host, std::uint16_t port);
  virtual ~HttpClient() = default;

  // Sets Host and Content-Length itself.
  virtual StatusOr<Response> Send(const Request& request) = 0;
};

}  // namespace tracelore
