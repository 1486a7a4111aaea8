#include "base/tree.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace tracelore {

Tree Tree::Number(double value) {
  return std::isfinite(value) ? Tree(Kind::kNumber, FormatNumber(value)) : Null();
}

Tree Tree::Array(std::vector<Tree> items) {
  Tree array(Kind::kArray);
  array.items_ = std::move(items);
  return array;
}

Tree Tree::Object(std::vector<std::string> keys, std::vector<Tree> values) {
  Tree tree(Kind::kObject);
  tree.keys_ = std::move(keys);
  tree.items_ = std::move(values);
  return tree;
}

Tree Tree::Strings(const std::vector<std::string>& texts) {
  return Array({texts.begin(), texts.end()});
}

Tree Tree::Object(std::initializer_list<std::pair<std::string, Tree>> members) {
  Tree object(Kind::kObject);
  object.keys_.reserve(members.size());
  object.items_.reserve(members.size());
  for (const auto& [key, value] : members) object.Add(key, value);
  return object;
}

const Tree& Tree::operator[](std::string_view key) const {
  static const Tree absent;
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? absent : items_[found - keys_.begin()];
}

Tree* Tree::Find(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

void Tree::Add(std::string key, Tree value) {
  if (value.absent()) return;
  keys_.push_back(std::move(key));
  items_.push_back(std::move(value));
}

void Tree::Set(std::string_view key, Tree value) {
  if (value.absent()) {
    Erase(key);
  } else if (Tree* member = Find(key)) {
    *member = std::move(value);
  } else {
    Add(std::string(key), std::move(value));
  }
}

void Tree::Erase(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return;
  items_.erase(items_.begin() + (found - keys_.begin()));
  keys_.erase(found);
}

bool Tree::operator==(const Tree& other) const {
  return kind_ == other.kind_ && text_ == other.text_ && keys_ == other.keys_ &&
         items_ == other.items_;
}

}  // namespace tracelore
