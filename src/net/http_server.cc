#include "net/http_server.h"

#include <fmt/core.h>

#include <atomic>
#include <thread>
#include <vector>

#include "net/visit.h"

namespace tracelore {
namespace {

class Server final : public HttpServer {
 public:
  Server(const ServerOptions& options, Handler handler) : site_{options, std::move(handler)} {
    // Its clients need cores too, and waking idle threads costs more than an answer does.
    loops_.resize(
        std::max(1U, options.loops > 0 ? options.loops : std::thread::hardware_concurrency() / 2));
    for (std::unique_ptr<Loop>& loop : loops_) loop = Loop::Start(options.limits.idle_timeout);
  }

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() override {
    for (const std::unique_ptr<Loop>& loop : loops_) loop->Stop();
  }

  Status Listen() {
    ASSIGN_OR_RETURN(
        endpoint_,
        loops_.front()->Listen(
            site_.options.host, site_.options.port,
            [this]() -> Loop& { return *loops_[accepted_++ % loops_.size()]; },
            [this](Loop& loop, const std::shared_ptr<Channel>& channel, const std::string& client) {
              Welcome(channel, {&site_, &loop, {.client = client}});
            }));
    site_.port = endpoint_.port;
    return OkStatus();
  }

  std::uint16_t port() const override { return endpoint_.port; }

  std::string authority() const override {
    const std::string& host = endpoint_.address;
    return fmt::format("{}:{}", Contains(host, ":") ? "[" + host + "]" : host, port());
  }

 private:
  Site site_;
  Endpoint endpoint_;
  std::size_t accepted_ = 0;
  std::vector<std::unique_ptr<Loop>> loops_;
};

}  // namespace

StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const ServerOptions& options,
                                                        Handler handler) {
  auto server = std::make_unique<Server>(options, std::move(handler));
  RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace tracelore
