#pragma once

#include <string>

#include "base/tree.h"
#include "localize/diagnosis.h"

namespace tracelore {

Tree FindingsJson(const std::vector<Finding>& findings);

// The findings that have conditions, as a rules file. docs/formats.md describes it.
std::string RulesFile(const Diagnosis& diagnosis);

}  // namespace tracelore
