#include "traces/failure.h"

#include <fmt/core.h>

#include <utility>
#include "base/text.h"
#include "traces/call_tree.h"

namespace tracelore {
namespace {

bool IsJudged(const CallTree& tree, const CallTree::Node& node,
              const FailureDefinition& definition) {
  if (definition.judges_root()) return node.is_root;
  const SpanStore& store = tree.store();
  if (!definition.service.empty() &&
      !EqualsIgnoringCase(store.text(node.service), definition.service))
    return false;
  if (!definition.operation.empty())
    return EqualsIgnoringCase(store.text(node.span->name), definition.operation);
  return definition.any_span || node.is_request;
}

bool HasStatus(const SpanStore& store, const CallTree::Node& node,
               const std::vector<std::string>& statuses) {
  return std::ranges::any_of(statuses, [&](const std::string& wanted) {
    return std::ranges::any_of(node.records, [&](const Span* record) {
      return IsStatus(store.text(store.Find(*record, KeyRole::kStatusCode)), wanted);
    });
  });
}

// For gRPC, the codes that OpenTelemetry's conventions count against a server.
bool IsServerError(std::string_view code) {
  if (code.empty()) return false;
  if (code.size() == 3) return IsStatus(code, "5xx");
  return IsOneOf(code, {"2", "4", "12", "13", "14", "15", "UNKNOWN", "DEADLINE_EXCEEDED",
                        "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS"});
}

}  // namespace

bool Errs(const CallTree& tree, std::uint32_t node) {
  const SpanStore& store = tree.store();
  return tree[node].failed || std::ranges::any_of(tree[node].records, [&](const Span* record) {
           return IsServerError(store.text(store.Find(*record, KeyRole::kStatusCode)));
         });
}

std::string FailureDefinition::Describe() const {
  std::string spans = judges_root() ? "its root span" : "any span";
  if (!operation.empty()) spans += " named " + operation;
  if (!service.empty())
    spans = operation.empty() && !any_span ? "a request to " + service : spans + " of " + service;
  std::vector<std::string> tests;
  if (!statuses.empty()) tests.push_back("has the status code " + Join(statuses, " or "));
  if (slower_than)
    tests.push_back(fmt::format("takes over {} ms",
                                std::chrono::duration<double, std::milli>(*slower_than).count()));
  return spans + " " + (tests.empty() ? "has the status error" : Join(tests, " or "));
}

bool IsStatus(std::string_view code, std::string_view wanted) {
  wanted = Trim(wanted);
  if (wanted.size() == 3 && EqualsIgnoringCase(wanted.substr(1), "xx"))
    return code.size() == 3 && IsDigits(code) && code[0] == wanted[0];
  return EqualsIgnoringCase(code, wanted);
}

Judgement Judge(const CallTree& tree, const FailureDefinition& definition) {
  Judgement judgement;
  for (CallTree::NodeId id = 0; id < tree.size() && !judgement.failing; ++id) {
    const CallTree::Node& node = tree[id];
    if (!IsJudged(tree, node, definition)) continue;
    if (!std::exchange(judgement.is_known, true)) judgement.first = id;
    judgement.has_status_code |=
        !definition.statuses.empty() && tree.store().Find(*node.span, KeyRole::kStatusCode) != 0;
    const bool errs = definition.uses_status() ? Errs(tree, id)
                                               : HasStatus(tree.store(), node, definition.statuses);
    judgement.is_slow = !errs && definition.slower_than &&
                        node.span->end - node.span->start > *definition.slower_than;
    if (errs || judgement.is_slow) judgement.failing = id;
  }
  return judgement;
}

std::optional<std::chrono::nanoseconds> JudgedDuration(const CallTree& tree,
                                                       const FailureDefinition& definition) {
  std::optional<std::chrono::nanoseconds> longest;
  for (const CallTree::Node& node : tree.nodes()) {
    if (IsJudged(tree, node, definition))
      longest = std::max(longest, std::optional(node.span->end - node.span->start));
  }
  return longest;
}

}  // namespace tracelore
