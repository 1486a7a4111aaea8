#pragma once

#include <random>
#include <string>
#include <vector>

#include "base/clock.h"
#include "standin/stubs/request_parts.h"
#include "standin/templates/syntax.h"

namespace tracelore {

// A text in which WireMock's helpers fill in parts of the request.
class TextTemplate {
 public:
  // An unknown helper is refused by name. An error's message is only the cause.
  static StatusOr<TextTemplate> Parse(std::string_view text);

  // An error if it takes too many steps, or grows too long.
  StatusOr<std::string> Render(const Tree& model, Time now, std::mt19937_64& random) const;

 private:
  std::vector<handlebars::Node> nodes_;
};

// What templates see as `request`. `path_template` names its segments, and may be empty.
Tree RequestModel(const Addressed& asked, std::string_view path_template);

}  // namespace tracelore
