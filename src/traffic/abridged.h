#pragma once

#include <vector>

#include "traffic/recording.h"

namespace tracelore {

// A copy for the fits that only try something out. Where long bodies would make those slow, each
// keeps the start of its lists and texts, and the items that some request names.
std::vector<Session> Abridged(const std::vector<Session>& sessions);

}  // namespace tracelore
