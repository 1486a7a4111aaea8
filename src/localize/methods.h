#pragma once

#include <string>
#include <vector>

#include "localize/diagnosis.h"

namespace tracelore {

std::vector<std::string> MethodNames();

// By `options.method`.
StatusOr<Diagnosis> Diagnose(PreparedTraces traces, const LocalizeOptions& options);

}  // namespace tracelore
