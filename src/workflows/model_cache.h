#pragma once

#include <vector>

#include "virtualize/engine.h"
#include "virtualize/model_file.h"

namespace tracelore {

// LearnModel(), through the user's cache. An entry is named by a hash of all that learning sees and
// of the program itself, so it cannot go stale. A cache that cannot be used only costs time.
StatusOr<ModelFile> LearnOrRecall(std::vector<Session> sessions, const EngineOptions& options);

}  // namespace tracelore
