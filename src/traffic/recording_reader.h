#pragma once

#include "base/input.h"
#include "traffic/recording.h"

namespace tracelore {

// Whether the input is recorded traffic in a known format. Consumes nothing.
StatusOr<bool> IsRecording(Input& input);

// Appends the sessions of the input.
Status ReadRecording(Input& input, Recording& recording);

}  // namespace tracelore
