#include "base/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/input.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

using Json = nlohmann::json;

class TreeBuilder final : public Json::json_sax_t {
 public:
  bool null() override { return Place(Tree::Null()); }
  bool boolean(bool value) override { return Place(Tree::Bool(value)); }
  bool number_integer(number_integer_t value) override { return Place(Tree::Int(value)); }
  bool number_unsigned(number_unsigned_t value) override { return Place(Tree::Int(value)); }
  bool number_float(number_float_t /*value*/, const string_t& spelling) override {
    return Place(Tree(Tree::Kind::kNumber, spelling));
  }
  bool string(string_t& value) override { return Place(value); }
  bool binary(binary_t& /*value*/) override { return false; }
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

std::string Quoted(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The structure is written here because the library would respell numbers.
void Append(const Tree& tree, std::string& out) {
  if (!tree.is_container()) {
    out += tree.is_string() ? Quoted(tree.text()) : tree.absent() ? "null" : tree.text();
    return;
  }
  out += tree.is_array() ? '[' : '{';
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (i > 0) out += ',';
    if (tree.is_object()) out += Quoted(tree.keys()[i]) + ':';
    Append(tree.items()[i], out);
  }
  out += tree.is_array() ? ']' : '}';
}

}  // namespace

std::optional<Tree> ParseJson(std::string_view text) {
  TreeBuilder builder;
  if (!Json::sax_parse(text, &builder)) return std::nullopt;
  return builder.TakeRoot();
}

std::string ToJson(const Tree& tree) {
  std::string out;
  Append(tree, out);
  return out;
}

Status ExplainBadJson(std::string_view text, std::string_view file, std::size_t first_line) {
  TreeBuilder builder;
  Json::sax_parse(text, &builder);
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
