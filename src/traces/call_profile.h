#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "traces/call_history.h"
#include "traces/call_tree.h"

namespace tracelore {

// What the traces together say about calls: who answers at an address, and which errors matter.
class CallProfile {
 public:
  // A service that exported no span for a call.
  struct Callee {
    std::string service;
    std::vector<Attribute> resource;  // What all its processes at that address share.
  };

  // With `blames_any_callee`, a call that nobody answered counts as if it had failed.
  explicit CallProfile(const SpanStore& store, bool blames_any_callee = false)
      : store_(store), blames_any_callee_(blames_any_callee) {}

  // Add every trace before asking anything.
  void Add(const CallTree& tree, bool is_fault);

  // What the added traces say.
  CallNotes Notes() const;
  // Adds what other traces said. `store` is this profile's.
  void Recall(const CallNotes& notes, SpanStore& store);

  // Whether most requests survive an error like this node's.
  bool IsTolerated(const CallTree::Node& node) const;
  // Whether hardly any does.
  bool IsFatal(const CallTree::Node& node) const;
  // Whether a call to the service ever failed without an answer.
  bool FallsSilent(const std::string& service);
  bool IsTraced(const std::string& service) const { return traced_.contains(service); }
  // "HOST:PORT", as far as the call says.
  std::string AddressOf(const Span& call) const;
  // Null if nothing names the callee, or it is untraced and never fails.
  const Callee* CalleeOf(const Span& call);
  // Of any callee; empty if nothing names it. It lasts as long as the profile.
  const std::string& NameOfCallee(const Span& call) { return Known(call).service; }

 private:
  // How a call names its callee: peer.service, host, port, rpc.service, and kind of system.
  using Peer = std::tuple<TextId, std::string_view, std::string_view, TextId, TextId>;
  using Address = std::pair<std::string_view, std::string_view>;
  using ErrorKind = std::tuple<TextId, Span::Kind, TextId, TextId, CallTree::Node::Repeat>;
  struct Fate {
    std::size_t seen = 0;
    std::size_t fatal = 0;
  };

  Peer PeerOf(const Span& call) const;
  ErrorKind KindOf(const CallTree::Node& node) const;
  void Summarise();
  const Callee& Known(const Span& call);
  Callee Identify(const Peer& peer) const;

  const SpanStore& store_;
  bool blames_any_callee_;
  absl::flat_hash_map<ErrorKind, Fate> fates_;
  absl::flat_hash_map<Peer, std::set<const Resource*>> answers_;
  std::map<Peer, std::size_t> failures_;  // Of calls that nobody answered.

  bool is_summarised_ = false;
  std::map<Address, std::vector<Attribute>> resources_;
  std::map<TextId, std::set<std::string>> services_by_alias_;
  std::set<std::string, std::less<>> traced_;
  std::set<std::string> blamed_;
  std::map<Peer, Callee> callees_;
};

}  // namespace tracelore
