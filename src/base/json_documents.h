#pragma once

// For readers of bulk JSON only: it brings in simdjson.
#include <simdjson.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.h"
#include "base/skipped.h"

namespace tracelore {

// A place in a parsed document, which may not exist. Valid only during the visit of its document.
class JsonView {
 public:
  JsonView() = default;
  explicit JsonView(simdjson::dom::element element) : element_(element) {}

  bool exists() const { return element_ && !element_->is_null(); }
  bool is_array() const { return element_ && element_->is_array(); }
  bool is_object() const { return element_ && element_->is_object(); }

  // Names match whatever their case, underscores, hyphens and spaces: "traceId" finds "trace_id".
  JsonView operator[](std::string_view name) const;
  // An array's items or an object's values.
  std::vector<JsonView> items() const;

  // A string's content; any other value as JSON; empty if it does not exist.
  std::string text() const;
  // From a number, or a string that holds one.
  std::optional<std::int64_t> integer() const;

 private:
  std::optional<simdjson::dom::element> element_;
};

// Visits each JSON document of the input with the line on which it starts: a single one, one on
// each line, or several in a row. Lines of other text around them are counted in `skipped`.
Status ForEachJsonDocument(Input& input, Skipped& skipped,
                           const std::function<Status(JsonView, std::size_t line)>& visit);

}  // namespace tracelore
