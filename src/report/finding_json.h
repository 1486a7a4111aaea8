#pragma once

#include <string>

#include "base/tree.h"
#include "localize/diagnosis.h"
#include "localize/differences.h"

namespace tracelore {

Tree FindingJson(const Finding& finding);
Tree FindingsJson(const std::vector<Finding>& findings);

Tree DifferencesJson(const std::vector<Spread>& differences);

}  // namespace tracelore
