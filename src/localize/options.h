#pragma once

#include <functional>
#include <string>
#include <vector>

#include "learn/c45/options.h"
#include "learn/hidden_values.h"
#include "traces/failure.h"

namespace tracelore {

// Attribute names match whatever their case. In `ignore` and `keep`, * stands for any text.
struct LocalizeOptions {
  std::string method = "search";
  // Bounds the chance that the search gives any rule where faults have no cause.
  double alpha = 0.01;
  std::string label;                // The outcome column; empty to work it out.
  std::vector<std::string> faults;  // Its failing values; empty to work them out.
  FailureDefinition failure;
  bool failures_only = false;
  bool shows_differences = false;  // Also where a rule was found.
  std::string log_format;          // As in TraceData.
  std::vector<std::string> ignore;
  std::vector<std::string> keep;        // Never set aside automatically.
  std::vector<std::string> partitions;  // "ATTRIBUTE=sign" or "ATTRIBUTE=10,40".

  // A time, or a duration before the newest trace.
  std::string since;
  std::string until;
  std::vector<std::string> where;  // Such as "region=eu,us" or "items>40". All must hold.

  std::string weight;  // The column that says how many requests a sampled trace stands for.
  // The columns of a table of counts; empty to work them out.
  std::string total;
  std::string failures;

  // Learns the outcome's own values as classes, instead of fault and success.
  bool keep_classes = false;
  C45Options tree;
  std::size_t outlined = 0;           // As in FactOptions.
  RealValues* real_values = nullptr;  // If it is set, it learns what hidden values stand for.

  // Hears of each stage of the work; an empty one means that it is done.
  std::function<void(std::string_view stage)> progress;
  // Where slow requests count as failures, they are not among the successes to be found again.
  bool finds_slowdowns() const { return !failures_only && !failure.uses_time(); }
  void Announce(std::string_view stage) const {
    if (progress) progress(stage);
  }
};

}  // namespace tracelore
