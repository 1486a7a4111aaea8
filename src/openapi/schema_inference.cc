#include "openapi/schema_inference.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/templates.h"
#include "base/text.h"

namespace tracelore::openapi {
namespace {

// A field that so many objects all have is missing from the next one about once in as many.
constexpr std::size_t kLeastForRequired = 20;
// Of the keys of a map, most occur only once or twice.
constexpr std::size_t kLeastFreeKeys = 12;

std::string TypeName(const Tree& value) {
  if (value.is_number()) return ParseInteger(value.text()) ? "integer" : "number";
  if (value.is_container()) return value.is_array() ? "array" : "object";
  return value.is_string() ? "string" : value.kind() == Tree::Kind::kBool ? "boolean" : "null";
}

}  // namespace

void SchemaInference::Add(const Tree& value) {
  static const RE2 time(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d))");
  ++count_;
  types_.insert(TypeName(value));
  objects_ += value.is_object() ? 1 : 0;
  texts_ += value.is_string() ? 1 : 0;
  times_ += RE2::FullMatch(value.text(), time) ? 1 : 0;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value.is_array()) items_.resize(1);
    (value.is_array() ? items_[0] : fields_[value.keys()[i]]).Add(value.items()[i]);
  }
}

void SchemaInference::Absorb(const SchemaInference& other) {
  count_ += other.count_;
  objects_ += other.objects_;
  times_ += other.times_;
  texts_ += other.texts_;
  types_.insert(other.types_.begin(), other.types_.end());
  for (const auto& [name, field] : other.fields_) fields_[name].Absorb(field);
  if (other.items_.empty()) return;
  items_.resize(1);
  items_[0].Absorb(other.items_[0]);
}

bool SchemaInference::HasFreeKeys() const {
  const auto rare = static_cast<std::size_t>(std::ranges::count_if(fields_, [&](const auto& it) {
    return 10 * it.second.count_ <= objects_ || LooksGenerated(it.first);
  }));
  return rare >= kLeastFreeKeys && 4 * rare >= 3 * fields_.size();
}

Tree SchemaInference::Schema() const {
  std::vector<std::string> types(types_.begin(), types_.end());
  if (types_.contains("number")) std::erase(types, "integer");
  Tree schema = Tree::Object();
  // What was only ever null may be anything once it is set.
  if (types.empty() || types == std::vector<std::string>{"null"}) return schema;
  schema.Add("type", types.size() == 1 ? Tree(types[0]) : Tree::Strings(types));
  if (texts_ > 0 && times_ == texts_) schema.Add("format", "date-time");
  if (types_.contains("array"))
    schema.Add("items", items_.empty() ? Tree::Object() : items_[0].Schema());
  Tree properties = Tree::Object();
  std::vector<std::string> required;
  SchemaInference others;
  const bool has_free_keys = HasFreeKeys();
  for (const auto& [name, field] : fields_) {
    if (has_free_keys && 2 * field.count_ <= objects_) {
      others.Absorb(field);
      continue;
    }
    properties.Add(name, field.Schema());
    if (field.count_ == objects_ && objects_ >= kLeastForRequired) required.push_back(name);
  }
  if (properties.size() > 0) schema.Add("properties", std::move(properties));
  if (!required.empty()) schema.Add("required", Tree::Strings(required));
  if (others.count_ > 0) schema.Add("additionalProperties", others.Schema());
  return schema;
}

}  // namespace tracelore::openapi
