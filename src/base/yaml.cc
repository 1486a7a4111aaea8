#include "base/yaml.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

// Model files wrap recorded trees in a few levels for each of theirs.
constexpr int kMaxYamlDepth = 3 * limits::kMaxNesting;
constexpr std::int64_t kFreeAliasBytes = 1 << 20;
constexpr std::int64_t kAliasGrowth = 20;
constexpr std::size_t kMaxFlowBytes = 70;

Status TooDeep(std::string_view file, std::size_t line) {
  return BadInput(AtLine(file, line), fmt::format("this YAML nests over {} levels", kMaxYamlDepth),
                  "check that this is the file you meant");
}

StatusOr<Tree> Convert(const YAML::Node& node, int depth, std::string_view file,
                       YamlAllowance& left) {
  RETURN_IF_ERROR(
      left.Take(node.IsScalar() ? node.Scalar().size() : 0, depth, file, node.Mark().line + 1));
  Tree tree = Tree::Null();
  if (node.IsScalar()) {
    tree = node.Tag() == "?" ? FromPlainScalar(node.Scalar()) : Tree(node.Scalar());
    if (node.Tag() == "tag:yaml.org,2002:binary") tree = DecodeBase64(node.Scalar()).value_or("");
  } else if (node.IsSequence()) {
    tree = Tree::Array();
    for (const YAML::Node& item : node) {
      ASSIGN_OR_RETURN(tree.items().emplace_back(), Convert(item, depth + 1, file, left));
    }
  } else if (node.IsMap()) {
    tree = Tree::Object();
    for (const auto& member : node) {
      ASSIGN_OR_RETURN(const Tree key, Convert(member.first, depth + 1, file, left));
      ASSIGN_OR_RETURN(Tree value, Convert(member.second, depth + 1, file, left));
      tree.Add(key.text(), std::move(value));
    }
  }
  tree.set_line(node.Mark().line + 1);
  return tree;
}

// Readers of YAML 1.1 take many more for dates, numbers and truth values.
bool IsPlainToAll(const std::string& text) {
  static const RE2 plain(R"([A-Za-z/][\w/ .-]*)");
  return RE2::FullMatch(text, plain) &&
         !IsOneOf(Lower(text), {"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
}

void EmitString(const std::string& text, bool is_portable, YAML::Emitter& out) {
  if (!IsUtf8(text)) {
    out << YAML::Binary(reinterpret_cast<const unsigned char*>(text.data()), text.size());
    return;
  }
  const bool misread_if_plain = !FromPlainScalar(text).is_string() || Trim(text) != text ||
                                text.starts_with("---") || text.starts_with("...") ||
                                text.starts_with('?') || text.ends_with(':') || text == "=" ||
                                Printable(text) != text;
  if (misread_if_plain || (is_portable && !IsPlainToAll(text))) out << YAML::DoubleQuoted;
  out << text;
}

bool FitsOnALine(const Tree& container) {
  std::size_t bytes = 0;
  for (const std::string& key : container.keys()) bytes += key.size() + 2;
  for (const Tree& item : container.items()) {
    if (item.size() > 0 || Contains(item.text(), "?")) return false;
    bytes += item.text().size() + 2;
  }
  return bytes <= kMaxFlowBytes &&
         std::ranges::none_of(container.keys(), [](const auto& key) { return Contains(key, "?"); });
}

void Emit(const Tree& tree, bool is_portable, YAML::Emitter& out) {
  if (tree.is_string()) {
    EmitString(tree.text(), is_portable, out);
  } else if (tree.absent() || tree.kind() == Tree::Kind::kNull) {
    out << YAML::Null;
  } else if (tree.is_scalar()) {
    out << tree.text();
  } else {
    if (FitsOnALine(tree)) out << YAML::Flow;
    out << (tree.is_array() ? YAML::BeginSeq : YAML::BeginMap);
    for (std::size_t i = 0; i < tree.size(); ++i) {
      if (tree.is_object()) {
        // YAML limits a plain key to 1,024 characters, escapes included.
        if (tree.keys()[i].size() > 200) out << YAML::LongKey;
        EmitString(tree.keys()[i], is_portable, out);
      }
      Emit(tree.items()[i], is_portable, out);
    }
    out << (tree.is_array() ? YAML::EndSeq : YAML::EndMap);
  }
}

}  // namespace

YamlAllowance::YamlAllowance(std::size_t text_bytes)
    : values_(limits::kMaxYamlValues),
      bytes_(kFreeAliasBytes + kAliasGrowth * static_cast<std::int64_t>(text_bytes)) {}

Status YamlAllowance::Take(std::size_t bytes, int depth, std::string_view file, std::size_t line) {
  if (depth > kMaxYamlDepth) return TooDeep(file, line);
  bytes_ -= static_cast<std::int64_t>(1 + bytes);
  if (bytes_ >= 0 && values_-- > 0) return OkStatus();
  return BadInput(AtLine(file, line),
                  bytes_ < 0 ? "aliases make this YAML far larger than its text"
                             : "this YAML has over 5,000,000 values",
                  "split it, or repeat less");
}

Tree FromPlainScalar(const std::string& text) {
  static const RE2 number(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  if (text == "true" || text == "false") return Tree::Bool(text == "true");
  const bool may_be_number = !text.empty() && (text[0] == '-' || IsDigits(text.substr(0, 1)));
  return may_be_number && RE2::FullMatch(text, number) ? Tree(Tree::Kind::kNumber, text)
                                                       : Tree(text);
}

StatusOr<Tree> ParseYaml(std::string_view text, std::string_view file) {
  try {
    YamlAllowance left(text.size());
    return Convert(YAML::Load(std::string(text)), 0, file, left);
  } catch (const YAML::Exception& error) {
    // This is how yaml-cpp says that it nests too deeply.
    if (error.msg == YAML::ErrorMsg::BAD_FILE) return TooDeep(file, error.mark.line + 1);
    // JSON is YAML, but yaml-cpp refuses its surrogate pairs.
    if (std::optional<Tree> json = ParseJson(text)) return *std::move(json);
    return BadInput(AtLine(file, error.mark.line + 1), fmt::format("invalid YAML ({})", error.msg),
                    "check the indentation and quotes there");
  }
}

std::string ToYaml(const Tree& tree, bool is_portable) {
  YAML::Emitter out;
  Emit(tree, is_portable, out);
  return std::string(out.c_str(), out.size()) + '\n';
}

}  // namespace tracelore
