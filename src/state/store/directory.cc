#include "state/store/directory.h"

#include <algorithm>
#include <ranges>

namespace tracelore::state {
namespace {

using Verb = Effect::Verb;

// Of the records that have had one key, only the latest are considered.
constexpr std::size_t kMaxHolders = 64;

// Whether the reference names a folder, and not a sibling such as the source of a copy.
bool IsAbove(const Reference& reference, const Directory::Entry& entry) {
  const std::size_t depth = reference.scope->items.size();
  return entry.scope != nullptr && entry.scope->items.size() > depth &&
         entry.scope->items[depth]->loose == reference.leaf.value->loose;
}

// A comment made under /repos/a/issues/1 may be addressed under /repos/a.
bool Compatible(Value a, Value b) {
  if (a == nullptr || b == nullptr) return true;
  const auto [own, other] = std::ranges::mismatch(a->items, b->items);
  return own == a->items.end() || other == b->items.end();
}

}  // namespace

Directory::Directory(const Schema& schema) : schema_(&schema) {
  for (const Seed& seed : schema.seeds) {
    entries_.Add({seed.kind, seed.scope});
    SetKey(static_cast<RecordId>(entries_.size() - 1), {seed.kind, seed.key});
  }
  entries_.Freeze();
  holders_.Freeze();
}

RecordId Directory::Find(Key key, Value scope, bool in_path, RecordId before) const {
  RecordId best = kNoRecord;
  int best_rank = -1;
  std::size_t considered = 0;
  for (const RecordId record : Holders(key) | std::views::reverse) {
    const Entry& entry = entries_[record];
    const bool in_scope = Compatible(entry.scope, scope);
    if (record >= before || (in_path && !in_scope)) continue;
    const int rank =
        (entry.kind == key.domain ? 4 : 0) + (in_scope ? 2 : 0) + (entry.alive ? 1 : 0);
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(record, rank);
    if (++considered == kMaxHolders) break;
  }
  return best;
}

// A guest's token may be carried by the guest's cart, and then belongs to no account.
RecordId Directory::AccountOf(RecordId login) const {
  return login != kNoRecord && entries_[login].kind->text.starts_with(kLoginKind)
             ? entries_[login].owner
             : kNoRecord;
}

// Each account has a current record of its own.
Directory::Key Directory::KeyOf(const Reference& reference) const {
  const Value domain = reference.slot->domain;
  if (!reference.slot->is_current()) return {domain, reference.leaf.value};
  const RecordId login = reference.login != nullptr
                             ? Find({reference.login->domain, reference.leaf.value}, nullptr, false)
                             : kNoRecord;
  const RecordId owner = AccountOf(login);
  return {domain, owner != kNoRecord && !entries_[owner].keys.empty()
                      ? entries_[owner].keys.front().value
                      : domain};
}

RecordId Directory::Find(const Reference& reference) const {
  return Find(KeyOf(reference), reference.scope, reference.in_path);
}

RecordId Directory::FindOwn(const Reference& reference) const {
  const RecordId record = Find(reference);
  return record != kNoRecord &&
                 (entries_[record].kind == reference.slot->domain || reference.slot->is_current())
             ? record
             : kNoRecord;
}

RecordId Directory::Twin(const ParsedRequest& request) const {
  std::vector<RecordId> named;
  for (const Reference& reference : request.references) {
    if (!reference.slot->is_credential) named.push_back(Find(reference));
  }
  if (named.size() < 2 || named.size() > 4 || std::ranges::count(named, kNoRecord) > 0)
    return kNoRecord;
  for (const RecordId some : named) {
    for (const RecordId record :
         entries_[some].dependants | std::views::reverse | std::views::take(kMaxHolders)) {
      const auto is_joined = [&](RecordId other) {
        const auto recent =
            entries_[other].dependants | std::views::reverse | std::views::take(kMaxHolders);
        return IsChild(record, other) || std::ranges::count(recent, record) > 0;
      };
      if (entries_[record].alive && std::ranges::all_of(named, is_joined)) return record;
    }
  }
  return kNoRecord;
}

std::span<const RecordId> Directory::Holders(Key key) const {
  return holders_[{key.domain, key.value->loose}];
}

void Directory::SetKey(RecordId record, Key key) {
  key.value = key.value->loose;
  auto& keys = entries_.Edit(record).keys;
  const auto old = std::ranges::find(keys, key.domain, &Key::domain);
  if (old == keys.end()) {
    keys.push_back(key);
  } else {
    if (old->value == key.value) return;
    auto& holders = holders_.Edit({old->domain, old->value});
    holders.erase(std::ranges::find(holders, record));
    *old = key;
  }
  holders_.Edit({key.domain, key.value}).push_back(record);
}

void Directory::NoteDependence(const ParsedRequest& request, const Change& change) {
  for (const Reference& reference : request.references) {
    if (&reference == change.reference || reference.leaf.place.in_headers()) continue;
    const RecordId other = Describes(reference.leaf, change) ? Find(reference) : kNoRecord;
    if (other == kNoRecord || other == change.record) continue;
    if (change.type == Change::Type::kCreated) entries_.Edit(change.record).owner = other;
    if (other != FindOwn(reference)) continue;
    const bool is_parent = reference.in_path && change.type == Change::Type::kCreated &&
                           (entries_[other].kind != entries_[change.record].kind ||
                            IsAbove(reference, entries_[change.record]));
    Entry& named = entries_.Edit(other);
    (is_parent ? named.children : named.dependants).push_back(change.record);
  }
}

void Directory::Create(Value kind, const ParsedRequest& request, Change change,
                       std::vector<Change>& changes) {
  const Reference* named = change.reference;
  change.type = Change::Type::kCreated;
  change.record = static_cast<RecordId>(entries_.size());
  entries_.Add({kind, named != nullptr ? named->scope : request.variables});
  if (!changes.empty() && entries_[changes.front().record].kind != kind)
    entries_.Edit(change.record).owner = changes.front().record;
  NoteDependence(request, change);
  if (named != nullptr) SetKey(change.record, KeyOf(*named));
  changes.push_back(change);
}

void Directory::Delete(Change change, bool cascade, std::vector<Change>& changes) {
  change.type = Change::Type::kDeleted;
  for (std::vector<Change> doomed = {change}; !doomed.empty();) {
    const Change next = doomed.back();
    doomed.pop_back();
    Entry& entry = entries_.Edit(next.record);
    if (!std::exchange(entry.alive, false)) continue;
    changes.push_back(next);
    const auto condemn = [&](RecordId record) {
      doomed.push_back({.type = Change::Type::kDeleted, .record = record, .indirect = true});
    };
    std::ranges::for_each(entry.children, condemn);
    if (cascade) std::ranges::for_each(entry.dependants, condemn);
  }
}

void Directory::DeletePrefixed(Pool& pool, const Reference& reference,
                               std::vector<Change>& changes) {
  const auto plain = [&](Value key) {
    const Value decoded = Decoded(pool, key);
    return std::string_view((decoded != nullptr ? decoded : key)->text);
  };
  const std::string_view prefix = plain(reference.leaf.value);
  for (RecordId record = 0; record < entries_.size(); ++record) {
    const bool matches = std::ranges::any_of(entries_[record].keys, [&](const Key& key) {
      return key.domain == reference.slot->domain && plain(key.value).starts_with(prefix);
    });
    if (matches) Delete({.record = record, .indirect = true}, false, changes);
  }
}

void Directory::ApplyToRecord(Pool& pool, const Effect& effect, const ParsedRequest& request,
                              const Reference& reference, std::vector<Change>& changes) {
  Change change{.record = Find(reference),
                .reference = &reference,
                .element = reference.leaf.element,
                .index = reference.leaf.index};
  const bool exists = change.record != kNoRecord;
  if (effect.verb == Verb::kDeletePrefix) return DeletePrefixed(pool, reference, changes);
  if (effect.deletes()) {
    if (exists) Delete(change, effect.verb == Verb::kCascade, changes);
    return;
  }
  for (const Reference& other : request.references) {
    if (other.slot->place == effect.source) change.source = Find(other);
  }
  // A key that some other kind of record merely carries does not make that record the target.
  const bool is_target = exists && entries_[change.record].alive &&
                         (effect.kind == nullptr || entries_[change.record].kind == effect.kind);
  if (effect.may_create() && !is_target) {
    Create(effect.kind != nullptr ? effect.kind : reference.slot->domain, request, change, changes);
  } else if (exists) {
    if (effect.verb == Verb::kUnlink) change.type = Change::Type::kUnlinked;
    if (effect.verb == Verb::kReplace || effect.copies()) change.type = Change::Type::kReplaced;
    NoteDependence(request, change);
    changes.push_back(change);
  }
  if (effect.verb == Verb::kRelease && exists)
    SetKey(change.record, {reference.slot->domain, pool.String("")});
  if (effect.verb == Verb::kMove && change.source != kNoRecord && change.source != change.record) {
    Delete({.record = change.source, .indirect = true}, false, changes);
  }
}

void Directory::Apply(Pool& pool, const Effect& effect, const ParsedRequest& request,
                      std::vector<Change>& changes) {
  if (effect.verb == Verb::kTake) return;
  if (effect.has_slot()) {
    bool named = false;
    for (const Reference& reference : request.references) {
      if (reference.slot->place != effect.target) continue;
      named = true;
      ApplyToRecord(pool, effect, request, reference, changes);
    }
    if (!named && effect.may_create() && effect.kind != nullptr)
      Create(effect.kind, request, {}, changes);
    return;
  }
  const RecordId twin = effect.verb == Verb::kAccumulate ? Twin(request) : kNoRecord;
  if (twin != kNoRecord && entries_[twin].kind == effect.kind) {
    changes.push_back({.record = twin, .accumulates = true});
  } else if (!effect.target.is_set()) {
    Change change;
    for (const Reference& other : request.references) {
      if (other.slot->place == effect.source) change.source = Find(other);
    }
    Create(effect.kind, request, change, changes);
  } else {
    CreateEach(effect, request, changes);
  }
}

void Directory::CreateEach(const Effect& effect, const ParsedRequest& request,
                           std::vector<Change>& changes) {
  int last = -1;
  for (const Leaf& leaf : request.leaves) {
    if (leaf.element == nullptr || leaf.index == last ||
        !leaf.place.text().starts_with(effect.target.text()))
      continue;
    last = leaf.index;
    Create(effect.kind, request, {.element = leaf.element, .index = leaf.index}, changes);
  }
}

void Directory::Adopt(const KeySource& source, const Leaf& leaf,
                      const std::vector<Change>& changes) {
  // A batch is in order, so the record of an element is usually at that element's index.
  const auto first = std::cmp_less(leaf.index, changes.size()) &&
                             changes[leaf.index].index == leaf.index && leaf.index > 0
                         ? changes.begin() + leaf.index
                         : changes.begin();
  const auto fits = [&](const Change& c) {
    return c.type != Change::Type::kDeleted && Describes(leaf, c);
  };
  auto change = std::find_if(first, changes.end(), [&](const Change& c) {
    return fits(c) && entries_[c.record].kind == source.domain;
  });
  if (change == changes.end()) change = std::find_if(first, changes.end(), fits);
  if (change == changes.end()) return;
  const Entry& entry = entries_[change->record];
  const bool is_main = source.domain == entry.kind;
  const bool renames = !source.in_response && change->type == Change::Type::kUpdated &&
                       leaf.element == nullptr &&
                       Find({source.domain, leaf.value}, entry.scope, true) == kNoRecord;
  if (is_main && !renames && std::ranges::count(entry.keys, entry.kind, &Key::domain) > 0) return;
  // A list in the response shows older records beside the new one.
  const RecordId holder = Find({source.domain, leaf.value}, entry.scope, true);
  const bool is_taken = holder != kNoRecord && entries_[holder].kind == source.domain &&
                        (!is_main || (source.in_response && leaf.element != nullptr &&
                                      change->element == nullptr && entries_[holder].alive));
  if (!is_taken) SetKey(change->record, {source.domain, leaf.value});
}

void Directory::AdoptKeys(const ParsedRequest& request, const std::vector<Leaf>& leaves,
                          bool in_response, const std::vector<Change>& changes) {
  for (const KeySource& source : schema_->operations[request.operation].key_sources) {
    for (const Leaf& leaf : leaves) {
      if (source.in_response == in_response && leaf.place == source.place &&
          !leaf.value->text.empty())
        Adopt(source, leaf, changes);
    }
  }
}

}  // namespace tracelore::state
