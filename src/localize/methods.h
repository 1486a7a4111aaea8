#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "learn/learner.h"
#include "localize/options.h"

namespace tracelore {

std::vector<std::string> MethodNames();

// The learner of `options.method`.
StatusOr<std::unique_ptr<Learner>> MakeLearner(const LocalizeOptions& options);

}  // namespace tracelore
