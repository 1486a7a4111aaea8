#pragma once

#include <optional>
#include <string_view>

#include "base/http.h"
#include "base/tree.h"

namespace tracelore {

struct BodyPart {
  std::string name;
  std::string filename;
  Headers headers;
  std::string content;
};

// Nothing unless the body is multipart, and whole.
std::optional<std::vector<BodyPart>> SplitMultipart(const Headers& headers, std::string_view bytes);

// The fields of a multipart/form-data body by name. A file is {filename, type, content}.
// Nothing for other bodies.
std::optional<Tree> ParseMultipart(const Headers& headers, std::string_view bytes);

}  // namespace tracelore
