#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <functional>
#include <string>
#include "base/clock.h"
#include "base/http.h"
#include "base/tree.h"
#include "virtualize/latency.h"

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
  // The URL that the client has for the service, where links should lead. If empty, the Host header
  // says it.
  std::string_view base;
  bool is_proxied = false;  // The client thinks that it calls the real host.
  // Whether an operation that was never recorded may follow a like one, or must stay unknown.
  bool may_borrow = true;
  bool shows_evidence = false;  // Whether a header says what the basis rests on.

  // The same call with another request, which must outlive it.
  Call With(const Request& other) const {
    return {other, now, explain, base, is_proxied, may_borrow, shows_evidence};
  }
};

struct Answer {
  Response response;
  Basis basis = Basis::kLearned;
  // With Call::explain: the path of each field, and where its value came from.
  std::vector<Field> provenance;
  // Both point into the model.
  std::string_view operation;
  const Latency* latency = nullptr;
  // The request changed nothing, and gets this answer again until another does.
  bool is_repeatable = false;
  // For an unknown request: the key of a record that it names, and that only the stand-in has.
  std::string own_record;
  // For a guess: the fields that are likeliest to be wrong, such as json.items.*.total or status.
  std::vector<std::string> doubts;
};

struct StoredRecord {
  std::string kind;
  std::string key;
  Tree sent;                 // The bodies of its writes, merged.
  Tree answered;             // The fields that the service added.
  std::vector<Field> links;  // The kind and key of each record that it refers to.
  std::string address;       // The path at which a GET should show it; empty if none is known.
  Tree latest;               // Its fields as last written or answered, if the engine can tell.
};
using RecordVisitor =
    std::function<void(std::string_view kind, const std::function<StoredRecord()>& read)>;

// One client's state of the stand-in. Not thread-safe. The model must outlive it.
class ModelSession {
 public:
  virtual ~ModelSession() = default;

  virtual Answer Respond(const Call& call) = 0;
  virtual std::unique_ptr<ModelSession> Clone() const = 0;
  // Before the first request: prefers the recorded sessions that this name selects.
  virtual void Select(std::string_view /*recording*/) {}
  // Makes clones of the present state share no lock, and no memory that can grow.
  virtual void Settle() {}
  // The newest first. Most engines keep none.
  virtual void VisitRecords(const RecordVisitor& /*visit*/) const {}
};

// Immutable, so threads may share it.
class Model {
 public:
  virtual ~Model() = default;

  // Starts from the initial state. `seed` determines the values that the session makes up.
  virtual std::unique_ptr<ModelSession> Open(std::uint64_t seed) const = 0;
  // The names of the recorded sessions that can be selected.
  virtual std::vector<std::string> Recordings() const { return {}; }
};

}  // namespace tracelore
