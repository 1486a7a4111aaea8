#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cmath>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"

namespace tracelore::state {

struct Atom;

// An immutable tree of which a pool holds one copy, so pointers compare for equality. Names are
// values too. Null means undefined.
using Value = const Atom*;

struct Atom {
  Tree::Kind kind = Tree::Kind::kString;
  bool has_digit = false;
  bool looks_generated = false;  // Like a hash, a UUID or a token.
  std::uint32_t serial = 0;      // Orders values repeatably, which their addresses would not.
  std::size_t hash = 0;          // Kept, so that the pool's index grows without reading the values.
  std::string text;
  std::vector<Value> keys;
  std::vector<Value> items;

  Value loose = nullptr;  // Shared by 7 and "7", and by objects that differ only in order.
  double number = NAN;    // Also of a string that holds one.
  double time = NAN;      // In seconds, if the text or number reads as an instant.

  bool is_string() const { return kind == Tree::Kind::kString; }
  bool is_array() const { return kind == Tree::Kind::kArray; }
  bool is_object() const { return kind == Tree::Kind::kObject; }
  bool is_container() const { return is_array() || is_object(); }
  bool is_text_or_number() const { return is_string() || kind == Tree::Kind::kNumber; }
  bool has_number() const { return !std::isnan(number); }
  bool has_time() const { return !std::isnan(time); }
  bool is_small_integer() const {
    return has_number() && text.size() < 7 && number == std::floor(number);
  }
  // Null if there is no such member.
  Value Member(std::string_view key) const;
};

struct BySerial {
  bool operator()(Value a, Value b) const { return a->serial < b->serial; }
};

inline bool IsBlank(Value value) { return value->text.empty() && value->items.empty(); }
// Anything but undefined, null and false.
inline bool IsTrue(Value value) {
  return value != nullptr && value->kind != Tree::Kind::kNull &&
         (value->kind != Tree::Kind::kBool || value->text == "true");
}
bool LooksGenerated(std::string_view text);
Tree ToTree(Value value);

// Not thread-safe, but pools on different threads may share a parent that no longer changes.
class Pool {
 public:
  explicit Pool(const Pool* parent = nullptr);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() = default;

  Value String(std::string_view text) { return Scalar(Tree::Kind::kString, text); }
  Value Scalar(Tree::Kind kind, std::string_view text);
  Value Number(double number);
  Value Bool(bool truth) const { return truth ? true_ : false_; }
  Value Array(std::vector<Value> items);
  Value Object(std::vector<Value> keys, std::vector<Value> items);
  Value From(const Tree& tree);

  // "PARENT.CHILD", or the child alone if the parent is null.
  Value Dotted(Value parent, Value child);

  std::uint32_t size() const { return first_serial_ + static_cast<std::uint32_t>(atoms_.size()); }
  // Frees the values made since the pool had this size.
  void Truncate(std::uint32_t size);

 private:
  // What a value is made of, for finding it before it exists.
  struct Identity {
    Tree::Kind kind;
    std::size_t hash;
    std::string_view text;
    std::span<const Value> keys;
    std::span<const Value> items;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(Value value) const { return value->hash; }
    std::size_t operator()(const Identity& identity) const { return identity.hash; }
  };
  struct Same {
    using is_transparent = void;
    bool operator()(Value a, Value b) const { return a == b; }
    bool operator()(Value value, const Identity& identity) const;
  };

  Value Find(const Identity& identity) const;
  Atom& Add(const Identity& identity);
  Value LooseForm(const Identity& container);
  Value Container(Tree::Kind kind, std::vector<Value> keys, std::vector<Value> items);

  const Pool* parent_;
  std::uint32_t first_serial_;
  std::deque<Atom> atoms_;
  absl::flat_hash_set<Value, Hash, Same> index_;
  absl::flat_hash_map<std::pair<Value, Value>, Value> dotted_;
  std::uint32_t newest_dotted_ = 0;  // The highest serial that `dotted_` holds.
  Value true_ = nullptr;
  Value false_ = nullptr;
};

}  // namespace tracelore::state
