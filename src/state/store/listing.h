#pragma once

#include <set>
#include "state/store/history.h"
#include "state/store/schema.h"
#include "virtualize/model.h"

namespace tracelore::state {

using HeaderNames = std::set<std::string>;
// Those of the responses in a stored program.
void CollectHeaderNames(const Tree& program, HeaderNames& names);

// Shows the store to people, without credentials and what was only answered in a header.
void VisitLiveRecords(const History& history, const Schema& schema, const HeaderNames& headers,
                      const RecordVisitor& visit);

}  // namespace tracelore::state
