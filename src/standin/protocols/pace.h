#pragma once

#include <vector>

#include "base/delivery.h"
#include "traffic/recording.h"

namespace tracelore {

// How the parts of one answer go out.
struct Pace {
  double scale = 0;  // Of the recorded pauses.
  bool breaks = false;
  const std::vector<const Exchange*>* streams = nullptr;  // The recorded ones of its operation.

  Duration Scaled(Duration pause) const { return FromMilliseconds(scale * Milliseconds(pause)); }
  // With the pauses of the recorded stream of the nearest length, and without the second half if it
  // breaks.
  Speech Say(std::vector<std::string> parts) const;
};

}  // namespace tracelore
