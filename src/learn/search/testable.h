#pragma once

#include "learn/search/model.h"

namespace tracelore::search {

// After Tarone (1990). With a handful of faults, most rules could not be significant wherever the
// faults fell: they cover too many rows, or too few. They cannot raise a false alarm, so the others
// may share all of alpha. Returns the level at which to test them, from alpha to ten times alpha.
// It depends on the number of faults, and not on which rows they are.
double TestingLevel(const Index& index, double alpha);

// Whether all its faults also share an uncommon value that it does not name. A rule that is
// significant only at the raised level may then be too broad, or name the wrong value.
bool FaultsShareMore(const Index& index, const Cause& cause);

}  // namespace tracelore::search
