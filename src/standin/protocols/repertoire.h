#pragma once

#include <map>
#include <string>
#include <vector>

#include "standin/protocols/conversation.h"
#include "standin/protocols/webhooks.h"

namespace tracelore {

// The operation, or else the method and the path with a variable for each likely key.
std::string Heading(const Request& request, std::string_view operation);

// A model's conversations, streams and webhooks, ready to be looked up. It points into `protocols`.
struct Repertoire {
  Repertoire(const Protocols& protocols, const Model& model, const std::string& webhook_secret);

  rpc::Schema reflected;
  std::vector<Script> scripts;
  std::map<std::string, std::vector<const Exchange*>> streams;  // By Heading().
  Webhooks webhooks;
};

}  // namespace tracelore
