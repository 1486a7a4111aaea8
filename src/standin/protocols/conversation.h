#pragma once

#include <optional>
#include <vector>

#include "standin/protocols/carrier.h"
#include "traffic/recording.h"

namespace tracelore {

// A recorded conversation, message by message.
struct Script {
  struct Step {
    Beat beat;
    Tree message;
  };

  explicit Script(const Exchange& recorded);

  const Exchange* exchange;
  std::vector<Step> steps;
};

// Those that a request may begin: the ones with its target, or else with a path like its own.
std::vector<const Script*> ScriptsFor(const std::vector<Script>& scripts, const Request& request);

// The service's side of one conversation, in any protocol. It follows the first script until the
// client's first message fits another better.
class Conversation {
 public:
  struct Line {
    Tree message;
    Duration pause{};  // As recorded.
  };
  using Lines = std::vector<Line>;

  Conversation(std::vector<const Script*> scripts, const Request& request, Time now);

  Lines Open() { return SayFrom(next_); }
  // Nothing if no message like this one was recorded.
  std::optional<Lines> Hear(const Tree& message);
  // The client has no more.
  Lines End();

  bool is_over() const { return next_ == script_->steps.size(); }
  // The recorded ones, with the client's values.
  Headers Trailers() const;

 private:
  // Up to the client's next turn.
  Lines SayFrom(std::size_t& step) const;
  void Follow(const Script& script);

  std::vector<const Script*> rivals_;
  Tree opening_;
  Time now_;
  const Script* script_ = nullptr;
  std::size_t next_ = 0;
  Carrier carrier_;
};

}  // namespace tracelore
