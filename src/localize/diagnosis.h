#pragma once

#include <memory>
#include <vector>

#include "learn/learner.h"
#include "learn/statistics.h"
#include "localize/finding.h"
#include "localize/prepare/prepared_traces.h"

namespace tracelore {

struct Diagnosis {
  PreparedTraces traces;
  std::vector<Finding> findings;
  std::vector<Finding> suspects;  // Rules that chance could have produced.
  Confusion confusion;            // Of the findings together, on the traces given.
  // What was learned from versions and inputs. Null without both faults and successes.
  std::unique_ptr<Classifier> classifier;
};

Diagnosis Diagnose(PreparedTraces traces, const Learner& learner);

}  // namespace tracelore
