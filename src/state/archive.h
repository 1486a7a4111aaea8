#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "state/examples/library.h"
#include "state/program/program.h"
#include "state/trust/number_ranges.h"

namespace tracelore::state {

// The recorded exchanges of a model. Threads may share it, and the program must outlive it.
class Archive {
 public:
  Archive(std::vector<Session> sessions, const Program& program);

  // The newest first.
  const std::vector<Session>& sessions() const { return sessions_; }

  // Whether the request was recorded, apart from its headers and what changes with every call.
  // `tree` and `operation` are as the router leaves and gives them.
  bool Holds(const Request& request, Tree tree, std::size_t operation) const;
  // Spells the names as the service does.
  void Respell(Headers& headers) const;

  // Of the operation's successes.
  const NumberRanges& NumbersOf(std::size_t operation) const;

  // Built when first needed, since it takes five times the memory of the exchanges.
  const examples::Library& library() const;

 private:
  examples::Hash HashOfRequest(const Request& request, Tree tree, std::size_t operation) const;

  const Program& program_;
  std::vector<Session> sessions_;
  examples::Routes routes_;
  absl::flat_hash_map<std::string, std::string> spellings_;  // By their lower case.
  mutable std::once_flag hashed_;
  mutable absl::flat_hash_set<examples::Hash> requests_;
  mutable std::once_flag ranged_;
  mutable std::vector<NumberRanges> numbers_;
  mutable std::once_flag built_;
  mutable std::unique_ptr<const examples::Library> library_;
};

}  // namespace tracelore::state
