#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/status.h"
#include "net/channel.h"

namespace tracelore {

struct Endpoint {
  std::string address;
  std::uint16_t port = 0;
};

// An event loop on a thread of its own.
class Loop {
 public:
  using Task = std::function<void()>;
  using Accepted =
      std::function<void(Loop& loop, std::shared_ptr<Channel> channel, const std::string& client)>;

  // A connection whose peer takes no bytes for `send_timeout` fails.
  static std::unique_ptr<Loop> Start(Duration send_timeout);
  // Closes all connections.
  virtual ~Loop() = default;

  // These may be called from any thread.
  virtual bool IsCurrent() const = 0;
  virtual void Post(Task task) = 0;
  virtual void After(Duration delay, Task task) = 0;
  // Returns once no task runs any more.
  virtual void Stop() = 0;
  // Each new connection goes to the loop that `choose` gives, where `accepted` runs.
  virtual StatusOr<Endpoint> Listen(const std::string& host, std::uint16_t port,
                                    std::function<Loop&()> choose, Accepted accepted) = 0;

  // Only on the loop. Runs `work` on another thread, where it must not throw, and `then` on the
  // loop.
  virtual void Aside(Task work, Task then) = 0;
  // Only on the loop. The channel takes bytes at once, and its listener hears if it cannot connect.
  virtual std::shared_ptr<Channel> Connect(const std::string& host, const std::string& port) = 0;
};

}  // namespace tracelore
