#include "base/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/input.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

using Json = nlohmann::json;

constexpr const char* kBytesKey = "$bytes";
constexpr const char* kExtensionKey = "$extension";

class TreeBuilder final : public Json::json_sax_t {
 public:
  bool null() override { return Place(Tree::Null()); }
  bool boolean(bool value) override { return Place(Tree::Bool(value)); }
  bool number_integer(number_integer_t value) override { return Place(Tree::Int(value)); }
  bool number_unsigned(number_unsigned_t value) override { return Place(Tree::Int(value)); }
  bool number_float(number_float_t value, const string_t& spelling) override {
    // The binary formats have no spelling, and a whole number must stay a float.
    return std::isfinite(value) &&
           Place(Tree(Tree::Kind::kNumber, spelling.empty() ? Json(value).dump() : spelling));
  }
  bool string(string_t& value) override { return Place(value); }
  bool binary(binary_t& value) override {
    return Place(
        Tree::Object({{kBytesKey, EncodeBase64(std::string(value.begin(), value.end()))},
                      {kExtensionKey, value.has_subtype() ? Tree::Int(value.subtype()) : Tree()}}));
  }
  bool key(string_t& name) override {
    open_.back().key = name;
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return Open(Tree::Object()); }
  bool start_array(std::size_t /*size*/) override { return Open(Tree::Array()); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    flaw_ = position;
    return false;
  }

  Tree TakeRoot() { return std::move(root_); }
  // How many bytes were read when a syntax error showed.
  std::optional<std::size_t> flaw() const { return flaw_; }

 private:
  struct Container {
    Tree tree;
    std::string key;
  };

  bool Open(Tree tree) {
    open_.push_back({std::move(tree), ""});
    return open_.size() <= limits::kMaxNesting;
  }

  bool Close() {
    Tree closed = std::move(open_.back().tree);
    open_.pop_back();
    return Place(std::move(closed));
  }

  bool Place(Tree value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (Container& parent = open_.back(); parent.tree.is_array()) {
      parent.tree.Push(std::move(value));
    } else {
      parent.tree.Add(std::move(parent.key), std::move(value));
    }
    return true;
  }

  std::vector<Container> open_;
  Tree root_;
  std::optional<std::size_t> flaw_;
};

nlohmann::ordered_json ToLibrary(const Tree& tree) {
  using Ordered = nlohmann::ordered_json;
  if (tree.is_string()) return tree.text();
  if (!tree.is_container())
    return Ordered::parse(tree.absent() ? "null" : tree.text(), nullptr, false);
  if (const std::optional<std::string> bytes =
          tree[kBytesKey].is_string() ? DecodeBase64(tree[kBytesKey].text()) : std::nullopt) {
    Ordered binary = Ordered::binary({bytes->begin(), bytes->end()});
    if (const auto extension = ParseInteger(tree[kExtensionKey].text()))
      binary.get_binary().set_subtype(*extension);
    return binary;
  }
  Ordered made = tree.is_array() ? Ordered::array() : Ordered::object();
  for (std::size_t i = 0; i < tree.size(); ++i)
    (tree.is_array() ? made[i] : made[tree.keys()[i]]) = ToLibrary(tree.items()[i]);
  return made;
}

// The structure is written here because the library would respell numbers.
void Append(const Tree& tree, std::string& out) {
  if (!tree.is_container()) {
    tree.is_string() ? AppendQuoted(tree.text(), out)
                     : void(out += tree.absent() ? "null" : tree.text());
    return;
  }
  out += tree.is_array() ? '[' : '{';
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (i > 0) out += ',';
    if (tree.is_object()) {
      AppendQuoted(tree.keys()[i], out);
      out += ':';
    }
    Append(tree.items()[i], out);
  }
  out += tree.is_array() ? ']' : '}';
}

}  // namespace

void AppendQuoted(std::string_view text, std::string& out) {
  if (!std::ranges::all_of(text, [](unsigned char c) { return c >= ' ' && c < 0x7f; })) {
    out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
    return;
  }
  out += '"';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '"' && text[at] != '\\') continue;
    out.append(text.substr(copied, at - copied)) += '\\';
    copied = at;
  }
  out.append(text.substr(copied)) += '"';
}

std::optional<Tree> ParseCommentedJson(std::string_view text) {
  TreeBuilder builder;
  if (!Json::sax_parse(text, &builder, Json::input_format_t::json, true, true)) return std::nullopt;
  return builder.TakeRoot();
}

bool IsJson(std::string_view text) { return Json::accept(text); }

std::optional<Tree> ParseBinaryJson(BinaryJson format, std::string_view bytes) {
  TreeBuilder builder;
  const auto input =
      format == BinaryJson::kCbor ? Json::input_format_t::cbor : Json::input_format_t::msgpack;
  if (!Json::sax_parse(bytes, &builder, input)) return std::nullopt;
  return builder.TakeRoot();
}

std::string ToBinaryJson(BinaryJson format, const Tree& tree) {
  std::string bytes;
  format == BinaryJson::kCbor ? nlohmann::ordered_json::to_cbor(ToLibrary(tree), bytes)
                              : nlohmann::ordered_json::to_msgpack(ToLibrary(tree), bytes);
  return bytes;
}

std::string ToJson(const Tree& tree) {
  std::string out;
  Append(tree, out);
  return out;
}

Status ExplainBadJson(std::string_view text, std::string_view file, std::size_t first_line) {
  TreeBuilder builder;
  Json::sax_parse(text, &builder, Json::input_format_t::json, true, true);
  const std::optional<std::size_t> flaw = builder.flaw();
  if (!flaw) {
    return BadInput(AtLine(file, first_line),
                    fmt::format("the JSON nests over {} levels or holds a number over 64 bits",
                                limits::kMaxNesting),
                    "check that this is the file you meant");
  }
  const std::string_view read = text.substr(0, *flaw - 1);
  const std::string where = AtLine(file, first_line + std::ranges::count(read, '\n'));
  if (*flaw > text.size()) {
    return BadInput(where, "the JSON is cut off", "copy or export the file again");
  }
  if (!IsUtf8(text)) return NotUtf8(where);
  const std::size_t column = read.size() - read.rfind('\n');
  return BadInput(where, fmt::format("invalid JSON at column {}", column),
                  "correct it there, or export the file again");
}

}  // namespace tracelore
