#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/http.h"
#include "virtualize/model.h"

namespace tracelore {

struct StandInOptions {
  Clock clock = SystemTime;
  std::uint64_t seed = 1;
  // Each holds its state until it is reset. One more is refused with 429.
  std::size_t max_sessions = 10'000;
};

// A running virtual service, without sockets. Thread-safe; requests of one session take turns.
class StandIn {
 public:
  StandIn(std::shared_ptr<const Model> model, StandInOptions options);

  Response Handle(const Request& request);

 private:
  struct LiveSession {
    std::mutex turn;
    std::unique_ptr<ModelSession> state;
  };

  Response HandleAdmin(const Request& request);
  // Null if there are too many.
  std::shared_ptr<LiveSession> FindOrOpen(std::string_view name);

  std::shared_ptr<const Model> model_;
  StandInOptions options_;
  std::mutex sessions_mutex_;
  std::map<std::string, std::shared_ptr<LiveSession>, std::less<>> sessions_;
};

}  // namespace tracelore
