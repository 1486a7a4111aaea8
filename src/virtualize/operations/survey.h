#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "traffic/recording.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore {

// What a recording holds. It names no secret.
struct TrafficSurvey {
  struct OperationUse {
    std::string name;
    std::map<int, std::size_t> statuses;
  };

  std::size_t sessions = 0;
  std::size_t exchanges = 0;
  Skipped skipped;
  Skipped ignored;
  std::set<std::string> origins;
  std::vector<OperationUse> operations;
};

TrafficSurvey Survey(Recording recording);
// Of `recording`, it reads only what was skipped.
TrafficSurvey Survey(const RoutedTraffic& traffic, const Recording& recording);

}  // namespace tracelore
