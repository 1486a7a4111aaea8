#pragma once

#include <functional>
#include <memory>

#include "net/upstream.h"

namespace tracelore {

// One connection to a server, which carries one exchange at a time.
class Link : public Channel::Listener {
 public:
  struct Setup {
    std::shared_ptr<Channel> channel;
    Duration timeout{};
    bool is_encrypted = false;
    std::function<void(std::weak_ptr<Link>)> on_spare;
  };

  static constexpr std::size_t kMaxHeaderBytes = 1 << 20;
  // Shorter than servers keep a connection, so that none closes just as it is used.
  static constexpr std::chrono::seconds kSpareTime{1};

  static std::shared_ptr<Link> OverHttp1(Setup setup);
  static std::shared_ptr<Link> OverHttp2(Setup setup);

  virtual bool is_open() const = 0;
  // `retry`, if set, may run in place of `done` when the connection turns out to be dead.
  virtual void Send(const Request& request, BodyStream body, Upstream::Done done,
                    Loop::Task retry) = 0;

 protected:
  static Status Silence(Duration timeout) {
    return absl::DeadlineExceededError("it was silent for " +
                                       FormatNumber(Milliseconds(timeout) / 1000) + " s");
  }
};

}  // namespace tracelore
