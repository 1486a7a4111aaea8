#pragma once

// For readers of bulk JSON only: it brings in simdjson.
#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracelore {

// A place in a parsed document, which may not exist. Valid only during the visit of its document.
class JsonView {
 public:
  JsonView() = default;
  explicit JsonView(simdjson::dom::element element) : element_(element) {}

  bool exists() const { return !element_.is_null(); }
  bool is_array() const { return element_.is_array(); }
  bool is_object() const { return element_.is_object(); }

  // Names match whatever their case, underscores, hyphens and spaces: "traceId" finds "trace_id".
  static bool SameName(std::string_view written, std::string_view name);
  JsonView operator[](std::string_view name) const;
  // An array's items or an object's values.
  std::vector<JsonView> items() const;

  // These allocate nothing, and do nothing on another kind of value.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachItem(Visit visit) const {
    if (!is_array()) return;
    const simdjson::dom::array array = element_.get_array().value_unsafe();
    for (const simdjson::dom::element item : array) visit(JsonView(item));
  }
  template <typename Visit>
  [[gnu::always_inline]] void ForEachMember(Visit visit) const {
    if (!is_object()) return;
    const simdjson::dom::object object = element_.get_object().value_unsafe();
    for (const auto& [name, value] : object) visit(name, JsonView(value));
  }

  // A string's content; any other value as JSON; empty if it does not exist.
  std::string text() const;
  // The same without a copy: the result is in the document, or else in `scratch`.
  std::string_view text(std::string& scratch) const {
    if (element_.is_string()) return element_.get_string().value_unsafe();
    return Spell(scratch);
  }
  // From a number, or a string that holds one.
  std::optional<std::int64_t> integer() const;

 private:
  std::string_view Spell(std::string& scratch) const;

  // What does not exist is a null, so that a view fits in two registers.
  static const simdjson::dom::element kNull;

  simdjson::dom::element element_ = kNull;
};

}  // namespace tracelore
