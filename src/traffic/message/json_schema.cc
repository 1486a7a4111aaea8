#include "traffic/message/json_schema.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/url.h"

namespace tracelore {
namespace {

constexpr std::size_t kMostViolations = 10;
// Alternatives within alternatives can cost any time. Past this, the rest of a value passes.
constexpr int kMostSchemaSteps = 200'000;
constexpr int kLongestChain = 32;

const Tree& NoTree() {
  static const Tree none;
  return none;
}

// Equal for values that JSON Schema calls equal.
std::string Canonical(const Tree& value) {
  if (value.is_number() && !ParseInteger(value.text()))
    return FormatNumber(ParseNumber(value.text()).value_or(0));
  if (!value.is_container()) return ToJson(value);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.size(); ++i)
    parts.push_back((value.is_object() ? ToJson(value.keys()[i]) : "") +
                    Canonical(value.items()[i]));
  if (value.is_object()) std::ranges::sort(parts);
  return (value.is_object() ? "{" : "[") + Join(parts, ",") + "]";
}

bool HasType(const Tree& value, std::string_view type) {
  const double number = ParseNumber(value.text()).value_or(0);
  if (type == "integer") return value.is_number() && number == std::floor(number);
  static const std::map<std::string_view, Tree::Kind> kinds = {
      {"null", Tree::Kind::kNull},     {"boolean", Tree::Kind::kBool},
      {"number", Tree::Kind::kNumber}, {"string", Tree::Kind::kString},
      {"array", Tree::Kind::kArray},   {"object", Tree::Kind::kObject}};
  return !kinds.contains(type) || kinds.at(type) == value.kind();
}

std::vector<std::string> TypesOf(const Tree& schema) {
  std::vector<std::string> types;
  if (schema["type"].is_string()) types.push_back(schema["type"].text());
  for (const Tree& type : schema["type"].items()) types.push_back(type.text());
  return types;
}

// A parameter or a field of a form is text, which stands for what its schema wants.
Tree AsTyped(const Tree& value, const std::vector<std::string>& types) {
  const auto wants = [&](const char* type) { return std::ranges::count(types, type) > 0; };
  if (!value.is_string() || wants("string")) return value;
  if (wants("array")) return Tree::Strings(Split(value.text(), ","));
  if (wants("boolean") && IsOneOf(Lower(value.text()), {"true", "false", "1", "0"}))
    return Tree::Bool(IsOneOf(Lower(value.text()), {"true", "1"}));
  if (wants("object")) return ParseJson(value.text()).value_or(value);
  return !types.empty() && ParseNumber(value.text()) ? Tree(Tree::Kind::kNumber, value.text())
                                                     : value;
}

bool FitsFormat(std::string_view text, std::string_view format) {
  static const std::array<std::pair<std::string_view, RE2>, 4> forms = {
      {{"date", R"(\d{4}-\d\d-\d\d)"},
       {"date-time", R"((?i)\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*)"},
       {"email", R"(.+@.+)"},
       {"uuid", R"([[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12})"}}};
  return std::ranges::all_of(forms, [&](const auto& form) {
    return form.first != format || RE2::FullMatch(text, form.second);
  });
}

}  // namespace

class SchemaSet::Checker {
 public:
  Checker(const SchemaSet& set, Use use, int& steps) : set_(set), use_(use), steps_(steps) {}

  std::vector<Violation> found;

  void Check(const Tree& given, const Tree& schema, const std::string& place, int depth) {
    if (++steps_ > kMostSchemaSteps || depth > 2 * limits::kMaxNesting ||
        found.size() >= kMostViolations)
      return;
    if (schema == Tree::Bool(false)) return Add(place, "additionalProperties", "is not allowed");
    if (!schema.is_object()) return;
    if (given.kind() == Tree::Kind::kNull &&
        (schema["nullable"].is_true() || schema["x-nullable"].is_true()))
      return;
    if (const auto target = set_.targets_.find(schema["$ref"].text());
        target != set_.targets_.end())
      Check(given, *target->second, place, depth + 1);
    const std::vector<std::string> types = TypesOf(schema);
    const Tree typed =
        use_ == Use::kParameter && given.is_string() ? AsTyped(given, types) : Tree();
    const Tree& value = typed.absent() ? given : typed;
    if (!types.empty() &&
        std::ranges::none_of(types, [&](const std::string& it) { return HasType(value, it); }))
      return Add(place, "type", "must be of type " + Join(types, " or "));
    CheckChoices(value, schema, place);
    if (value.is_number()) CheckNumber(ParseNumber(value.text()).value_or(0), schema, place);
    if (value.is_string()) CheckText(value.text(), schema, place);
    if (value.is_array()) CheckList(value, schema, place, depth + 1);
    if (value.is_object()) CheckMap(value, schema, place, depth + 1);
    CheckCombined(value, schema, place, depth + 1);
  }

