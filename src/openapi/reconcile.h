#pragma once

#include <string>
#include <vector>

#include "traffic/recording.h"

namespace tracelore {

// Adds to a contract what the recordings show: the base path that they use, how each operation
// really ends, the records that are there from the start, and where they disagree with it.
Tree Reconciled(Tree contract, const std::vector<Session>& sessions);

}  // namespace tracelore
