#include "openapi/schema_view.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"

namespace tracelore::openapi {
namespace {

constexpr std::size_t kMostMerged = 64;
// Optional objects are made to this depth, and the others to the second.
constexpr std::size_t kOptionalDepth = 3;
constexpr std::size_t kRequiredDepth = 12;
constexpr int kMostSampled = 5000;
constexpr double kLongestSample = 1000;

Tree SampleText(const SchemaView& schema, Maker& maker) {
  static const std::map<std::string, std::string> by_format = {{"email", "user@example.com"},
                                                               {"uri", "https://example.com/"},
                                                               {"url", "https://example.com/"},
                                                               {"hostname", "example.com"},
                                                               {"ipv4", "192.0.2.1"},
                                                               {"ipv6", "2001:db8::1"},
                                                               {"byte", "c3RyaW5n"},
                                                               {"time", "12:00:00Z"},
                                                               {"duration", "PT1H"}};
  const std::string& format = schema["format"].text();
  const std::string now = FormatTimestamp(std::chrono::floor<std::chrono::seconds>(maker.now));
  if (format == "date-time") return now;
  if (format == "date") return now.substr(0, 10);
  if (format == "uuid") return RandomUuid(maker.random);
  if (by_format.contains(format)) return by_format.at(format);
  std::string text = "string";
  const double length = std::min(std::max(6.0, ParseNumber(schema["minLength"].text()).value_or(0)),
                                 ParseNumber(schema["maxLength"].text()).value_or(kLongestSample));
  text.resize(static_cast<std::size_t>(std::clamp(length, 0.0, kLongestSample)), 'x');
  return text;
}

Tree SampleNumber(const SchemaView& schema) {
  for (const char* bound : {"", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"}) {
    for (const double step : {0, 1, -1}) {
      Tree number = Tree::Number(ParseNumber(schema[bound].text()).value_or(0) + step);
      if (schema.Allows(number)) return number;
    }
  }
  return Tree::Int(0);
}

class Sampler {
 public:
  explicit Sampler(Maker& maker) : maker_(maker) {}

  Tree Of(const SchemaView& schema, bool is_required) {
    for (const Tree* given : {&schema["const"], &schema["default"], &schema["example"]}) {
      if (!given->absent()) return *given;
    }
    for (const Tree* choices : {&schema["examples"], &schema["enum"]}) {
      if (choices->is_array() && choices->size() > 0) return choices->items()[0];
    }
    const std::string type = schema.type();
    if (type == "string") return SampleText(schema, maker_);
    if (type == "integer" || type == "number") return SampleNumber(schema);
    if (type == "boolean") return Tree::Bool(false);
    if (type != "array" && type != "object") return is_required ? Tree::Null() : Tree();
    if (++made_ > kMostSampled || open_.size() >= (is_required ? kRequiredDepth : kOptionalDepth) ||
        std::ranges::count(open_, schema.identity()) > 0)
      return schema.is_nullable() ? Tree::Null() : Tree();
    open_.push_back(schema.identity());
    Tree made = type == "array" ? List(schema) : Map(schema);
    open_.pop_back();
    return made;
  }

 private:
  Tree List(const SchemaView& schema) {
    Tree list = Tree::Array();
    const double least =
        std::min(ParseNumber(schema["minItems"].text()).value_or(0), kLongestSample);
    while (static_cast<double>(list.size()) < least && ++made_ < kMostSampled)
      list.Push(Of(schema.Items(), true));
    return list;
  }

  Tree Map(const SchemaView& schema) {
    Tree map = Tree::Object();
    for (const std::string& name : schema.FieldNames()) {
      const SchemaView field = schema.Field(name);
      if (field["writeOnly"].is_true() || ++made_ > kMostSampled) continue;
      // What may be null is so until a client gives it.
      const bool is_unset =
          field.is_nullable() && field["default"].absent() && field["example"].absent();
      map.Add(name, is_unset ? Tree::Null() : Of(field, schema.Requires(name)));
    }
    return map;
  }

  Maker& maker_;
  std::vector<const Tree*> open_;
  int made_ = 0;
};

}  // namespace

SchemaView::SchemaView(const SchemaSet& set, const Tree& schema) : set_(&set) {
  Add(schema);
  // A reference may be wrapped, so that something can stand beside it.
  const Tree& resolved = set.Resolved(schema);
  const bool is_wrapper = resolved["allOf"].size() == 1 && resolved["properties"].absent();
  if (!parts_.empty())
    identity_ = is_wrapper ? &set.Resolved(resolved["allOf"].items()[0]) : &resolved;
}

void SchemaView::Add(const Tree& part) {
  if (!part.is_object() || parts_.size() >= kMostMerged || std::ranges::count(parts_, &part) > 0)
    return;
  parts_.push_back(&part);
  Add(set_->Resolved(part));
  for (const Tree& inner : part["allOf"].items()) Add(inner);
  for (const char* key : {"oneOf", "anyOf"}) {
    const std::vector<Tree>& forms = part[key].items();
    const auto first =
        std::ranges::find_if(forms, [](const Tree& it) { return it["type"].text() != "null"; });
    if (first != forms.end()) Add(*first);
  }
}

const Tree& SchemaView::operator[](std::string_view keyword) const {
  static const Tree none;
  const auto found =
      std::ranges::find_if(parts_, [&](const Tree* part) { return !(*part)[keyword].absent(); });
  return found == parts_.end() ? none : (**found)[keyword];
}

std::string SchemaView::type() const {
  const Tree& given = (*this)["type"];
  for (const Tree& one : given.items()) {
    if (one.text() != "null") return one.text();
  }
  if (given.is_string()) return given.text();
  return !(*this)["properties"].absent() ? "object" : !(*this)["items"].absent() ? "array" : "";
}

bool SchemaView::is_nullable() const { return !(*this)["type"].absent() && Allows(Tree::Null()); }

bool SchemaView::Requires(std::string_view name) const {
  return std::ranges::any_of(parts_, [&](const Tree* part) {
    return std::ranges::count((*part)["required"].items(), name, &Tree::text) > 0;
  });
}

std::vector<std::string> SchemaView::FieldNames() const {
  std::vector<std::string> names;
  absl::flat_hash_set<std::string_view> seen;
  for (const Tree* part : parts_) {
    for (const std::string& name : (*part)["properties"].keys()) {
      if (seen.insert(name).second) names.push_back(name);
    }
  }
  return names;
}

SchemaView SchemaView::Field(std::string_view name) const {
  for (const Tree* part : parts_) {
    if (const Tree& field = (*part)["properties"][name]; !field.absent()) return {*set_, field};
  }
  return {};
}

SchemaView SchemaView::Items() const {
  return set_ == nullptr ? SchemaView() : SchemaView(*set_, (*this)["items"]);
}

bool SchemaView::Allows(const Tree& value) const {
  return parts_.empty() || set_->Check(value, *parts_[0], "", SchemaSet::Use::kRequest).empty();
}

Tree Sample(const SchemaView& schema, Maker& maker) { return Sampler(maker).Of(schema, true); }

std::string RandomUuid(std::mt19937_64& random) {
  const std::uint64_t first = random();
  const std::uint64_t second = random();
  return fmt::format("{:08x}-{:04x}-4{:03x}-a{:03x}-{:012x}", first >> 32, first >> 16 & 0xffff,
                     first & 0xfff, second >> 52, second & 0xffff'ffff'ffff);
}

}  // namespace tracelore::openapi
