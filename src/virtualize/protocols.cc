#include "virtualize/protocols.h"

#include <algorithm>
#include <map>

#include "base/json.h"
#include "base/url.h"
#include "traffic/formats/har_writer.h"
#include "traffic/message/body.h"
#include "traffic/message/message.h"
#include "virtualize/operations/path_templates.h"
#include "virtualize/triggers.h"

namespace tracelore {
namespace {

// Of one route. Streams of more lengths than these would hardly have another pace.
constexpr int kMaxPacedStreams = 20;

Tree Stored(const Exchange& exchange) { return ParseJson(HarEntry(exchange, {})).value_or(Tree()); }

Tree Stored(const std::vector<Exchange>& exchanges) {
  Tree list = Tree::Array();
  for (const Exchange& exchange : exchanges) list.Push(Stored(exchange));
  return list;
}

Exchange Restored(const Tree& entry) {
  HarNotes notes;
  return ReadHarEntry(entry, notes);
}

bool IsConversation(const rpc::Codec& codec, const Exchange& exchange) {
  return exchange.is_socket() ||
         (rpc::IsPlainCall(exchange.request.headers) &&
          rpc::Translator(codec, exchange.request, {rpc::Dialect::Kind::kGrpc})
              .Streams(rpc::Side::kRequest));
}

bool IsStream(const Exchange& exchange) {
  return IsEventStream(exchange.response.headers) ||
         (rpc::IsPlainCall(exchange.request.headers) && exchange.response.body.starts_with('['));
}

}  // namespace

Tree Protocols::ToTree() const {
  if (codec.forms.empty() && codec.schema.Sets().empty() && conversations.empty() &&
      streams.empty() && triggers.empty())
    return {};
  Tree writes = Tree::Array();
  for (const auto& [exchange, webhooks] : triggers) {
    Tree calls = Tree::Array();
    for (const Webhook& webhook : webhooks)
      calls.Push(Tree::Object({{"registration", Stored(webhook.registration)},
                               {"place", webhook.place},
                               {"call", Stored(webhook.call)},
                               {"target", webhook.call.request.target}}));
    writes.Push(Tree::Object({{"write", Stored(exchange)}, {"webhooks", std::move(calls)}}));
  }
  return Tree::Object({{"protobuf", codec.ToTree()},
                       {"conversations", Stored(conversations)},
                       {"streams", Stored(streams)},
                       {"triggers", std::move(writes)}});
}

StatusOr<Protocols> Protocols::From(const Tree& tree) {
  Protocols protocols;
  ASSIGN_OR_RETURN(protocols.codec, rpc::Codec::From(tree["protobuf"]));
  for (const Tree& entry : tree["conversations"].items())
    protocols.conversations.push_back(Restored(entry));
  for (const Tree& entry : tree["streams"].items()) protocols.streams.push_back(Restored(entry));
  for (const Tree& write : tree["triggers"].items()) {
    Trigger& trigger = protocols.triggers.emplace_back(Trigger{Restored(write["write"])});
    for (const Tree& webhook : write["webhooks"].items()) {
      trigger.webhooks.push_back(
          {Restored(webhook["registration"]), webhook["place"].text(), Restored(webhook["call"])});
      trigger.webhooks.back().call.request.target = webhook["target"].text();
    }
  }
  return protocols;
}

Protocols SetProtocolsAside(rpc::Codec codec, Recording& recording) {
  Protocols protocols{.codec = std::move(codec), .triggers = FindTriggers(recording.sessions)};
  std::map<std::string, int> paced;
  for (Session& session : recording.sessions) {
    std::erase_if(session.exchanges, [&](const Exchange& exchange) {
      if (IsConversation(protocols.codec, exchange)) {
        protocols.conversations.push_back(exchange);
        return true;
      }
      if (IsStream(exchange) &&
          ++paced[LikelyTemplate(exchange.request.path())] <= kMaxPacedStreams)
        protocols.streams.emplace_back(exchange).response = {};
      return exchange.is_callback;
    });
  }
  std::erase_if(recording.sessions,
                [](const Session& session) { return session.exchanges.empty(); });
  return protocols;
}

Tree FactsOf(const Request& request, const Response& response) {
  Tree sent = RequestTree(request, {});
  sent.Erase("headers");
  return Tree::Object({{"path", Tree::Strings(PathSegments(request.path()))},
                       {"sent", std::move(sent)},
                       {"answered", ParseBody(response.headers, response.body).tree}});
}

}  // namespace tracelore