 private:
  void Add(const std::string& place, const std::string& keyword, const std::string& cause) {
    found.push_back({place, keyword, cause});
  }

  bool Fits(const Tree& value, const Tree& schema, int depth) const {
    Checker trial(set_, use_, steps_);
    trial.Check(value, schema, "", depth);
    return trial.found.empty();
  }

  bool Finds(const std::string& pattern, std::string_view text) const {
    const auto regex = set_.patterns_.find(pattern);
    return regex == set_.patterns_.end() || !regex->second->ok() ||
           RE2::PartialMatch(text, *regex->second);
  }

  void CheckChoices(const Tree& value, const Tree& schema, const std::string& place) {
    const auto is_it = [&](const Tree& choice) {
      return (use_ == Use::kParameter && choice.is_scalar() && choice.text() == value.text()) ||
             Canonical(choice) == Canonical(value);
    };
    if (schema["enum"].is_array() && std::ranges::none_of(schema["enum"].items(), is_it))
      Add(place, "enum", "must be one of " + Abbreviated(ToJson(schema["enum"]), 200));
    if (!schema["const"].absent() && !is_it(schema["const"]))
      Add(place, "const", "must be " + Abbreviated(ToJson(schema["const"])));
  }

  // `unit` is what is counted, or empty for a number.
  void CheckBounds(double amount, const Tree& schema, const std::string& low,
                   const std::string& high, std::string_view unit, const std::string& place) {
    for (const auto& [key, sign] : {std::pair(low, 1), std::pair(high, -1)}) {
      const std::optional<double> bound = ParseNumber(schema[key].text());
      if (bound && sign * amount < sign * *bound)
        Add(place, key,
            fmt::format("must {} at {} {}{}", unit.empty() ? "be" : "have",
                        sign > 0 ? "least" : "most", schema[key].text(), unit));
    }
  }

  void CheckNumber(double number, const Tree& schema, const std::string& place) {
    CheckBounds(number, schema, "minimum", "maximum", "", place);
    for (const auto& [key, old, sign] :
         {std::tuple("exclusiveMinimum", "minimum", 1), {"exclusiveMaximum", "maximum", -1}}) {
      const std::string& bound = (schema[key].is_true() ? schema[old] : schema[key]).text();
      if (ParseNumber(bound) && sign * number <= sign * *ParseNumber(bound))
        Add(place, key, fmt::format("must be {} {}", sign > 0 ? "above" : "below", bound));
    }
    const double step = ParseNumber(schema["multipleOf"].text()).value_or(0);
    if (step > 0 && std::abs(std::remainder(number / step, 1)) > 1e-6)
      Add(place, "multipleOf", "must be a multiple of " + schema["multipleOf"].text());
  }

  void CheckText(const std::string& text, const Tree& schema, const std::string& place) {
    const auto length = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
    CheckBounds(static_cast<double>(length), schema, "minLength", "maxLength", " characters",
                place);
    if (schema["pattern"].is_string() && !Finds(schema["pattern"].text(), text))
      Add(place, "pattern", "must match " + Abbreviated(schema["pattern"].text()));
    // In JSON Schema itself, a format only describes.
    if (use_ != Use::kPlain && !FitsFormat(text, schema["format"].text()))
      Add(place, "format", "must have the format " + schema["format"].text());
  }

  void CheckList(const Tree& list, const Tree& schema, const std::string& place, int depth) {
    CheckBounds(static_cast<double>(list.size()), schema, "minItems", "maxItems", " items", place);
    const bool is_old_tuple = schema["items"].is_array();
    const Tree& first = schema[is_old_tuple ? "items" : "prefixItems"];
    const Tree& rest = schema[is_old_tuple ? "additionalItems" : "items"];
    absl::flat_hash_set<std::string> seen;
    for (std::size_t i = 0; i < list.size(); ++i) {
      Check(list.items()[i], i < first.size() ? first.items()[i] : rest, place + ".*", depth);
      if (schema["uniqueItems"].is_true()) seen.insert(Canonical(list.items()[i]));
    }
    if (!seen.empty() && seen.size() < list.size())
      Add(place, "uniqueItems", "must not repeat an item");
    const auto is_wanted = [&](const Tree& item) { return Fits(item, schema["contains"], depth); };
    if (!schema["contains"].absent() && std::ranges::none_of(list.items(), is_wanted))
      Add(place, "contains", "lacks an item that it must have");
  }

  void CheckRequired(const Tree& map, const Tree& names, const Tree& schema,
                     const std::string& place) {
    for (const Tree& name : names.items()) {
      const char* const spared = use_ == Use::kResponse ? "writeOnly" : "readOnly";
      const Tree& field = schema["properties"][name.text()];
      if (map[name.text()].absent() &&
          (use_ == Use::kPlain ||
           (!field[spared].is_true() && !set_.Resolved(field)[spared].is_true())))
        Add(place + "." + name.text(), "required", "is required");
    }
  }

