#pragma once

#include <vector>

#include "traffic/recording.h"

namespace tracelore {

// A copy for the fits that only try something out. Where the bodies come to many megabytes, the
// long ones keep the start of each list and text, which shows how they are made.
std::vector<Session> Abridged(const std::vector<Session>& sessions);

}  // namespace tracelore
