#include "base/foreign_yaml.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>

#include "base/input.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml.h"

namespace tracelore {
namespace {

std::string_view ViewOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

Tree ScalarOf(const yaml_event_t& event) {
  const auto& scalar = event.data.scalar;
  std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
  const std::string_view tag = ViewOf(scalar.tag);
  if (tag.ends_with(":binary") || tag == "!binary") return DecodeBase64(text).value_or("");
  const bool is_typed = tag.empty()
                            ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                            : HasWord(tag, {"int", "long", "float", "bool", "null", "none"});
  if (!is_typed) return text;
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return Tree::Null();
  return FromPlainScalar(IsOneOf(text, {"True", "TRUE", "False", "FALSE"}) ? Lower(text) : text);
}

// `<<` lends a map the members of others.
void Merge(Tree& map) {
  Tree* const found = map.Find("<<");
  if (found == nullptr || !found->is_container()) return;
  const Tree lenders = found->is_array() ? std::move(*found) : Tree::Array({std::move(*found)});
  map.Erase("<<");
  for (const Tree& lender : lenders.items()) {
    for (std::size_t i = 0; i < lender.keys().size(); ++i) {
      if (map[lender.keys()[i]].absent()) map.Add(lender.keys()[i], lender.items()[i]);
    }
  }
}

class YamlReader {
 public:
  YamlReader(std::string_view text, std::string_view file)
      : text_(text), file_(file), allowance_(text.size()) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  StatusOr<Tree> Document() {
    for (int starts = 0; starts < 3; ++starts) {
      RETURN_IF_ERROR(Next());
      if (event_.type == YAML_STREAM_END_EVENT) return Tree::Null();
    }
    return Value(0);
  }

 private:
  std::string Here() const { return AtLine(file_, event_.start_mark.line + 1); }

  Status Next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return OkStatus();
    const std::size_t line = parser_.error == YAML_READER_ERROR
                                 ? std::ranges::count(text_.substr(0, parser_.problem_offset), '\n')
                                 : parser_.problem_mark.line;
    if (!IsUtf8(text_)) return NotUtf8(AtLine(file_, line + 1));
    return BadInput(
        AtLine(file_, line + 1),
        fmt::format("invalid YAML ({})", parser_.problem ? parser_.problem : "too large"),
        "check the indentation and quotes there");
  }

  Status Charge(const Tree& value, int depth) {
    RETURN_IF_ERROR(allowance_.Take(value.text().size(), depth, file_, event_.start_mark.line + 1));
    for (const std::string& key : value.keys())
      RETURN_IF_ERROR(allowance_.Take(key.size(), depth, file_, event_.start_mark.line + 1));
    for (const Tree& item : value.items()) RETURN_IF_ERROR(Charge(item, depth + 1));
    return OkStatus();
  }

  StatusOr<Tree> Alias(int depth) {
    const auto found = anchors_.find(std::string(ViewOf(event_.data.alias.anchor)));
    if (found == anchors_.end())
      return BadInput(Here(), "this alias names no earlier, finished value", "correct its name");
    RETURN_IF_ERROR(Charge(found->second, depth));
    return found->second;
  }

  Status Fill(Tree& container, int depth) {
    while (true) {
      RETURN_IF_ERROR(Next());
      if (event_.type == YAML_SEQUENCE_END_EVENT || event_.type == YAML_MAPPING_END_EVENT) break;
      ASSIGN_OR_RETURN(Tree first, Value(depth + 1));
      if (container.is_array()) {
        container.Push(std::move(first));
        continue;
      }
      RETURN_IF_ERROR(Next());
      ASSIGN_OR_RETURN(Tree second, Value(depth + 1));
      container.Add(first.text(), std::move(second));
    }
    if (container.is_object()) Merge(container);
    return OkStatus();
  }

  // The one that starts with the current event.
  StatusOr<Tree> Value(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) return Alias(depth);
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_list = event_.type == YAML_SEQUENCE_START_EVENT;
    const std::string anchor(ViewOf(is_scalar ? event_.data.scalar.anchor
                                    : is_list ? event_.data.sequence_start.anchor
                                              : event_.data.mapping_start.anchor));
    Tree value = is_scalar ? ScalarOf(event_) : is_list ? Tree::Array() : Tree::Object();
    value.set_line(static_cast<int>(event_.start_mark.line + 1));
    RETURN_IF_ERROR(Charge(value, depth));
    if (!is_scalar) RETURN_IF_ERROR(Fill(value, depth));
    if (anchor.empty()) return value;
    RETURN_IF_ERROR(Charge(value, depth));
    return anchors_[anchor] = std::move(value);
  }

  std::string_view text_;
  std::string_view file_;
  YamlAllowance allowance_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  absl::flat_hash_map<std::string, Tree> anchors_;
};

}  // namespace

StatusOr<Tree> ParseForeignYaml(std::string_view text, std::string_view file) {
  return YamlReader(text, file).Document();
}

}  // namespace tracelore
