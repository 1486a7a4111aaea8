#include "net/loop.h"

#include <fmt/core.h>

#include <array>
#include <boost/asio/connect.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <optional>
#include <set>
#include <thread>

namespace tracelore {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// More than there are cores, since some wait for others.
constexpr std::size_t kMostWorkers = 16;

struct Worker {
  asio::thread_pool thread{1};
  std::size_t tasks = 0;
};
using Tcp = asio::ip::tcp;
using Steady = std::chrono::steady_clock;
// With the executor's own type, operations need no type erasure.
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<Tcp, Executor>;

constexpr std::size_t kReadBytes = 16 << 10;
constexpr std::chrono::milliseconds kAcceptRetryDelay(50);
// Closing with unread input would reset the connection before the peer has read the answer.
constexpr std::chrono::seconds kLingerTime(2);
constexpr Steady::time_point kNever = Steady::time_point::max();

class Socket final : public Channel, public std::enable_shared_from_this<Socket> {
 public:
  using Registry = std::set<std::shared_ptr<Socket>>;

  Socket(TcpSocket socket, Registry& open, Duration send_timeout)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        open_(open),
        send_timeout_(send_timeout) {}

  void Begin() {
    error_code ignored;
    socket_.set_option(Tcp::no_delay(true), ignored);
    socket_.non_blocking(true, ignored);
    is_connected_ = true;
    Read();
    if (!waiting_.empty()) Flush();
  }

  void Connect(const std::string& host, const std::string& port) {
    const auto resolver = std::make_shared<Tcp::resolver>(socket_.get_executor());
    resolver->async_resolve(host, port,
                            [self = shared_from_this(), resolver](
                                error_code error, const Tcp::resolver::results_type& found) {
                              if (error || self->is_gone_) return self->Fail(error.message());
                              asio::async_connect(
                                  self->socket_, found,
                                  [self](error_code failure, const Tcp::endpoint& /*chosen*/) {
                                    failure ? self->Fail(failure.message()) : self->Begin();
                                  });
                            });
  }

  void Listen(std::shared_ptr<Listener> listener) override {
    if (!is_closing_) listener_ = std::move(listener);
  }

  void SetReading(bool reads) override {
    wants_bytes_ = reads || is_closing_;
    Read();
  }

  void SetDeadline(Duration from_now) override {
    if (is_closing_) return;
    deadline_ = from_now == Duration() ? kNever : Steady::now() + from_now;
    Arm();
  }

  void Send(std::string_view bytes) override {
    if (is_closing_ || bytes.empty()) return;
    const bool is_idle = is_connected_ && unsent() == 0;
    error_code seen_again_in_flush;
    if (is_idle) bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), seen_again_in_flush));
    waiting_ += bytes;
    if (is_idle && !bytes.empty()) Flush();
  }

  std::size_t unsent() const override { return waiting_.size() + sending_.size() - sent_; }

  void Close() override {
    if (is_closing_) return;
    is_closing_ = true;
    deadline_ = kNever;
    DropListener();
    SetReading(true);
    if (!is_connected_) Destroy();
    if (unsent() == 0) Linger();
  }

  void Reset() override {
    error_code ignored;
    if (!is_closing_) socket_.set_option(asio::socket_base::linger(true, 0), ignored);
    Destroy();
  }

  void Destroy() {
    if (std::exchange(is_gone_, true)) return;
    is_closing_ = true;
    error_code ignored;
    socket_.close(ignored);
    timer_.cancel();
    DropListener();
    open_.erase(shared_from_this());
  }

 private:
  // Later, since the listener may be the caller.
  void DropListener() {
    if (listener_) asio::post(socket_.get_executor(), [listener = std::move(listener_)] {});
  }

  void Fail(const std::string& cause) {
    const std::shared_ptr<Listener> listener = listener_;
    Destroy();
    if (listener) listener->OnEnd(cause);
  }

  void Read() {
    if (!is_connected_ || !wants_bytes_ || is_reading_ || has_ended_ || is_gone_) return;
    is_reading_ = true;
    socket_.async_read_some(asio::buffer(input_),
                            [self = shared_from_this()](error_code error, std::size_t size) {
                              self->OnRead(error, size);
                            });
  }

  void OnRead(error_code error, std::size_t size) {
    if (error && send_error_) return Fail(send_error_.message());
    if (error && error != asio::error::eof) return Fail(error.message());
    has_ended_ = error.failed();
    if (const std::shared_ptr<Listener> listener = listener_) {
      has_ended_ ? listener->OnEnd("") : listener->OnBytes({input_.data(), size});
    } else if (has_ended_ && unsent() == 0) {
      Destroy();
    }
    is_reading_ = false;
    Read();
  }

  void Flush() {
    if (sent_ == sending_.size()) {
      sending_ = std::exchange(waiting_, {});
      sent_ = 0;
    }
    send_deadline_ = Steady::now() + send_timeout_;
    Arm();
    socket_.async_write_some(asio::buffer(sending_) + sent_,
                             [self = shared_from_this()](error_code error, std::size_t size) {
                               error ? self->OnSendFailed(error) : self->OnSent(size);
                             });
  }

  // A server may answer an upload early and close, so what has arrived is still read.
  void OnSendFailed(error_code error) {
    send_error_ = error;
    if (!is_reading_) Fail(error.message());
  }

  void OnSent(std::size_t size) {
    sent_ += size;
    if (unsent() > 0) return Flush();
    sending_ = {};
    sent_ = 0;
    send_deadline_ = kNever;
    if (is_closing_) return Linger();
    if (const std::shared_ptr<Listener> listener = listener_) listener->OnDrained();
  }

  void Linger() {
    if (has_ended_) return Destroy();
    error_code ignored;
    socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    send_deadline_ = Steady::now() + kLingerTime;
    Arm();
  }

  // Deadlines move with each request, so the timer is set again only when it is late or has rung.
  void Arm() {
    const Steady::time_point next = std::min(deadline_, send_deadline_);
    if (next >= armed_for_ || is_gone_) return;
    timer_.expires_at(armed_for_ = next);
    timer_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled) self->OnTimer();
    });
  }

  void OnTimer() {
    armed_for_ = kNever;
    const Steady::time_point now = Steady::now();
    if (now >= send_deadline_) return Fail("the peer takes no more bytes");
    if (const std::shared_ptr<Listener> listener = listener_; listener && now >= deadline_) {
      deadline_ = kNever;
      listener->OnDeadline();
    }
    Arm();
  }

  TcpSocket socket_;
  asio::steady_timer timer_;
  Registry& open_;
  Duration send_timeout_;
  std::shared_ptr<Listener> listener_;
  Steady::time_point deadline_ = kNever;
  Steady::time_point send_deadline_ = kNever;
  Steady::time_point armed_for_ = kNever;
  std::string sending_;
  std::size_t sent_ = 0;
  std::string waiting_;
  error_code send_error_;
  bool is_connected_ = false;
  bool wants_bytes_ = true;
  bool is_reading_ = false;
  bool has_ended_ = false;
  bool is_closing_ = false;
  bool is_gone_ = false;
  std::array<char, kReadBytes> input_;
};

