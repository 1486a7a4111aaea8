#pragma once

#include "learn/search/index.h"

// Where a rule ends: in time, and along a number.
namespace tracelore::search {

// The pattern with the period, possibly none, that scores best on `universe`.
Pattern WithBestPeriod(const Index& index, Pattern pattern, const Rows& universe,
                       const Frame& frame);

// Moves the bounds of a range from the edges of bins to the best values, and there to the middle of
// the gap. `others` holds the rows that pass the rule's other tests.
void TuneBounds(Test& test, const Rows& others, const Frame& frame);

}  // namespace tracelore::search
