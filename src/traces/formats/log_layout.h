#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "traces/formats/log_tokens.h"

namespace tracelore {

// Which field of a log line is which.
class LogLayout {
 public:
  // Takes a field's number, its name, which is the same for each number, and its value.
  using Visit =
      std::function<void(std::size_t field, std::string_view name, std::string_view value)>;
  // The number of a field that names itself.
  static constexpr std::size_t kKeyed = ~std::size_t{0};

  // From some lines of a log. Nothing if it is none.
  static std::optional<LogLayout> Infer(std::string_view lines);
  // From nginx's log_format: the text with its $variables, or the whole directive.
  static StatusOr<LogLayout> FromFormat(std::string_view format);

  // False, and nothing is visited, if the line is of another kind.
  bool Read(std::string_view line, const Visit& visit);

 private:
  bool ReadByFormat(std::string_view line, const Visit& visit);

  // Empty for a field that says nothing. With slashes, for several that are joined by those.
  std::vector<std::string> names_;
  std::optional<std::size_t> status_;  // The field by which a line is recognised.
  std::vector<std::string> literals_;  // Of a format: before each field, and after the last.
  std::vector<LogToken> tokens_;
  std::vector<std::string_view> values_;
};

}  // namespace tracelore
