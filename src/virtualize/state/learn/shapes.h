#pragma once

#include "virtualize/state/learn/corpus.h"

namespace tracelore::state {

// Also where a protocol reports a failure with status 200.
bool IsFailure(int status, Value response);

// Fills in the shape of each step, and the required fields of each operation.
void FindShapes(Corpus& corpus);

}  // namespace tracelore::state
