#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/clock.h"
#include "standin/conditions.h"
#include "standin/stubs/stub.h"
#include "traffic/control.h"
#include "virtualize/model.h"
#include "virtualize/protocols.h"

namespace tracelore {

// A model that has learned from a repair, and the file that keeps it.
struct Relearned {
  std::shared_ptr<const Model> model;
  std::string file;
};

struct StandInOptions {
  Clock clock = SystemTime;
  std::uint64_t seed = 1;
  // One more is refused with 429, unless one has been idle for a minute.
  std::size_t max_sessions = 10'000;
  // An idle session is forgotten after this, unless it is the one without a name.
  Duration session_timeout = std::chrono::minutes(30);
  std::size_t max_journal_entries = 10'000;
  std::size_t max_journal_bytes = 16 << 20;
  std::size_t max_body_bytes = 16 << 20;  // After decompression.

  bool is_strict = false;  // Refuses to guess.
  bool shows_evidence = false;
  bool allows_other_origins = false;
  // Whether unknown requests go to the real service: those sent directly, and those by proxy.
  bool passes_on_direct = false;
  bool passes_on_proxied = false;
  AdminAccess access;
  std::function<Tree()> model_card = [] { return Tree::Object(); };
  // Keeps the session, whose links lead to the origins of its exchanges, and learns again. Null if
  // there are no recordings to add it to.
  std::function<StatusOr<Relearned>(Session repair)> keep_repair;
  bool forgets_ended_tests = false;
  std::shared_ptr<const KnownFaults> faults;  // May be null.
  std::shared_ptr<const Protocols> protocols = std::make_shared<Protocols>();
  std::string webhook_secret;

  // What holds at the start, and after a reset.
  std::string recording;
  Stubs stubs;
  Conditions conditions;
  VirtualClock time;
};

}  // namespace tracelore
