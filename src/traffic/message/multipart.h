#pragma once

#include <optional>
#include <string_view>

#include "base/http.h"
#include "base/tree.h"

namespace tracelore {

// The fields of a multipart/form-data body by name. A file is {filename, type, content}.
// Nothing for other bodies.
std::optional<Tree> ParseMultipart(const Headers& headers, std::string_view bytes);

}  // namespace tracelore
