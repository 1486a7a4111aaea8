#pragma once

#include <vector>

#include "base/http.h"
#include "base/tree.h"

namespace tracelore {

// An object of strings. The second field named "a" is "a~2", so a lone one keeps its shape.
Tree FieldsToTree(const std::vector<Field>& fields);
std::vector<Field> TreeToFields(const Tree& tree);

}  // namespace tracelore
