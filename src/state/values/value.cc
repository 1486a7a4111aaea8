#include "state/values/value.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>

#include <algorithm>

#include "base/text.h"
#include "base/text_hash.h"
#include "state/values/times.h"

namespace tracelore::state {
namespace {

int CharacterClass(char c) {
  if (absl::ascii_isdigit(c)) return 0;
  return absl::ascii_islower(c) ? 1 : absl::ascii_isupper(c) ? 2 : 3;
}

}  // namespace

Value Atom::Member(std::string_view key) const {
  const auto found = std::ranges::find(keys, key, &Atom::text);
  return found == keys.end() ? nullptr : items[found - keys.begin()];
}

// Words keep to one class of character; random text changes class all the time.
bool LooksGenerated(std::string_view text) {
  if (text.size() < 8 || text.find_first_of(" \n\t,;<>{}@") != std::string_view::npos) return false;
  const bool has_digit = std::ranges::any_of(text, absl::ascii_isdigit);
  std::size_t changes = 0;
  std::size_t hex_run = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    hex_run = absl::ascii_isxdigit(text[i]) ? hex_run + 1 : 0;
    if (hex_run >= 12) return true;
    const int own = CharacterClass(text[i]);
    const int before = i == 0 ? 3 : CharacterClass(text[i - 1]);
    const bool continues_word = !has_digit && before == 2 && own == 1;
    if (own != before && own != 3 && before != 3 && !continues_word) ++changes;
  }
  return changes >= 3 && (has_digit ? 7 : 9) * changes >= 2 * text.size();
}

Tree ToTree(Value value) {
  if (value == nullptr) return {};
  if (!value->is_container()) return Tree(value->kind, value->text);
  std::vector<std::string> keys;
  std::vector<Tree> items;
  keys.reserve(value->keys.size());
  items.reserve(value->items.size());
  for (std::size_t i = 0; i < value->items.size(); ++i) {
    if (value->is_object() && value->items[i] == nullptr) continue;
    if (value->is_object()) keys.push_back(value->keys[i]->text);
    items.push_back(ToTree(value->items[i]));
  }
  return value->is_array() ? Tree::Array(std::move(items))
                           : Tree::Object(std::move(keys), std::move(items));
}

Pool::Pool(const Pool* parent)
    : parent_(parent), first_serial_(parent != nullptr ? parent->size() : 0) {
  true_ = Scalar(Tree::Kind::kBool, "true");
  false_ = Scalar(Tree::Kind::kBool, "false");
}

bool Pool::Same::operator()(Value value, const Identity& identity) const {
  return value->hash == identity.hash && value->kind == identity.kind &&
         value->text == identity.text && std::ranges::equal(value->items, identity.items) &&
         std::ranges::equal(value->keys, identity.keys);
}

Value Pool::Find(const Identity& identity) const {
  // Most look-ups are for names, which the oldest and smallest pool has.
  if (const Value inherited = parent_ != nullptr ? parent_->Find(identity) : nullptr)
    return inherited;
  const auto found = index_.find(identity);
  return found != index_.end() ? *found : nullptr;
}

Atom& Pool::Add(const Identity& identity) {
  const std::uint32_t serial = size();
  Atom& atom = atoms_.emplace_back();
  atom.kind = identity.kind;
  atom.serial = serial;
  atom.hash = identity.hash;
  atom.text = identity.text;
  atom.loose = &atom;
  index_.insert(&atom);
  return atom;
}

Value Pool::Scalar(Tree::Kind kind, std::string_view text) {
  const Identity identity{kind, HashOfText(text) + static_cast<std::size_t>(kind), text};
  if (const Value known = Find(identity)) return known;
  const bool has_digit = std::ranges::any_of(text, absl::ascii_isdigit);
  const double number = has_digit && text.size() < 25 ? ParseNumber(text).value_or(NAN) : NAN;
  Value loose = nullptr;
  if (kind != Tree::Kind::kString) {
    const bool respelled =
        kind == Tree::Kind::kNumber && Contains(text, ".") && !std::isnan(number);
    loose = respelled ? String(FormatNumber(number)) : String(text);
  }
  Atom& atom = Add(identity);
  if (loose != nullptr) atom.loose = loose;
  atom.number = number;
  atom.has_digit = has_digit;
  if (has_digit) atom.time = ReadInstant(text, number);
  atom.looks_generated = !atom.has_time() && LooksGenerated(text);
  return &atom;
}

