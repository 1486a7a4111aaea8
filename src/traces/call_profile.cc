#include "traces/call_profile.h"

#include <algorithm>

#include "base/text.h"

namespace tracelore {
namespace {

// Each becomes a column, and a crawler may fail at any number of hosts.
constexpr std::size_t kMaxUntracedCallees = 100;
constexpr std::size_t kTellingErrors = 5;

// A name is better than a number, and a machine's own name says nothing.
bool IsTellingHost(std::string_view host) {
  return host.find_first_not_of("0123456789.") != std::string_view::npos && !Contains(host, ":") &&
         host != "localhost";
}

}  // namespace

CallProfile::Peer CallProfile::PeerOf(const Span& call) const {
  const auto text = [&](KeyRole role) -> std::string_view {
    return store_.text(store_.Find(call, role));
  };
  std::string_view host = text(KeyRole::kHost);
  std::string_view port = text(KeyRole::kPort);
  if (const std::string_view url = text(KeyRole::kUrl); host.empty() && Contains(url, "://")) {
    host = url.substr(url.find("://") + 3);
    host = host.substr(0, host.find_first_of("/?#"));
    host.remove_prefix(host.rfind('@') + 1);
    if (const std::size_t colon = host.rfind(':');
        colon != std::string_view::npos && !host.ends_with(']'))
      std::tie(host, port) = std::pair(host.substr(0, colon), host.substr(colon + 1));
  }
  if (host.empty()) host = text(KeyRole::kIp);
  return {store_.Find(call, KeyRole::kPeerService), host, port,
          store_.Find(call, KeyRole::kRpcService), store_.Find(call, KeyRole::kSystem)};
}

CallProfile::ErrorKind CallProfile::KindOf(const CallTree::Node& node) const {
  return {node.service, node.span->kind, node.span->name,
          store_.Find(*node.span, KeyRole::kStatusCode), node.repeat};
}

void CallProfile::Add(const CallTree& tree, bool is_fault) {
  for (CallTree::NodeId id = 0; id < tree.size(); ++id) {
    const CallTree::Node& node = tree[id];
    if (node.failed) {
      Fate& fate = fates_[KindOf(node)];
      ++fate.seen;
      fate.fatal += is_fault ? 1 : 0;
    }
    if (const CallTree::NodeId callee = tree.Callee(id); callee != CallTree::kNone) {
      answers_[PeerOf(*node.span)].insert(&store_.resource(*tree[callee].span));
    } else if ((node.failed || blames_any_callee_) && tree.IsUnanswered(id)) {
      ++failures_[PeerOf(*node.span)];
    }
  }
}

CallNotes CallProfile::Notes() const {
  const auto key_of = [&](const Peer& peer) {
    const auto& [service, host, port, rpc_service, system] = peer;
    return CallNotes::Key{store_.text(service), std::string(host), std::string(port),
                          store_.text(rpc_service), store_.text(system)};
  };
  const auto letter = [](auto choice) { return std::string(1, 'a' + static_cast<char>(choice)); };
  CallNotes notes;
  for (const auto& [error, fate] : fates_) {
    const auto& [service, kind, name, code, repeat] = error;
    notes.fates[{store_.text(service), letter(kind), store_.text(name), store_.text(code),
                 letter(repeat)}] = {fate.seen, fate.fatal};
  }
  for (const auto& [peer, count] : failures_) notes.failures[key_of(peer)] = count;
  for (const auto& [peer, resources] : answers_) {
    for (const Resource* resource : resources) {
      std::map<std::string, std::string> attributes;
      for (const auto& [key, value] : resource->attributes)
        attributes[store_.key(key)] = store_.text(value);
      notes.AddAnswer({key_of(peer), store_.text(resource->service)}, attributes);
    }
  }
  return notes;
}

void CallProfile::Recall(const CallNotes& notes, SpanStore& store) {
  const auto peer_of = [&](const CallNotes::Key& key) {
    return Peer{store.Intern(key.at(0)), store.text(store.Intern(key.at(1))),
                store.text(store.Intern(key.at(2))), store.Intern(key.at(3)),
                store.Intern(key.at(4))};
  };
  for (const auto& [key, counts] : notes.fates) {
    Fate& fate = fates_[{store.Intern(key.at(0)), static_cast<Span::Kind>(key.at(1)[0] - 'a'),
                         store.Intern(key.at(2)), store.Intern(key.at(3)),
                         static_cast<CallTree::Node::Repeat>(key.at(4)[0] - 'a')}];
    fate = {fate.seen + counts.first, fate.fatal + counts.second};
  }
  for (const auto& [key, count] : notes.failures) failures_[peer_of(key)] += count;
  for (const auto& [answerer, attributes] : notes.answers) {
    for (const auto& [key, value] : attributes) store.AddAttribute(key, value);
    answers_[peer_of(answerer.first)].insert(&store.resource(store.AddResource()));
  }
}

bool CallProfile::IsTolerated(const CallTree::Node& node) const {
  const auto fate = fates_.find(KindOf(node));
  return fate != fates_.end() && 2 * fate->second.fatal < fate->second.seen;
}

bool CallProfile::IsFatal(const CallTree::Node& node) const {
  const auto fate = fates_.find(KindOf(node));
  return fate != fates_.end() && fate->second.seen >= kTellingErrors &&
         10 * fate->second.fatal >= 9 * fate->second.seen;
}

bool CallProfile::FallsSilent(const std::string& service) {
  if (!is_summarised_) Summarise();
  return blamed_.contains(service);
}

std::string CallProfile::AddressOf(const Span& call) const {
  const auto [peer_service, host, port, rpc_service, system] = PeerOf(call);
  return std::string(host)
      .append(host.empty() || port.empty() ? "" : ":")
      .append(host.empty() ? "" : port);
}

void CallProfile::Summarise() {
  is_summarised_ = true;
  for (const auto& [peer, resources] : answers_) {
    const auto& [peer_service, host, port, rpc_service, system] = peer;
    for (const Resource* resource : resources) {
      const std::string& service = *traced_.insert(store_.text(resource->service)).first;
      for (const TextId alias : {peer_service, rpc_service})
        services_by_alias_[alias].insert(service);
      std::vector<Attribute>& shared =
          resources_.try_emplace({host, port}, resource->attributes).first->second;
      std::erase_if(shared, [&](Attribute own) {
        return std::ranges::count(resource->attributes, own) == 0;
      });
      std::ranges::sort(shared);
    }
  }
  // One caller may give the address of a dead service, and another only its interface.
  std::map<TextId, std::set<std::string>> hosts;
  for (const auto& [peer, count] : failures_) {
    if (IsTellingHost(std::get<1>(peer))) hosts[std::get<3>(peer)].insert(Identify(peer).service);
  }
  services_by_alias_.merge(hosts);

  std::vector<std::pair<std::size_t, std::string>> untraced;
  for (const auto& [peer, count] : failures_) untraced.emplace_back(count, Identify(peer).service);
  std::ranges::sort(untraced, std::greater());
  for (const auto& [count, service] : untraced) {
    if (!service.empty() && blamed_.size() < kMaxUntracedCallees) blamed_.insert(service);
  }
}

CallProfile::Callee CallProfile::Identify(const Peer& peer) const {
  const auto& [peer_service, host, port, rpc_service, system] = peer;
  if (const auto known = resources_.find({host, port});
      known != resources_.end() && !host.empty()) {
    const TextId service = store_.Find({.attributes = known->second}, KeyRole::kServiceName);
    if (service != 0) return {store_.text(service), known->second};
  }
  for (const TextId alias : {peer_service, rpc_service}) {
    const auto services = services_by_alias_.find(alias);
    if (alias != 0 && services != services_by_alias_.end() && services->second.size() == 1)
      return {*services->second.begin()};
  }
  if (peer_service != 0) return {store_.text(peer_service)};
  // In a cluster, a service's name is the first label of its host.
  if (const std::string_view label = host.substr(0, host.find('.')); traced_.contains(label))
    return {std::string(label)};
  if (IsTellingHost(host)) return {std::string(host)};
  if (rpc_service != 0 || system != 0)
    return {store_.text(rpc_service != 0 ? rpc_service : system)};
  return {std::string(host) + (host.empty() || port.empty() ? "" : ":" + std::string(port))};
}

const CallProfile::Callee& CallProfile::Known(const Span& call) {
  if (!is_summarised_) Summarise();
  const auto [known, is_new] = callees_.try_emplace(PeerOf(call));
  if (is_new) known->second = Identify(known->first);
  return known->second;
}

const CallProfile::Callee* CallProfile::CalleeOf(const Span& call) {
  const Callee& callee = Known(call);
  return traced_.contains(callee.service) || blamed_.contains(callee.service) ? &callee : nullptr;
}

}  // namespace tracelore
