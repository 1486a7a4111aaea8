#include "openapi/ledger.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace tracelore::openapi {
namespace {

bool Agree(const Scope& one, const Scope& other) {
  return std::ranges::all_of(one, [&](const auto& entry) {
    const auto found = other.find(entry.first);
    return found == other.end() || found->second == entry.second;
  });
}

std::string CounterName(const std::string& kind, const std::string& field, const Scope& scope) {
  std::string name = kind + '\n' + field;
  for (const auto& [parent, key] : field == "id" ? Scope() : scope) name += '\n' + key;
  return name;
}

}  // namespace

Record* Ledger::Find(const std::string& kind, const std::string& field, const std::string& key,
                     const Scope& scope) {
  const auto found = by_key_.find(Join({kind, field, key}, "\n"));
  if (found == by_key_.end()) return nullptr;
  for (const std::size_t number : found->second | std::views::reverse) {
    Record& record = records_.at(number);
    if (record.keys[field] == key && Agree(record.scope, scope)) return &record;
  }
  return nullptr;
}

Record* Ledger::FindShown(const std::string& kind, const Tree& shown, const Scope& scope) {
  const std::string& field = contract_->kinds().at(kind).main_key;
  return shown[field].is_scalar() ? Find(kind, field, shown[field].text(), scope) : nullptr;
}

std::vector<Record*> Ledger::All(const std::string& kind, const Scope& scope) {
  std::vector<Record*> all;
  for (const std::size_t number : by_kind_[kind]) {
    if (Record& record = records_.at(number); Agree(record.scope, scope)) all.push_back(&record);
  }
  return all;
}

Record& Ledger::Add(const std::string& kind, const Scope& scope) {
  const std::size_t number = records_.size();
  by_kind_[kind].push_back(number);
  for (const auto& [parent, name] : scope) by_parent_[name].push_back(number);
  Record& record = records_[number] = {number, kind, scope};
  // One that was made from another of its kind stands beside it.
  record.scope.erase(kind);
  return record;
}

void Ledger::SetKey(Record& record, const std::string& field, const std::string& key) {
  if (std::exchange(record.keys[field], key) == key) return;
  by_key_[Join({record.kind, field, key}, "\n")].push_back(record.number);
}

void Ledger::Write(Record& record, const Tree& fields) {
  const std::set<std::string>& key_fields = contract_->kinds().at(record.kind).key_fields;
  for (std::size_t i = 0; i < fields.keys().size(); ++i) {
    const std::string& name = fields.keys()[i];
    const Tree& value = fields.items()[i];
    record.body.Set(name, value);
    if (name != "id" && !key_fields.contains(name)) continue;
    if (value.is_string() || value.is_number()) SetKey(record, name, value.text());
    std::int64_t& highest = highest_[CounterName(record.kind, name, record.scope)];
    highest = std::max(highest, std::min<std::int64_t>(ParseInteger(value.text()).value_or(0),
                                                       std::int64_t{1} << 62));
  }
}

void Ledger::Remove(Record& record, bool is_own) {
  std::vector<std::size_t> numbers = by_parent_[ScopeName(record)];
  std::erase_if(numbers, [&](std::size_t it) { return records_.at(it).kind == record.kind; });
  numbers.push_back(record.number);
  for (const std::size_t number : numbers) {
    Record& removed = records_.at(number);
    removed.is_gone = true;
    removed.is_own_removal |= is_own;
    removed.body = Tree::Object();
    if (is_own) own_kinds.insert(removed.kind);
  }
}

std::int64_t Ledger::NextNumber(const std::string& kind, const std::string& field,
                                const Scope& scope) {
  return highest_[CounterName(kind, field, scope)] + 1;
}

}  // namespace tracelore::openapi
