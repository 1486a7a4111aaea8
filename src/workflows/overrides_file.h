#pragma once

#include <string>

#include "virtualize/model_file.h"

namespace tracelore {

// The overrides file beside a model; empty if there is none.
std::string FindOverrides(const std::string& model_path);

StatusOr<ModelFile> WithOverridesFile(const ModelFile& model, const std::string& path);

}  // namespace tracelore
