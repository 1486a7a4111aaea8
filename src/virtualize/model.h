#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/http.h"

namespace tracelore {

// What an answer rests on, from surest to least sure.
enum class Basis : std::uint8_t { kStub, kRecorded, kLearned, kGuessed, kUnknown };

constexpr std::string_view ToString(Basis basis) {
  constexpr std::array kNames = {"stub", "recorded", "learned", "guessed", "unknown"};
  return kNames.at(static_cast<std::size_t>(basis));
}

struct Call {
  const Request& request;
  Time now;
  bool explain = false;
};

struct Answer {
  Response response;
  Basis basis = Basis::kLearned;
  // With Call::explain: the path of each field, and where its value came from.
  std::vector<Field> provenance;
};

// One client's state of the stand-in. Not thread-safe. The model must outlive it.
class ModelSession {
 public:
  virtual ~ModelSession() = default;

  virtual Answer Respond(const Call& call) = 0;
  virtual std::unique_ptr<ModelSession> Clone() const = 0;
};

// Immutable, so threads may share it.
class Model {
 public:
  virtual ~Model() = default;

  // Starts from the initial state. `seed` determines the values that the session makes up.
  virtual std::unique_ptr<ModelSession> Open(std::uint64_t seed) const = 0;
};

}  // namespace tracelore
