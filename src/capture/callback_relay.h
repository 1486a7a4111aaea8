#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "net/body_stream.h"

namespace tracelore {

// Gives a service the recorder's address in place of a client's callback URL, so that its calls
// pass through the recorder. The client never sees that address. Thread-safe.
class CallbackRelay {
 public:
  struct Route {
    std::string origin;  // The client's.
    std::string path;    // Calls go there, or below.
    std::string session;
  };

  // `base` leads to the recorder. Unless it `is_public`, only a service on loopback can reach it.
  void Open(std::string base, bool is_public);

  // Whether Divert() should see the whole of this request.
  bool MayDivert(const std::string& origin, const Request& request) const;
  void Divert(const std::string& session, Request& request);
  // Where a service's call is meant to go. Removes the relay's part of its path.
  std::optional<Route> Take(Request& request) const;

  bool is_in_use() const;
  // These put the client's URLs back.
  void Restore(Headers& headers, std::string& body) const;
  BodyStream Restored(BodyStream body) const;

 private:
  // Each of our URLs in each spelling, with the client's.
  std::vector<Field> Spellings() const;

  mutable std::mutex mutex_;
  std::string base_;
  bool is_public_ = false;
  std::map<std::string, Route, std::less<>> routes_;  // By the start of our path.
};

}  // namespace tracelore