class AsioLoop final : public Loop {
 public:
  explicit AsioLoop(Duration send_timeout) : send_timeout_(send_timeout) {}
  AsioLoop(const AsioLoop&) = delete;
  AsioLoop& operator=(const AsioLoop&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): every open connection has an owner.
  ~AsioLoop() override {
    Stop();
    acceptor_.reset();
    while (!open_.empty()) std::shared_ptr(*open_.begin())->Destroy();
  }

  bool IsCurrent() const override { return executor_.running_in_this_thread(); }
  void Post(Task task) override { asio::post(context_, std::move(task)); }

  void After(Duration delay, Task task) override {
    const auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    timer->async_wait([timer, task = std::move(task)](error_code /*never_cancelled*/) { task(); });
  }

  void Stop() override {
    context_.stop();
    thread_ = {};
    workers_.clear();
  }

  void Aside(Task work, Task then) override {
    // The first that is free, since each thread keeps the memory that it once needed.
    auto worker = std::ranges::min_element(workers_, {}, &Worker::tasks);
    if (worker == workers_.end() || (worker->tasks > 0 && workers_.size() < kMostWorkers))
      worker = workers_.emplace(workers_.end());
    ++worker->tasks;
    asio::post(worker->thread,
               [this, worker, work = std::move(work), then = std::move(then)]() mutable {
                 std::exchange(work, nullptr)();
                 Post([worker, then = std::exchange(then, nullptr)] {
                   --worker->tasks;
                   then();
                 });
               });
  }

  StatusOr<Endpoint> Listen(const std::string& host, std::uint16_t port,
                            std::function<Loop&()> choose, Accepted accepted) override {
    try {
      acceptor_.emplace(context_,
                        *Tcp::resolver(context_).resolve(host, std::to_string(port)).begin());
    } catch (const boost::system::system_error& failure) {
      return BadInput(fmt::format("{}:{}", host, port),
                      fmt::format("cannot listen here ({})", failure.code().message()),
                      "choose another --host or --port; port 0 picks a free one");
    }
    choose_ = std::move(choose);
    accepted_ = std::move(accepted);
    const Tcp::endpoint bound = acceptor_->local_endpoint();
    Post([this] { Accept(); });
    return Endpoint{bound.address().to_string(), bound.port()};
  }

  std::shared_ptr<Channel> Connect(const std::string& host, const std::string& port) override {
    const std::shared_ptr<Socket> socket = Adopt(TcpSocket(executor_));
    socket->Connect(host, port);
    return socket;
  }

 private:
  std::shared_ptr<Socket> Adopt(TcpSocket socket) {
    return *open_.insert(std::make_shared<Socket>(std::move(socket), open_, send_timeout_)).first;
  }

  // Sockets are handed over bare, so that no loop holds another's work.
  void Accept() {
    acceptor_->async_accept(peer_, [this](error_code error, Tcp::socket arrived) {
      // Most likely out of file descriptors, until some connection ends.
      if (error) return After(kAcceptRetryDelay, [this] { Accept(); });
      auto& loop = static_cast<AsioLoop&>(choose_());
      loop.Post([this, &loop, peer = peer_, descriptor = arrived.release()] {
        const std::shared_ptr<Socket> socket =
            loop.Adopt(TcpSocket(loop.executor_, peer.protocol(), descriptor));
        accepted_(loop, socket, peer.address().to_string());
        socket->Begin();
      });
      Accept();
    });
  }

  Duration send_timeout_;
  Socket::Registry open_;
  asio::io_context context_{1};
  Executor executor_ = context_.get_executor();
  std::optional<Tcp::acceptor> acceptor_;
  Tcp::endpoint peer_;
  std::function<Loop&()> choose_;
  Accepted accepted_;
  std::list<Worker> workers_;
  std::jthread thread_{[this] {
    const auto keep_running = asio::make_work_guard(context_);
    context_.run();
  }};
};

}  // namespace

std::unique_ptr<Loop> Loop::Start(Duration send_timeout) {
  return std::make_unique<AsioLoop>(send_timeout);
}

}  // namespace tracelore
