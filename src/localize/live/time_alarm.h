#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "learn/table.h"
#include "traces/timing.h"

namespace tracelore {

// Says cheaply when a look for slowdowns may find something new. It may well be wrong.
class TimeAlarm {
 public:
  // Whether some step has lately taken longer than it used to, or a version has half as many
  // traces again as at its last alarm.
  bool Observe(const Table& table, RowId first, RowId end);

 private:
  // Of the logarithm of a step's amount.
  struct Course {
    float count = 0;
    float mean = 0;
    float variance = 0;
    float excess = 0;  // Page's cumulative sum, in standard deviations.

    bool Add(const Timing::Part& part, float total);
  };
  struct Release {
    double traces = 0;
    double at_alarm = 0;
  };

  bool CountReleases(const Column& column, RowId first, RowId end);

  absl::flat_hash_map<StepId, Course> steps_;
  absl::flat_hash_map<std::pair<std::string, std::string>, Release> releases_;
  Timing timing_;
};

}  // namespace tracelore
