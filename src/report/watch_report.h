#pragma once

#include <string>

#include "base/tree.h"
#include "localize/live/knowledge.h"
#include "report/style.h"

// The events and the state of a watch.
namespace tracelore {

// An event is this JSON object, from which each other form is made.
Tree EventJson(const RuleChange& change, std::uint64_t number, bool has_clock);
bool IsEnd(const Tree& event);
std::string EventText(const Tree& event, const Style& style);
Tree SlackMessage(const Tree& event);
// For Alertmanager's API v2. It ends at `ends` unless it is sent again.
Tree Alert(const Tree& event, Time ends);

// Live rules come in the order of a diagnosis, and ended ones with the newest first.
std::vector<const TrackedRule*> InReportOrder(const std::vector<TrackedRule>& rules);
// `traces`, `faults`, `rules` and the other keys of a diagnosis that a stream has.
Tree RulesJson(const Totals& totals, const std::vector<TrackedRule>& rules, const Asides& asides);
// Adds `slowdowns` and `ended_slowdowns` to that.
void AddSlowdowns(const std::vector<TrackedRule>& slowdowns, Tree& report);
Tree PoolJson(const std::vector<PoolTree>& pool);
// A line for each tree that is not retired.
std::vector<std::string> PoolText(const std::vector<PoolTree>& pool);

}  // namespace tracelore
