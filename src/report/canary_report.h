#pragma once

#include <string>

#include "base/tree.h"
#include "localize/canary/canary.h"
#include "report/style.h"

namespace tracelore {

// As a watch is asked.
Tree QuestionJson(const CanaryQuestion& question);
StatusOr<CanaryQuestion> ReadQuestion(const Tree& json);

// Each other form is made from this, so a watch's answer can be shown in all of them.
Tree CanaryJson(const CanaryVerdict& verdict, const PreparedTraces& traces);
std::string DescribeCanary(const Tree& report, const Style& style);

}  // namespace tracelore
