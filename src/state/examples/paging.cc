#include "state/examples/paging.h"

#include <algorithm>

#include <ranges>
#include "base/text.h"
#include "state/values/fields.h"
#include "virtualize/lexicon.h"

namespace tracelore::state::examples {
namespace {

// Filters reach no deeper into a record.
constexpr int kFilterDepth = 3;

template <typename IsName>
const Datum* FindNumber(const Asked& asked, const IsName& is_name) {
  const auto found = std::ranges::find_if(asked.data, [&](const Datum& datum) {
    return datum.part != Datum::Part::kHeader && datum.part != Datum::Part::kPath &&
           !datum.is_in_array && datum.text().size() < 10 && IsDigits(datum.text()) &&
           is_name(Normalised(datum.name));
  });
  return found == asked.data.end() ? nullptr : &*found;
}

std::size_t NumberIn(const Datum* datum, std::size_t otherwise) {
  return datum != nullptr ? ParseInteger(datum->text()).value_or(0) : otherwise;
}

bool NamesCursor(std::string_view name) { return HasWord(name, lexicon::kCursorWords); }

// The nearest to the root.
const Tree* FindField(const Tree& node, const std::string& name, int depth) {
  for (std::size_t i = 0; i < node.keys().size(); ++i) {
    if (node.items()[i].is_scalar() && Normalised(node.keys()[i]) == name) return &node.items()[i];
  }
  for (const Tree& child : node.items()) {
    if (depth <= 1 || !child.is_object()) continue;
    if (const Tree* found = FindField(child, name, depth - 1)) return found;
  }
  return nullptr;
}

bool HoldsText(const Tree& node, std::string_view text) {
  return Contains(node.text(), text) || std::ranges::any_of(node.items(), [&](const Tree& child) {
           return HoldsText(child, text);
         });
}

bool Rejects(const Datum& filter, const Record& record, const Situation& situation) {
  const std::string& wanted = filter.text();
  if (filter.part == Datum::Part::kPath || filter.part == Datum::Part::kHeader || wanted.empty() ||
      filter.is_per_call || !situation.asked->reads || NamesCursor(filter.name))
    return false;
  const std::string name = Normalised(filter.name);
  if (name == "prefix" || name == "startswith") {
    return std::ranges::none_of(record.keys,
                                [&](const Field& key) { return key.value.starts_with(wanted); });
  }
  if (const SharedRecord& named = situation.MentionOf(filter).record; named && named->is_born) {
    return record.parent != named->number && !record.IsLinkedTo(named->number) &&
           !record.HasKey(wanted) && !HoldsText(record.document(), wanted);
  }
  const Tree* field = FindField(record.document(), name, kFilterDepth);
  if (field == nullptr && name.ends_with('s'))
    field = FindField(record.document(), name.substr(0, name.size() - 1), kFilterDepth);
  if (field == nullptr || &filter == LimitOf(*situation.asked) || wanted == "all") return false;
  return std::ranges::count(Split(Lower(wanted), ","), Lower(field->text())) == 0;
}

bool IsInScope(const Record& record, const Situation& situation) {
  for (const SharedRecord& owner : std::views::reverse(situation.chain)) {
    const Record& scope = *owner;
    if (!scope.is_born && !record.kind.starts_with(scope.kind)) continue;
    return record.address.starts_with(scope.address + "/") || record.parent == scope.number ||
           record.IsLinkedTo(scope.number);
  }
  return true;
}

}  // namespace

bool IsCursor(const Tree& item, const Asked& asked) {
  return std::ranges::any_of(asked.data, [&](const Datum& datum) {
    return datum.part == Datum::Part::kQuery &&
           (NamesCursor(datum.name) || HasWord(datum.name, {"before"})) &&
           std::ranges::count(OwnKeys(item), datum.text(), &Field::value) > 0;
  });
}

const Datum* LimitOf(const Asked& asked) {
  return FindNumber(asked, [](const std::string& name) {
    return IsOneOf(name, lexicon::kLimitFields) ||
           (name.starts_with("max") && !Contains(name, "age") && !Contains(name, "wait")) ||
           name == "maxnumberofmessages";
  });
}

const Datum* PageNumberOf(const Asked& asked) {
  return FindNumber(asked,
                    [](const std::string& name) { return IsOneOf(name, lexicon::kPageFields); });
}

std::vector<Hash> FiltersAgainst(const Record& record, const Situation& situation) {
  std::vector<Hash> fields;
  for (const Datum& filter : situation.asked->data) {
    if (Rejects(filter, record, situation)) fields.push_back(filter.field);
  }
  return fields;
}

bool Belongs(const Record& record, const Situation& situation, const std::vector<Hash>& ignored) {
  return record.alive && IsInScope(record, situation) &&
         std::ranges::none_of(situation.asked->data, [&](const Datum& filter) {
           return std::ranges::count(ignored, filter.field) == 0 &&
                  Rejects(filter, record, situation);
         });
}

std::vector<const Record*> ListedKinds(const Listing& listing, const Situation& situation) {
  std::vector<const Record*> records;
  for (const auto& [kind, item] : listing.items) {
    for (const RecordNumber number : situation.records->OfKind(kind)) {
      const Record* record = situation.Find(number);
      if (record != nullptr && record->is_born && record->alive) records.push_back(record);
    }
  }
  std::ranges::sort(records, {}, &Record::number);
  if (listing.order == Order::kNewestFirst) std::ranges::reverse(records);
  if (listing.order == Order::kByKey) {
    std::ranges::stable_sort(records, {}, [](const Record* record) -> const std::string& {
      return record->keys[0].value;
    });
  }
  return records;
}

std::optional<Page> PageOf(const Situation& situation, const Customs& customs) {
  const auto listing = customs.main_listings.find(situation.variant);
  if (listing == customs.main_listings.end()) return std::nullopt;
  Page page{.limit = NumberIn(LimitOf(*situation.asked), 0)};
  if (page.limit == 0) return std::nullopt;
  std::vector<const Record*> all = ListedKinds(*listing->second, situation);
  std::erase_if(all, [&](const Record* record) { return !Belongs(*record, situation); });

  const Datum* offset = FindNumber(*situation.asked, [](const std::string& name) {
    return IsOneOf(name, lexicon::kOffsetFields);
  });
  page.skipped =
      NumberIn(offset, 0) +
      (std::max<std::size_t>(NumberIn(PageNumberOf(*situation.asked), 1), 1) - 1) * page.limit;
  for (const Datum& datum : situation.asked->data) {
    if (datum.part == Datum::Part::kHeader || !NamesCursor(datum.name)) continue;
    const Mention& mention = situation.MentionOf(datum);
    const auto last = std::ranges::find_if(all, [&](const Record* record) {
      return mention.record && mention.record->HasKey(datum.text())
                 ? record->number == mention.record->number
                 : record->number == mention.last_listed;
    });
    if (last != all.end()) page.skipped = last - all.begin() + 1;
    // A token that is a small number is an offset.
    if (HasWord(datum.name, {"token"}) && IsDigits(datum.text()) && !IsTelling(datum.text()))
      page.skipped = NumberIn(&datum, 0);
  }
  page.total = all.size();
  page.has_more = page.skipped + page.limit < page.total;
  for (std::size_t i = page.skipped; i < std::min(page.total, page.skipped + page.limit); ++i)
    page.records.push_back(all[i]);
  return page;
}

}  // namespace tracelore::state::examples
