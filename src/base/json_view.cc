#include "base/json_view.h"

#include <absl/strings/ascii.h>
#include <charconv>

#include "base/text.h"

namespace tracelore {

const simdjson::dom::element JsonView::kNull = [] {
  static simdjson::dom::parser parser;
  return parser.parse(std::string("null")).value_unsafe();
}();

bool JsonView::SameName(std::string_view written, std::string_view name) {
  for (const char c : written) {
    if (c == '_' || c == '-' || c == ' ') continue;
    if (name.empty() || absl::ascii_tolower(c) != absl::ascii_tolower(name.front())) return false;
    name.remove_prefix(1);
  }
  return name.empty();
}

[[gnu::flatten]] JsonView JsonView::operator[](std::string_view name) const {
  simdjson::dom::object object;
  if (element_.get(object) != simdjson::SUCCESS) return {};
  for (const auto& [key, value] : object) {
    if (key == name) return JsonView(value);
  }
  for (const auto& [key, value] : object) {
    if (SameName(key, name)) return JsonView(value);
  }
  return {};
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> items;
  ForEachItem([&](JsonView item) { items.push_back(item); });
  ForEachMember([&](std::string_view /*name*/, JsonView value) { items.push_back(value); });
  return items;
}

[[gnu::noinline]] std::string JsonView::text() const {
  if (element_.is_null()) return "";
  std::string_view content;
  if (element_.get(content) == simdjson::SUCCESS) return std::string(content);
  if (element_.is_int64()) return std::to_string(element_.get_int64().value_unsafe());
  if (element_.type() == simdjson::dom::element_type::DOUBLE) {
    return FormatNumber(element_.get_double().value_unsafe());
  }
  return simdjson::minify(element_);
}

[[gnu::flatten]] std::string_view JsonView::Spell(std::string& scratch) const {
  if (!exists()) return "";
  if (element_.is_bool()) return element_.get_bool().value_unsafe() ? "true" : "false";
  if (!element_.is_int64()) return scratch = text();
  constexpr std::size_t kMaxDigits = 20;
  if (scratch.size() < kMaxDigits) scratch.resize(kMaxDigits);
  return {scratch.data(), std::to_chars(scratch.data(), scratch.data() + kMaxDigits,
                                        element_.get_int64().value_unsafe())
                              .ptr};
}

[[gnu::flatten]] std::optional<std::int64_t> JsonView::integer() const {
  if (element_.is_int64()) return element_.get_int64().value_unsafe();
  std::string scratch;
  return ParseWholeNumber(text(scratch));
}

}  // namespace tracelore
