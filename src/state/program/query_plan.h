#pragma once

#include <functional>
#include <optional>
#include <span>

#include "state/program/node.h"
#include "state/store/history.h"

namespace tracelore::state {

// A way through a long list that looks only at the records which may be on the page.
struct QueryPlan {
  // With so few records, looking at each costs less than planning.
  static constexpr std::size_t kLeastRecords = 64;

  std::span<const RecordId> candidates;  // In order of creation. Some may be of other kinds.
  bool is_ordered = false;               // The list has that order, or the reverse.
  bool is_reversed = false;
  bool lists_all = true;  // Every live record of the kind passes.
};

// For a query of one kind. `compute` evaluates what does not depend on the record.
QueryPlan PlanQuery(const Node& query, const History& history,
                    const std::function<Value(const Expr&)>& compute);

}  // namespace tracelore::state
