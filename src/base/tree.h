#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tracelore {

// A value as JSON has them: the common form of message bodies, reports and model files.
// Objects keep their order, and numbers their spelling. A default Tree is absent.
class Tree {
 public:
  enum class Kind : std::uint8_t { kAbsent, kNull, kBool, kNumber, kString, kArray, kObject };

  Tree() = default;
  explicit Tree(Kind kind, std::string text = "") : kind_(kind), text_(std::move(text)) {}
  // NOLINTBEGIN(google-explicit-constructor): literals read best as themselves.
  Tree(std::string text) : Tree(Kind::kString, std::move(text)) {}
  Tree(const char* text) : Tree(Kind::kString, text) {}
  // NOLINTEND(google-explicit-constructor)

  static Tree Null() { return Tree(Kind::kNull, "null"); }
  static Tree Bool(bool value) { return Tree(Kind::kBool, value ? "true" : "false"); }
  static Tree Number(double value);
  template <typename Integer>
  static Tree Int(Integer value) {
    return Tree(Kind::kNumber, std::to_string(value));
  }
  static Tree Array(std::vector<Tree> items = {});
  static Tree Strings(const std::vector<std::string>& texts);
  static Tree Object(std::initializer_list<std::pair<std::string, Tree>> members = {});
  static Tree Object(std::vector<std::string> keys, std::vector<Tree> values);

  Kind kind() const { return kind_; }
  bool absent() const { return kind_ == Kind::kAbsent; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_true() const { return kind_ == Kind::kBool && text_ == "true"; }
  bool is_number() const { return kind_ == Kind::kNumber; }
  bool is_array() const { return kind_ == Kind::kArray; }
  bool is_object() const { return kind_ == Kind::kObject; }
  bool is_container() const { return is_array() || is_object(); }
  bool is_scalar() const { return !absent() && !is_container(); }

  // A string's content, or another scalar as JSON spells it.
  const std::string& text() const { return text_; }

  // An array's items, or an object's values in the order of keys().
  const std::vector<Tree>& items() const { return items_; }
  std::vector<Tree>& items() { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::size_t size() const { return items_.size(); }

  // The member, or an absent tree. Takes time linear in the number of members.
  const Tree& operator[](std::string_view key) const;
  Tree* Find(std::string_view key);

  void Push(Tree item) { items_.push_back(std::move(item)); }
  // Appends a member whose key the object lacks. An absent value adds nothing.
  void Add(std::string key, Tree value);
  void Set(std::string_view key, Tree value);
  void Erase(std::string_view key);
  void Rename(std::size_t index, std::string key) { keys_[index] = std::move(key); }

  // Where a parser found the value, from 1; 0 if unknown.
  int line() const { return line_; }
  void set_line(int line) { line_ = line; }

  // The order of members counts.
  bool operator==(const Tree& other) const;

 private:
  Kind kind_ = Kind::kAbsent;
  int line_ = 0;
  std::string text_;
  std::vector<Tree> items_;
  std::vector<std::string> keys_;
};

}  // namespace tracelore