  void CheckMap(const Tree& map, const Tree& schema, const std::string& place, int depth) {
    CheckBounds(static_cast<double>(map.size()), schema, "minProperties", "maxProperties",
                " fields", place);
    CheckRequired(map, schema["required"], schema, place);
    const Tree& patterned = schema["patternProperties"];
    for (std::size_t i = 0; i < map.size(); ++i) {
      const std::string& name = map.keys()[i];
      const Tree& own = schema["properties"][name];
      Check(map.items()[i], own, place + "." + name, depth);
      Check(name, schema["propertyNames"], place + ".*", depth);
      bool is_described = !own.absent();
      for (const std::string& pattern : patterned.keys()) {
        if (!Finds(pattern, name)) continue;
        is_described = true;
        Check(map.items()[i], patterned[pattern], place + ".*", depth);
      }
      const Tree& others = schema["additionalProperties"];
      if (!is_described)
        Check(map.items()[i], others, place + "." + (others.is_object() ? "*" : name), depth);
      for (const char* key : {"dependencies", "dependentRequired", "dependentSchemas"}) {
        const Tree& needed = schema[key][name];
        needed.is_array() ? CheckRequired(map, needed, schema, place)
                          : Check(map, needed, place, depth);
      }
    }
  }

  void CheckCombined(const Tree& value, const Tree& schema, const std::string& place, int depth) {
    for (const Tree& part : schema["allOf"].items()) Check(value, part, place, depth);
    const auto fits = [&](const Tree& part) { return Fits(value, part, depth); };
    for (const std::string key : {"anyOf", "oneOf"}) {
      if (!schema[key].is_array()) continue;
      // Documents of services often say oneOf of forms that overlap.
      const bool needs_one = key == "oneOf" && use_ == Use::kPlain;
      if (needs_one ? std::ranges::count_if(schema[key].items(), fits) != 1
                    : std::ranges::none_of(schema[key].items(), fits))
        Add(place, key, "must have one of the allowed forms");
    }
    if (!schema["not"].absent() && fits(schema["not"]) && steps_ <= kMostSchemaSteps)
      Add(place, "not", "has a form that is not allowed");
    if (!schema["if"].absent())
      Check(value, schema[fits(schema["if"]) ? "then" : "else"], place, depth);
  }

  const SchemaSet& set_;
  Use use_;
  int& steps_;
};

const Tree& AtPointer(const Tree& root, std::string_view pointer) {
  const Tree* node = &root;
  if (!pointer.empty() && !pointer.starts_with('/')) return NoTree();
  for (const std::string& step :
       pointer.empty() ? std::vector<std::string>() : Split(pointer.substr(1), "/")) {
    const auto index = static_cast<std::size_t>(ParseInteger(step).value_or(-1));
    node = node->is_array() && index < node->size()
               ? &node->items()[index]
               : &(*node)[ReplaceAll(ReplaceAll(PercentDecode(step), "~1", "/"), "~0", "~")];
  }
  return *node;
}

SchemaSet::SchemaSet(Tree root) : root_(std::move(root)) { Index(root_); }

void SchemaSet::AddPattern(const std::string& pattern) {
  std::unique_ptr<RE2>& regex = patterns_[pattern];
  if (!regex) regex = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!regex->ok() && unusable_.empty()) unusable_ = pattern;
}

void SchemaSet::Index(const Tree& node) {
  if (const Tree& reference = node["$ref"];
      reference.is_string() && !targets_.contains(reference.text())) {
    const std::string& text = reference.text();
    const Tree& target = text.starts_with('#') ? AtPointer(root_, text.substr(1)) : NoTree();
    targets_[text] = &target;
    if (target.absent() && unusable_.empty()) unusable_ = text;
  }
  if (node["pattern"].is_string()) AddPattern(node["pattern"].text());
  for (const std::string& pattern : node["patternProperties"].keys()) AddPattern(pattern);
  for (const Tree& item : node.items()) Index(item);
}

const Tree& SchemaSet::Resolved(const Tree& schema) const {
  const Tree* node = &schema;
  for (int step = 0; step < kLongestChain; ++step) {
    if (!(*node)["$ref"].is_string()) return *node;
    const auto target = targets_.find((*node)["$ref"].text());
    if (target == targets_.end()) break;
    node = target->second;
  }
  return NoTree();
}

std::vector<Violation> SchemaSet::Check(const Tree& value, const Tree& schema,
                                        const std::string& place, Use use) const {
  int steps = 0;
  Checker checker(*this, use, steps);
  checker.Check(value, schema, place, 0);
  return std::move(checker.found);
}

}  // namespace tracelore
