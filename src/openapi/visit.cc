#include "openapi/visit.h"

#include <algorithm>

#include "base/json.h"

namespace tracelore::openapi {
namespace {

Tree Unwrapped(Tree sent, const Endpoint& endpoint) {
  const bool is_wrapped = sent.keys().size() == 1 && sent.items()[0].is_object() &&
                          (sent.keys()[0] == endpoint.envelope ||
                           (endpoint.record.type() == "object" &&
                            endpoint.record.Field(sent.keys()[0]).identity() == nullptr));
  return is_wrapped ? Tree(sent.items()[0]) : sent;
}

}  // namespace

Visit::Visit(const Contract& contract, Ledger& ledger, Routed route, const Request& request,
             const Tree& tolerated)
    : contract(contract),
      ledger(ledger),
      route(std::move(route)),
      endpoint(*this->route.endpoint),
      request(request),
      sent(Unwrapped(SentTree(request), endpoint)),
      violations(contract.CheckRequest(this->route, request)) {
  std::erase_if(violations, [&](const Violation& it) {
    return std::ranges::count(tolerated.items(), NameOf(it), &Tree::text) > 0;
  });
  Walk(false);
  using Role = Endpoint::Role;
  if (verdict == Verdict::kFine &&
      (endpoint.role == Role::kCreate || endpoint.role == Role::kUpdateByBody)) {
    last = ledger.FindShown(endpoint.kind, sent, scope);
    if (last != nullptr && last->is_gone) last = nullptr;
    if (last != nullptr && endpoint.role == Role::kCreate) verdict = Verdict::kTaken;
    if (last == nullptr && endpoint.role == Role::kUpdateByBody) verdict = Verdict::kMissing;
    names_own |= last != nullptr && last->is_own;
  }
  // A key of the wrong form names nothing, and many services say just that.
  const auto is_in_path = [](const Violation& it) { return it.place.starts_with("path."); };
  const bool lists_refusal =
      !endpoint.ResponseFor(400).absent() || !endpoint.ResponseFor(422).absent();
  if (!violations.empty() && (verdict != Verdict::kMissing ||
                              (lists_refusal && std::ranges::any_of(violations, is_in_path))))
    verdict = Verdict::kInvalid;
}

bool Visit::Walk(bool assumes) {
  bool has_assumed = false;
  scope.clear();
  for (std::size_t i = 0; i < route.keys.size(); ++i) {
    const PathKey& key = endpoint.keys[i];
    const bool can_be_made = contract.kinds().at(key.kind).can_be_made;
    last = ledger.Find(key.kind, key.field, route.keys[i], scope);
    names_own |= last != nullptr && (last->is_own || last->is_own_removal);
    const bool is_lacking = last == nullptr ? can_be_made : last->is_gone;
    if (is_lacking && assumes) {
      last = &ledger.Add(key.kind, scope);
      ledger.SetKey(*last, key.field, route.keys[i]);
      has_assumed = true;
    } else if (is_lacking) {
      if (last == nullptr) missing_kind = key.kind;
      last = nullptr;
      const bool puts_it =
          endpoint.method == "PUT" && endpoint.role == Endpoint::Role::kMember &&
          i + 1 == route.keys.size() &&
          (!endpoint.ResponseFor(201).absent() || !contract.kinds().at(key.kind).is_posted);
      if (!puts_it) verdict = Verdict::kMissing;
      return false;
    }
    // A scope must not change when a record that was always there is first written.
    scope[key.kind] = can_be_made ? ScopeName(*last) : "=" + route.keys[i];
  }
  return has_assumed;
}

bool Visit::AssumeRecords() { return Walk(true); }

// Gives whether it was new.
bool Visit::Enter(const Tree& shown) {
  Record* record = ledger.FindShown(endpoint.kind, shown, scope);
  const bool is_new = record == nullptr || (record->is_gone && !record->is_own_removal) ||
                      endpoint.role == Endpoint::Role::kCreate;
  if (!shown[contract.kinds().at(endpoint.kind).main_key].is_scalar()) return false;
  if (is_new) record = &ledger.Add(endpoint.kind, scope);
  ledger.Write(*record, shown);
  return is_new;
}

bool Visit::Observe(const Response& response) {
  using Role = Endpoint::Role;
  if (response.status / 100 != 2) return false;
  bool was_there = Walk(true) && verdict == Verdict::kMissing;
  const Tree answer = ParseJson(response.body).value_or(Tree());
  const Tree& shown = PayloadOf(answer);
  if (endpoint.role == Role::kList) {
    for (const Tree& item : shown.items()) was_there |= Enter(item);
  } else if (endpoint.role == Role::kCreate || endpoint.role == Role::kUpdateByBody) {
    const std::string& field = contract.kinds().at(endpoint.kind).main_key;
    Tree made = shown.is_object() && !shown[field].absent() ? shown
                : sent.is_object()                          ? sent
                                                            : Tree::Object();
    const std::string_view location = FindHeader(response.headers, "location").value_or("");
    if (made[field].absent() && !location.empty())
      made.Add(field, std::string(location.substr(location.rfind('/') + 1)));
    Enter(made);
  } else if (endpoint.role == Role::kMember &&
             (last != nullptr || endpoint.method == "DELETE" || shown.is_object())) {
    if (last == nullptr) {
      scope.erase(endpoint.kind);
      last = &ledger.Add(endpoint.kind, scope);
      ledger.SetKey(*last, endpoint.keys.back().field, route.keys.back());
    }
    endpoint.method == "DELETE" ? ledger.Remove(*last, false)
                                : ledger.Write(*last, shown.is_object() ? shown : sent);
  }
  return was_there;
}

}  // namespace tracelore::openapi
