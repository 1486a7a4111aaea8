#include "traces/failure.h"

#include <fmt/core.h>

#include <array>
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

// The number of a gRPC status that is given by its name, in any spelling; else the text itself.
std::string_view AsNumber(std::string_view code) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kCodes = {
      {{"ok", "0"},
       {"cancelled", "1"},
       {"canceled", "1"},
       {"unknown", "2"},
       {"invalidargument", "3"},
       {"deadlineexceeded", "4"},
       {"notfound", "5"},
       {"alreadyexists", "6"},
       {"permissiondenied", "7"},
       {"resourceexhausted", "8"},
       {"failedprecondition", "9"},
       {"aborted", "10"},
       {"outofrange", "11"},
       {"unimplemented", "12"},
       {"internal", "13"},
       {"unavailable", "14"},
       {"dataloss", "15"},
       {"unauthenticated", "16"}}};
  if (code.empty() || code[0] <= '9') return code;
  const auto* named = std::ranges::find(kCodes, ReplaceAll(Lower(code), "_", ""),
                                        &std::pair<std::string_view, std::string_view>::first);
  return named != kCodes.end() ? named->second : code;
}

// For gRPC, the codes that OpenTelemetry's conventions count against a server.
bool IsServerError(std::string_view code) {
  return code.size() == 3 ? code[0] == '5'
                          : IsOneOf(AsNumber(code), {"2", "4", "12", "13", "14", "15"});
}

bool HasStatus(const SpanStore& store, const CallTree::Node& node,
               const std::vector<std::string>& statuses) {
  return std::ranges::any_of(statuses, [&](const std::string& wanted) {
    return std::ranges::any_of(node.records, [&](const Span* record) {
      return IsStatus(AsNumber(store.text(store.Find(*record, KeyRole::kStatusCode))),
                      AsNumber(Trim(wanted)));
    });
  });
}

}  // namespace

bool Errs(const CallTree& tree, std::uint32_t node) {
  const SpanStore& store = tree.store();
  return tree[node].failed || std::ranges::any_of(tree[node].records, [&](const Span* record) {
           return IsServerError(store.text(store.Find(*record, KeyRole::kStatusCode)));
         });
}

bool GaveUp(const CallTree& tree, std::uint32_t node) {
  const SpanStore& store = tree.store();
  // 4 is gRPC's code for an exceeded deadline.
  return tree[node].span->kind == Span::Kind::kClient && tree[node].failed &&
         IsOneOf(AsNumber(store.text(store.Find(*tree[node].span, KeyRole::kStatusCode))),
                 {"", "0", "4"});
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
