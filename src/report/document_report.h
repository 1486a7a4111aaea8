#pragma once

#include <string>
#include <vector>

#include "base/tree.h"

namespace tracelore {

// How far the recordings cover the OpenAPI documents, and where they disagree. Absent without any.
Tree DocumentsJson(const std::vector<Tree>& contracts);
std::string DocumentsText(const Tree& json);

}  // namespace tracelore
