#pragma once

#include <vector>

#include "learn/search/rule_search.h"
#include "localize/prepare/prepared_traces.h"

namespace tracelore {

// Whether the order of the rows says when they ran. It does not if they are sorted by outcome.
bool IsInOrderOfTime(const PreparedTraces& traces);

// The rules of each of the traces' origins. Attributes that turn out to be symptoms are set aside.
std::vector<std::vector<FoundRule>> SearchOrigins(PreparedTraces& traces,
                                                  const LocalizeOptions& options);

}  // namespace tracelore
