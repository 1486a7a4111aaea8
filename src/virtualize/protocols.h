#pragma once

#include <string>
#include <vector>

#include "traffic/recording.h"
#include "traffic/rpc/codec.h"

namespace tracelore {

// What a model knows beside requests and their answers. No engine sees it.
struct Protocols {
  struct Webhook {
    Exchange registration;
    std::string place;  // Of the URL in that request.
    Exchange call;      // Its target is what the service added to that URL.
  };
  // A write, with the calls that followed it. Like writes that none followed are kept too.
  struct Trigger {
    Exchange exchange;
    std::vector<Webhook> webhooks;
  };

  rpc::Codec codec;
  std::vector<Exchange> conversations;  // WebSockets, and calls in which the client streams.
  std::vector<Exchange> streams;        // For their pace, so without their answers.
  std::vector<Trigger> triggers;

  // Absent if there is nothing.
  Tree ToTree() const;
  static StatusOr<Protocols> From(const Tree& tree);
};

// Takes the conversations and the callbacks out of the sessions.
Protocols SetProtocolsAside(rpc::Codec codec, Recording& recording);

// The trees of an exchange that may hold the values of its record.
Tree FactsOf(const Request& request, const Response& response);

}  // namespace tracelore
