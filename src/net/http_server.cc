#include "net/http_server.h"

#include <fmt/core.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <thread>

#include "net/http1_connection.h"

namespace tracelore {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::chrono::milliseconds kAcceptRetryDelay(50);

class AsioServer final : public HttpServer {
 public:
  AsioServer(const ServerOptions& options, Handler handler)
      : handler_(std::move(handler)),
        limits_(options.limits),
        loops_(
            std::max(1U, options.loops > 0 ? options.loops : std::thread::hardware_concurrency())) {
    acceptor_ = Tcp::acceptor(
        main_loop(),
        *Tcp::resolver(main_loop()).resolve(options.host, std::to_string(options.port)).begin());
    endpoint_ = acceptor_.local_endpoint();
    Accept();
    if (options.stop_on_signals) {
      signals_.add(SIGINT);
      signals_.add(SIGTERM);
      signals_.async_wait([this](error_code, int) { Stop(); });
    }
    for (asio::io_context& loop : loops_) {
      threads_.emplace_back([&loop] {
        const auto keep_running = asio::make_work_guard(loop);
        loop.run();
      });
    }
  }

  AsioServer(const AsioServer&) = delete;
  AsioServer& operator=(const AsioServer&) = delete;
  ~AsioServer() override { Stop(); }

  std::uint16_t port() const override { return endpoint_.port(); }

  std::string url() const override {
    const std::string host = endpoint_.address().to_string();
    return fmt::format("http://{}:{}", endpoint_.address().is_v6() ? "[" + host + "]" : host,
                       port());
  }

  void Wait() override { threads_.clear(); }

 private:
  asio::io_context& main_loop() { return loops_.front(); }

  void Stop() {
    for (asio::io_context& loop : loops_) loop.stop();
  }

  // Sockets are accepted on the main loop and handed over, so that no loop holds another's work.
  void Accept() {
    acceptor_.async_accept([this](error_code error, Tcp::socket accepted) {
      if (error) {
        // Most likely out of file descriptors, until some connection ends.
        retry_.expires_after(kAcceptRetryDelay);
        retry_.async_wait([this](error_code) { Accept(); });
        return;
      }
      accepted.set_option(Tcp::no_delay(true), error);
      asio::io_context& loop = loops_[accepted_++ % loops_.size()];
      ServeHttp1(Tcp::socket(loop, endpoint_.protocol(), accepted.release()), handler_, limits_);
      Accept();
    });
  }

  Handler handler_;
  ConnectionLimits limits_;
  std::deque<asio::io_context> loops_;
  Tcp::acceptor acceptor_{main_loop()};
  asio::steady_timer retry_{main_loop()};
  asio::signal_set signals_{main_loop()};
  Tcp::endpoint endpoint_;
  std::size_t accepted_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace

StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const ServerOptions& options,
                                                        Handler handler) {
  try {
    return std::make_unique<AsioServer>(options, std::move(handler));
  } catch (const boost::system::system_error& failure) {
    return BadInput(fmt::format("{}:{}", options.host, options.port),
                    fmt::format("cannot listen here ({})", failure.code().message()),
                    "choose another --host or --port; port 0 picks a free one");
  }
}

}  // namespace tracelore
