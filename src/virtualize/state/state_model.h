#pragma once

#include <memory>
#include <string>
#include <vector>

#include "virtualize/model.h"
#include "virtualize/model_file.h"

namespace tracelore::state {

StatusOr<std::unique_ptr<Model>> Load(const ModelFile& file);

// Lets damage to the recorded exchanges be found without parsing them.
std::string BulkDigest(const std::vector<std::string>& bulk);

}  // namespace tracelore::state
