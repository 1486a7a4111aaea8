#include "state/examples/records.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/text.h"

namespace tracelore::state::examples {
namespace {

// Many records may share a name, and the recent ones are meant.
constexpr std::size_t kMaxNamesakes = 16;

// How sure it is that the object shows the record: 0 if it does not.
int Resemblance(const Tree& node, const Record& record) {
  int strength = 0;
  bool has_other_key = false;
  for (const auto& [name, key] : record.keys) {
    const bool is_in_path = name == "/";
    const bool is_equal = is_in_path ? std::ranges::count(OwnKeys(node), key, &Field::value) > 0
                                     : Untyped(node[name]).text() == key;
    if (is_equal) strength = std::max(strength, LooksMadeUp(key) ? 3 : IsTelling(key) ? 2 : 1);
    if (is_equal || is_in_path || !IsKey(node[name])) continue;
    if (NameRoleOf(name) == NameRole::kId) return 0;
    has_other_key = true;
  }
  if (strength != 1) return strength;
  // Small numbers collide between kinds, so the members must agree too.
  const Tree& document = record.document();
  const std::size_t shared = std::ranges::count_if(
      node.keys(), [&](const std::string& key) { return !document[key].absent(); });
  const bool is_alike = document.size() == 0
                            ? !IsDigits(record.keys.front().value)
                            : 3 * shared >= 2 * std::min(node.size(), document.size());
  return is_alike && !has_other_key ? 1 : 0;
}

// Tells namesakes apart, such as the points of one series.
std::size_t AgreeingFields(const Tree& node, const Record& record) {
  std::size_t equal = 0;
  for (std::size_t i = 0; i < node.keys().size(); ++i)
    equal += node.items()[i].is_scalar() && OrAbsent(record.sent)[node.keys()[i]] == node.items()[i]
                 ? 1
                 : 0;
  return equal;
}

}  // namespace

bool Record::HasKey(std::string_view value) const {
  return std::ranges::find(keys, value, &Field::value) != keys.end();
}

bool Record::IsLinkedTo(RecordNumber other) const {
  return std::ranges::find(links, other) != links.end();
}

Tree Record::Visible() const {
  if (!shown) return merged ? *merged : Tree::Object();
  Tree visible = Tree::Object();
  for (std::size_t i = 0; i < shown->size(); ++i)
    visible.Add(shown->keys()[i], Member(document(), shown->keys()[i], i));
  return visible;
}

Records::Records(bool keeps_all) : keeps_all_(keeps_all) { Put({.address = "?", .kind = "?"}); }

const SharedRecord& Records::At(RecordNumber number, int moment) const {
  static const SharedRecord none;
  if (number == kNone) return none;
  const auto& versions = versions_[number];
  if (!keeps_all_) return versions.back().second;
  const auto later =
      std::ranges::upper_bound(versions, moment, {}, &std::pair<int, SharedRecord>::first);
  return later == versions.begin() ? none : std::prev(later)->second;
}

std::span<const RecordNumber> Records::Find(const Index& index, std::string_view text) {
  const auto found = index.find(StableHash(text));
  return found == index.end() ? std::span<const RecordNumber>() : found->second;
}

std::span<const RecordNumber> Records::Below(RecordNumber parent) const {
  const auto found = by_parent_.find(parent);
  return found == by_parent_.end() ? std::span<const RecordNumber>() : found->second;
}

SharedRecord Records::AtAddress(std::string_view address) const {
  const auto found = by_address_.find(StableHash(address));
  return found == by_address_.end() ? nullptr : Latest(found->second);
}

const Record* Records::Identify(const Tree& node, int moment, RecordNumber within) const {
  const Record* best = nullptr;
  std::tuple<int, bool, bool, std::size_t, RecordNumber> best_rank(1, false, false, 0, kNone);
  const auto consider = [&](const Tree& value) {
    std::size_t tried = 0;
    const std::span<const RecordNumber> holders = WithKey(value.text());
    for (auto number = holders.rbegin(); number != holders.rend(); ++number) {
      const Record* record = At(*number, moment).get();
      if (record == nullptr || !record->HasKey(value.text())) continue;
      const int strength = node.is_object() ? Resemblance(node, *record) : record->is_born ? 1 : 0;
      const std::tuple rank(strength, record->parent == within || *number == within, record->alive,
                            holders.size() > 1 ? AgreeingFields(node, *record) : 0, *number);
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(record, rank);
      if (++tried == kMaxNamesakes) break;
    }
  };
  if (IsKey(node) && IsTelling(node.text())) consider(node);
  for (std::size_t i = 0; i < node.keys().size(); ++i) {
    if (const Tree& value = Untyped(node.items()[i]); IsKey(value)) consider(value);
  }
  return best;
}

const Record* Records::IdentifyItem(const Tree& item, int moment, RecordNumber within) const {
  const Record* record = Identify(item, moment, within);
  if (record != nullptr || !std::ranges::all_of(item.items(), &Tree::is_container)) return record;
  for (std::size_t i = 0; i < item.keys().size() && record == nullptr; ++i) {
    if (item.items()[i].is_object()) record = Identify(item.items()[i], moment, within);
  }
  return record;
}

RecordNumber Records::Put(Record record) {
  const bool is_new = record.number == kNone;
  if (is_new) {
    record.number = static_cast<RecordNumber>(versions_.size());
    versions_.emplace_back();
    by_address_[StableHash(record.address)] = record.number;
    if (!record.keys.empty()) {
      by_kind_[StableHash(record.kind)].push_back(record.number);
      by_home_[StableHash(record.home)].push_back(record.number);
    }
    if (record.parent != kNone) by_parent_[record.parent].push_back(record.number);
  }
  auto& versions = versions_[record.number];
  for (const Field& key : record.keys) {
    if (!is_new && versions.back().second->HasKey(key.value)) continue;
    std::vector<RecordNumber>& holders = by_key_[StableHash(key.value)];
    if (holders.empty() || holders.back() != record.number) holders.push_back(record.number);
  }
  if (!is_new && (!keeps_all_ || versions.back().first == moment_)) versions.pop_back();
  return versions.emplace_back(moment_, std::make_shared<const Record>(std::move(record)))
      .second->number;
}

}  // namespace tracelore::state::examples
