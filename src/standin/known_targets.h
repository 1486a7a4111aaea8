#pragma once

#include <absl/hash/hash.h>

#include <array>
#include <atomic>

#include "base/http.h"

namespace tracelore {

// A few methods and targets, of which a new one may push an old one out. Thread-safe.
class KnownTargets {
 public:
  void Add(const Request& request) {
    const std::size_t hash = absl::HashOf(request.method, request.target);
    hashes_[hash % hashes_.size()].store(hash, std::memory_order_relaxed);
  }
  bool Has(const Request& request) const {
    const std::size_t hash = absl::HashOf(request.method, request.target);
    return hashes_[hash % hashes_.size()].load(std::memory_order_relaxed) == hash;
  }

 private:
  std::array<std::atomic<std::size_t>, 64> hashes_{};
};

}  // namespace tracelore
