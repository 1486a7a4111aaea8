#include "traces/json_fields.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/json_view.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr int kMaxDepth = 8;
constexpr std::size_t kMaxEmbeddedFields = 200;

// An object that is keyed by ids would otherwise make a column of each.
bool IsData(std::string_view key) {
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(key, absl::ascii_isdigit));
  return digits >= 4 || digits == key.size();
}

struct Walk {
  const FieldVisit& visit;
  std::size_t fields_left;
  std::string name;
  std::string scratch;

  void Descend(JsonView value, int depth) {
    if (fields_left == 0 || depth > kMaxDepth || !value.exists()) return;
    value.ForEachItem([&](JsonView item) { Descend(item, depth + 1); });
    value.ForEachMember([&](std::string_view key, JsonView member) {
      const std::size_t length = name.size();
      name.append(length > 0 ? "." : "").append(length > 0 && IsData(key) ? "*" : key);
      Descend(member, depth + 1);
      name.resize(length);
    });
    if (value.is_array() || value.is_object()) return;
    --fields_left;
    visit(name, value.text(scratch));
  }
};

}  // namespace

bool ForEachJsonField(std::string_view name, std::string_view text, const FieldVisit& visit) {
  thread_local simdjson::dom::parser parser;
  // Databases and Python print a map with single quotes.
  const bool is_printed = text.starts_with("{'") && text.find('"') == std::string_view::npos;
  const auto root = parser.parse(is_printed ? ReplaceAll(text, "'", "\"") : std::string(text));
  if (root.error() != simdjson::SUCCESS) return false;
  Walk{visit, kMaxEmbeddedFields, std::string(name)}.Descend(JsonView(root.value_unsafe()), 0);
  return true;
}

void ForEachJsonField(const JsonView& object, const FieldVisit& visit) {
  Walk{visit, ~std::size_t{0}}.Descend(object, 0);
}

}  // namespace tracelore
