#pragma once

#include <absl/container/flat_hash_map.h>

#include "traces/timing.h"

namespace tracelore {

// What each step takes in the requests that are fast enough, in bounded memory.
class UsualTimes {
 public:
  void Add(const Timing& fast);
  // How many of the milliseconds that the request waited there are beyond the usual. All are, at a
  // step that no fast request passes.
  float Excess(const Timing::Part& part) const;
  bool Knows(StepId step) const { return steps_.contains(step); }

 private:
  struct Mean {
    float of_logs = 0;
    float count = 0;
  };

  absl::flat_hash_map<StepId, Mean> steps_;
};

}  // namespace tracelore