Value Pool::Number(double number) {
  if (!std::isfinite(number)) return nullptr;
  const bool is_whole = number == std::floor(number) && std::abs(number) < 9e18;
  return Scalar(Tree::Kind::kNumber,
                is_whole ? std::to_string(std::llround(number)) : FormatNumber(number));
}

// Null if that is the container itself.
Value Pool::LooseForm(const Identity& container) {
  const auto& [kind, hash, text, keys, items] = container;
  const auto loosened = [](Value item) { return item->is_container() ? item->loose : item; };
  // Lines of text keep their order.
  const bool is_in_order =
      keys.empty() || keys.front()->text == "#lines" || std::ranges::is_sorted(keys, BySerial());
  if (is_in_order && std::ranges::equal(items, items, {}, loosened)) return nullptr;
  absl::InlinedVector<std::pair<std::uint32_t, std::uint32_t>, 32> order;
  for (std::uint32_t i = 0; i < items.size(); ++i)
    order.emplace_back(is_in_order ? 0 : keys[i]->serial, i);
  if (!is_in_order) std::ranges::sort(order);
  std::vector<Value> loose_keys;
  std::vector<Value> loose_items;
  loose_keys.reserve(keys.size());
  loose_items.reserve(items.size());
  for (const auto& [serial, i] : order) {
    if (!keys.empty()) loose_keys.push_back(keys[i]);
    loose_items.push_back(loosened(items[i]));
  }
  return Container(kind, std::move(loose_keys), std::move(loose_items));
}

Value Pool::Container(Tree::Kind kind, std::vector<Value> keys, std::vector<Value> items) {
  const auto addresses = [](const std::vector<Value>& values) {
    return absl::string_view(reinterpret_cast<const char*>(values.data()),
                             values.size() * sizeof(void*));
  };
  const Identity identity{kind, absl::HashOf(kind, addresses(keys), addresses(items)), "", keys,
                          items};
  if (const Value known = Find(identity)) return known;
  const Value loose = LooseForm(identity);
  Atom& atom = Add(identity);
  if (loose != nullptr) atom.loose = loose;
  atom.keys = std::move(keys);
  atom.items = std::move(items);
  return &atom;
}

Value Pool::Array(std::vector<Value> items) {
  return Container(Tree::Kind::kArray, {}, std::move(items));
}

Value Pool::Object(std::vector<Value> keys, std::vector<Value> items) {
  return Container(Tree::Kind::kObject, std::move(keys), std::move(items));
}

Value Pool::From(const Tree& tree) {
  if (!tree.is_container()) return tree.absent() ? nullptr : Scalar(tree.kind(), tree.text());
  std::vector<Value> keys;
  std::vector<Value> items;
  keys.reserve(tree.keys().size());
  items.reserve(tree.size());
  for (const std::string& key : tree.keys()) keys.push_back(String(key));
  for (const Tree& item : tree.items())
    items.push_back(item.absent() ? From(Tree::Null()) : From(item));
  return Container(tree.kind(), std::move(keys), std::move(items));
}

Value Pool::Dotted(Value parent, Value child) {
  if (parent == nullptr) return child;
  Value& joined = dotted_[{parent, child}];
  if (joined == nullptr) {
    joined = String(parent->text + "." + child->text);
    newest_dotted_ = std::max({newest_dotted_, parent->serial, child->serial, joined->serial});
  }
  return joined;
}

void Pool::Truncate(std::uint32_t size) {
  if (size <= newest_dotted_) {
    dotted_.clear();
    newest_dotted_ = 0;
  }
  while (size < this->size()) {
    index_.erase(&atoms_.back());
    atoms_.pop_back();
  }
}

}  // namespace tracelore::state
