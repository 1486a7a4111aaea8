#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "base/tree.h"

namespace tracelore {

// What a document may still grow by as its aliases are expanded.
class YamlAllowance {
 public:
  explicit YamlAllowance(std::size_t text_bytes);
  // For one more value.
  Status Take(std::size_t bytes, int depth, std::string_view file, std::size_t line);

 private:
  std::size_t values_;
  std::int64_t bytes_;
};

// A number, a truth value or a text, as the scalar is meant without quotes.
Tree FromPlainScalar(const std::string& text);

// Every value in the result knows its line. `file` names the text in errors.
StatusOr<Tree> ParseYaml(std::string_view text, std::string_view file);

// Reads back as an equal tree. Short containers of scalars stay on one line. If it is for
// other programs, it quotes whatever one of them might misread.
std::string ToYaml(const Tree& tree, bool is_portable = false);

}  // namespace tracelore
