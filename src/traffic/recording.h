#pragma once

#include <string>
#include <vector>

#include "base/clock.h"
#include "base/http.h"
#include "base/skipped.h"

namespace tracelore {

// Bodies are decoded, and headers that describe only the transfer are gone.
struct Exchange {
  std::string origin;  // "https://host:port"; empty if the recording does not say.
  Request request;
  Response response;
  Time time;

  bool operator==(const Exchange&) const = default;
};

// What one client did, in order, starting from the service's initial state.
struct Session {
  std::string name;
  std::vector<Exchange> exchanges;
};

struct Recording {
  std::vector<Session> sessions;
  Skipped skipped;  // Entries that are not usable exchanges.
  Skipped ignored;  // Text around the entries.

  std::size_t ExchangeCount() const {
    std::size_t count = 0;
    for (const Session& session : sessions) count += session.exchanges.size();
    return count;
  }
};

}  // namespace tracelore
