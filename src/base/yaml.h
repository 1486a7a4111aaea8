#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// Every value in the result knows its line. `file` names the text in errors.
StatusOr<Tree> ParseYaml(std::string_view text, std::string_view file);

// Reads back as an equal tree. Short containers of scalars stay on one line.
std::string ToYaml(const Tree& tree);

}  // namespace tracelore
