#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "standin/journal.h"
#include "standin/known_targets.h"
#include "standin/options.h"
#include "standin/protocols/pace.h"
#include "standin/protocols/repertoire.h"
#include "standin/sessions.h"

namespace tracelore {

// How sure the answers were, over the whole run.
struct Doubts {
  std::size_t requests = 0;
  // "guessed GET /path", without secrets, and how often. The first thousand are kept.
  std::map<std::string, std::size_t> listed;
  std::size_t unlisted = 0;
};

// A running virtual service, without sockets. Thread-safe; requests of one session take turns.
class StandIn {
 public:
  StandIn(std::shared_ptr<const Model> model, StandInOptions options);

  // Without a response, the request is for the real service, and is left as it came.
  Delivery Handle(Request& request, const Envelope& envelope = {});

  // Whether others should not have to wait for it. Changing threads costs as much as a usual
  // answer.
  bool MayTakeLong(const Request& request) const;
  // Whether the request must be handled before its body has come.
  bool IsDuplex(const Request& request) const;

  Doubts doubts() const;
  Status CheckRecording() const { return sessions_.CheckRecording(options_.recording); }

 private:
  // An answer in its plain form, with what its protocol needs to know.
  struct Served {
    Delivery delivery;
    std::shared_ptr<const Verdict> verdict;  // Null if the request was refused.
    Pace pace;
    Time now;
  };

  Served Serve(const Request& request, const Envelope& envelope, const SessionChoice& choice);
  Served ServeOnWire(const Request& request, const Envelope& envelope, const SessionChoice& choice);
  // Gives it the parts, the conversation or the body that the client's protocol has.
  void Voice(const Request& request, const rpc::Translator* translator, Served& served) const;
  std::vector<Callback> FollowUp(LiveSession& session, const Call& call, const Verdict& verdict,
                                 const Pace& pace) const;
  Delivery Administer(const Request& request, const Envelope& envelope,
                      const SessionChoice& choice);
  std::shared_ptr<const Verdict> Decide(LiveSession& session, const Scope& shared, const Call& call,
                                        bool& is_repeatable);
  void Note(const Request& request, const Verdict& verdict);

  StandInOptions options_;
  Repertoire repertoire_;
  Sessions sessions_;
  Journal journal_;
  Explanations explanations_;
  std::atomic<std::size_t> requests_ = 0;
  std::atomic<bool> has_long_answers_ = false;
  KnownTargets creates_;  // Those that were answered with 201.
  std::atomic<int> others_under_way_ = 0;
  mutable std::mutex doubts_mutex_;
  Doubts doubts_;
};

}  // namespace tracelore
