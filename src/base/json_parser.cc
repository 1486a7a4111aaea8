// ParseJson(), on simdjson's reader that shows how each number is spelled.
#include <simdjson.h>

#include <deque>

#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

namespace json = simdjson::ondemand;

// A parser keeps several times the size of its largest text, so only one for small texts is kept.
constexpr std::size_t kMaxKeptBytes = 1 << 18;

class TreeReader {
 public:
  std::optional<Tree> Read(std::string_view text) {
    // In a list, a bare value is read like any other.
    text_.assign("[").append(text).append("]");
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    json::document document;
    json::value list;
    Tree tree;
    if (parser_.iterate(text_.data(), text_.size(), text_.capacity()).get(document) != 0 ||
        document.get_value().get(list) != 0 || !Read(list, 0, tree) || tree.size() != 1 ||
        document.current_location().error() == 0)
      return std::nullopt;
    return std::move(tree.items().front());
  }

 private:
  bool ReadMembers(json::value value, std::size_t depth, Tree& tree) {
    json::object object;
    if (value.get_object().get(object) != 0) return false;
    Level& level = LevelAt(depth);
    for (auto member : object) {
      std::string_view key;
      json::value inner;
      if (member.unescaped_key().get(key) != 0 || member.value().get(inner) != 0) return false;
      level.keys.emplace_back(key);
      if (!Read(inner, depth + 1, level.items.emplace_back())) return false;
    }
    tree = Tree::Object(Taken(level.keys), Taken(level.items));
    return true;
  }

  bool ReadItems(json::value value, std::size_t depth, Tree& tree) {
    json::array array;
    if (value.get_array().get(array) != 0) return false;
    Level& level = LevelAt(depth);
    for (auto item : array) {
      json::value inner;
      if (item.get(inner) != 0 || !Read(inner, depth + 1, level.items.emplace_back())) return false;
    }
    tree = Tree::Array(Taken(level.items));
    return true;
  }

  bool Read(json::value value, std::size_t depth, Tree& tree) {
    json::json_type type{};
    if (value.type().get(type) != 0) return false;
    if (type == json::json_type::object || type == json::json_type::array)
      return depth <= limits::kMaxNesting &&
             (type == json::json_type::object ? ReadMembers(value, depth, tree)
                                              : ReadItems(value, depth, tree));
    std::string_view text;
    if (type == json::json_type::string) {
      if (value.get_string().get(text) != 0) return false;
      tree = std::string(text);
      return true;
    }
    text = Trim(value.raw_json_token());
    const bool is_number = type == json::json_type::number;
    tree = Tree(is_number                       ? Tree::Kind::kNumber
                : type == json::json_type::null ? Tree::Kind::kNull
                                                : Tree::Kind::kBool,
                std::string(text));
    return is_number ? value.get_double().error() == 0 : IsOneOf(text, {"true", "false", "null"});
  }

  // Gathers the parts of a container, so that the tree gets just the room that they need.
  struct Level {
    std::vector<std::string> keys;
    std::vector<Tree> items;
  };

  Level& LevelAt(std::size_t depth) {
    if (depth == levels_.size()) levels_.emplace_back();
    levels_[depth].keys.clear();
    levels_[depth].items.clear();
    return levels_[depth];
  }

  template <typename Part>
  static std::vector<Part> Taken(std::vector<Part>& parts) {
    return {std::move_iterator(parts.begin()), std::move_iterator(parts.end())};
  }

  json::parser parser_;
  std::string text_;
  std::deque<Level> levels_;
};

}  // namespace

std::optional<Tree> ParseJson(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  thread_local TreeReader kept;
  return text.size() <= kMaxKeptBytes ? kept.Read(text) : TreeReader().Read(text);
}

}  // namespace tracelore
