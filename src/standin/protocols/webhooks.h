#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/delivery.h"
#include "virtualize/model.h"
#include "virtualize/protocols.h"

namespace tracelore {

// A callback URL that the running client gave.
struct Registration {
  std::string operation;
  std::string place;
  std::string url;
  Tree facts;
};

// What one session knows of webhooks.
struct Subscriptions {
  std::vector<std::shared_ptr<const Registration>> standing;
  std::uint64_t calls = 0;
};

// Makes the recorded webhooks anew. A recording never gives the address.
class Webhooks {
 public:
  using Namer = std::function<std::string(const Request&)>;

  // `operation_of` names the operation of a recorded request. `secret` may be empty.
  Webhooks(const std::vector<Protocols::Trigger>& triggers, const Namer& operation_of,
           std::string secret);

  bool empty() const { return triggers_.empty(); }
  // Takes note of an exchange, and gives the calls that follow it, with their recorded delays.
  std::vector<Callback> After(const std::string& operation, const Call& call,
                              const Response& response, Subscriptions& subscriptions) const;

 private:
  struct Hook {
    const Protocols::Webhook* recorded;
    Registration registration;
    // Whether the URL was given for the very record that the write is about.
    bool is_for_record = false;
  };
  struct Trigger {
    const Exchange* exchange;
    Tree facts;
    std::vector<Hook> hooks;
  };

  Callback Remade(const Trigger& trigger, const Hook& hook, const Registration& live,
                  const Tree& facts, const Call& call, std::uint64_t number) const;

  std::multimap<std::string, Trigger> triggers_;
  std::set<std::pair<std::string, std::string>> places_;  // The operations and places of URLs.
  std::string secret_;
};

}  // namespace tracelore
