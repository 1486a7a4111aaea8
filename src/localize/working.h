#pragma once

#include "localize/finding.h"

namespace tracelore {

// For each condition of the finding, the healthiest combination that differs only there.
// Failures of any origin count against it.
std::vector<WorkingCombination> NearestWorking(const Finding& finding,
                                               const PreparedTraces& traces);

}  // namespace tracelore
