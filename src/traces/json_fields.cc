#include "traces/json_fields.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "base/json_view.h"
#include "base/secrets/hiding.h"
#include "base/secrets/names.h"
#include "base/secrets/values.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr int kMaxFieldDepth = 8;
constexpr std::size_t kMaxEmbeddedFields = 200;

// An object that is keyed by ids would otherwise make a column of each.
bool IsData(std::string_view key) {
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(key, absl::ascii_isdigit));
  return digits >= 4 || digits == key.size();
}

// As in {"name": "DB_PASSWORD", "value": "..."}.
Secrecy SecrecyOfPair(JsonView object) {
  const JsonView name = object["name"].exists() ? object["name"] : object["key"];
  return ReadSecretName(name.text()).secrecy;
}

struct Walk {
  const FieldVisit& visit;
  std::size_t fields_left;
  std::string name;
  std::string scratch;

  // `secrecy` is what its siblings say of the value, which its dotted name does not show.
  void Descend(JsonView value, int depth, Secrecy secrecy = Secrecy::kNone) {
    if (fields_left == 0 || depth > kMaxFieldDepth || !value.exists()) return;
    Secrecy after_flag = Secrecy::kNone;
    value.ForEachItem([&](JsonView item) {
      Descend(item, depth + 1, std::exchange(after_flag, Secrecy::kNone));
      if (item.is_array() || item.is_object()) return;
      const std::string_view flag = item.text(scratch);
      if (flag.starts_with('-') && !Contains(flag, "=")) after_flag = ReadSecretName(flag).secrecy;
    });
    value.ForEachMember([&](std::string_view key, JsonView member) {
      const std::size_t length = name.size();
      name.append(length > 0 ? "." : "").append(length > 0 && IsData(key) ? "*" : key);
      const bool is_paired = key == "value" || key == "Value";
      Descend(member, depth + 1, is_paired ? SecrecyOfPair(value) : Secrecy::kNone);
      name.resize(length);
    });
    if (value.is_array() || value.is_object()) return;
    --fields_left;
    const std::string_view text = value.text(scratch);
    if (secrecy != Secrecy::kNone && IsSecretValue(text, secrecy))
      return visit(name, HiddenSecret(text, secrecy));
    visit(name, text);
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
