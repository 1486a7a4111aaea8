#include "base/status.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tracelore {

Status BadInput(std::string_view where, std::string_view cause, std::string_view remedy) {
  if (cause.ends_with('.')) cause.remove_suffix(1);
  return absl::InvalidArgumentError(Printable(fmt::format("{}: {}; {}", where, cause, remedy)));
}

std::string AtLine(std::string_view file, std::size_t line) {
  return line == 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

}  // namespace tracelore
