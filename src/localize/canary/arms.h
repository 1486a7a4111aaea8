#pragma once

#include "localize/canary/canary.h"

namespace tracelore {

// The two sets of rows that a canary compares.
struct Arms {
  RowSet candidate;
  RowSet baseline;
  std::string attribute;  // That tells them apart; empty for a time.
};

// Puts their descriptions into the verdict.
StatusOr<Arms> FindArms(const CanaryQuestion& question, PreparedTraces& traces,
                        CanaryVerdict& verdict);

}  // namespace tracelore
