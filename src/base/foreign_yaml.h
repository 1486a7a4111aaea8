#pragma once

#include <string_view>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// YAML as PyYAML, Ruby and Go write it, read by the library that they all follow. Our own files
// stay with ParseYaml(), since some that were released are not valid to this one.
StatusOr<Tree> ParseForeignYaml(std::string_view text, std::string_view file);

}  // namespace tracelore
