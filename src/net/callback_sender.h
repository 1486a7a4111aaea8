#pragma once

#include <future>
#include <string>
#include <vector>

#include "net/upstream.h"

namespace tracelore {

// Makes the calls of webhooks, once each, to loopback and to the hosts that it is given. It follows
// no redirect. Thread-safe, and it must outlive the loops.
class CallbackSender {
 public:
  CallbackSender(const UpstreamOptions& options, std::vector<std::string> hosts,
                 std::function<void(const std::string&)> warn);

  // Each goes out its own delay after `start`.
  void Send(Loop& loop, std::vector<Callback> callbacks, Duration start) const;

 private:
  void SendNow(Loop& loop, const Callback& callback) const;

  std::shared_future<StatusOr<std::unique_ptr<Upstream>>> upstream_;
  std::vector<std::string> hosts_;
  std::function<void(const std::string&)> warn_;
};

}  // namespace tracelore
