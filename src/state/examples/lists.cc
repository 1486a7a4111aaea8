#include "state/examples/adaptation.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "state/examples/paging.h"
#include "virtualize/lexicon.h"

namespace tracelore::state::examples {
namespace {

// The items of a list inside an item of a list are left as they are.
constexpr int kMaxListDepth = 1;

// What tells the records that a list leaves out, where no filter explains that.
Hash PastOf(const Record& record) {
  Hash past = HashOf(record.kind);
  for (const SharedEvent& event : record.events) past = HashOf(past, event->variant);
  return past;
}

bool Has(const std::vector<const Record*>& records, const Record* wanted) {
  return wanted != nullptr && std::ranges::any_of(records, [&](const Record* record) {
           return record->number == wanted->number;
         });
}

// The records of the session that a read of a collection is about, whatever the recordings list.
std::vector<const Record*> InCollection(const Situation& situation) {
  std::vector<const Record*> records;
  // Procedures that share an address make records of many kinds.
  if (situation.route().is_procedure) return records;
  for (const RecordNumber number : situation.records->Inside(situation.target->address)) {
    if (const Record* record = situation.Find(number)) records.push_back(record);
  }
  // Those that joined it, as by PUT /groups/1/users/2.
  for (const SharedEvent& event : situation.subject().events) {
    const std::vector<std::string>& steps = event->asked->route->steps;
    const bool is_below =
        event->asked->route->ends_in_key() && !situation.chain.empty() &&
        std::ranges::equal(std::span(steps).first(steps.size() - 1), situation.route().steps);
    for (const auto& [place, number] : event->named) {
      const Record* record = situation.Find(number);
      if (is_below && record->IsLinkedTo(situation.subject().number) && !Has(records, record))
        records.push_back(record);
    }
  }
  std::erase_if(records, [](const Record* record) { return !record->is_born || !record->alive; });
  return records;
}

std::vector<const Record*> Eligible(const Listing* listing, bool is_collection,
                                    const Situation& situation) {
  std::vector<const Record*> records;
  if (listing != nullptr) records = ListedKinds(*listing, situation);
  for (const Record* record :
       is_collection ? InCollection(situation) : std::vector<const Record*>()) {
    if (listing == nullptr || !listing->items.contains(record->kind)) records.push_back(record);
  }
  std::erase_if(records, [&](const Record* record) {
    return std::ranges::count(situation.chain, record->number, &Record::number) > 0;
  });
  return records;
}

std::size_t CountBelow(const Situation& situation) {
  return std::ranges::count_if(situation.records->Below(situation.subject().number),
                               [&](RecordNumber number) {
                                 const Record* record = situation.Find(number);
                                 return record != nullptr && record->is_born && record->alive;
                               });
}

}  // namespace

// The live records that the list shows. `shown` are those that the example's did.
std::vector<const Record*> Adaptation::Members(const Listing* listing, bool is_collection,
                                               const std::vector<const Record*>& shown) {
  const std::optional<Page> old_page = depth_ == 0 ? PageOf(old_, customs_) : std::nullopt;
  const std::optional<Page> page = depth_ == 0 ? PageOf(live_, customs_) : std::nullopt;
  const auto number = [](const Record* record) { return record->number; };
  if (page && listing == customs_.main_listings.at(live_.variant) &&
      (old_page ? std::ranges::equal(old_page->records, shown, {}, number, number)
                : page->has_more || page->skipped > 0)) {
    if (old_page) counts_.emplace_back(old_page->total, page->total);
    has_more_ = page->has_more;
    page_end_ = page->skipped + page->records.size();
    return page->records;
  }

  // A filter that would keep out what the example showed does not mean what it seems to.
  std::vector<Hash> ignored;
  for (const Record* record : shown)
    std::ranges::copy(FiltersAgainst(*record, old_), std::back_inserter(ignored));
  absl::flat_hash_set<Hash> hidden;
  for (const Record* record : Eligible(listing, is_collection, old_)) {
    if (!Has(shown, record) && Belongs(*record, old_, ignored)) hidden.insert(PastOf(*record));
  }
  for (const Record* record : shown) {
    if (!old_page) hidden.erase(PastOf(*record));
  }

  std::vector<const Record*> members;
  // Those that stay keep the example's order.
  for (const Record* old : shown) {
    const Record* now = renaming_.CounterpartOf(*old);
    if (now != nullptr && now->alive >= old->alive && !Has(members, now) &&
        (!Belongs(*old, old_, ignored) || Belongs(*now, live_, ignored)))
      members.push_back(now);
  }
  const std::size_t kept = members.size();
  const std::vector<const Record*> eligible = Eligible(listing, is_collection, live_);
  for (const Record* now : eligible) {
    const Record* old = renaming_.OriginalOf(*now);
    const bool is_left_out = old != nullptr && old->alive && Belongs(*old, old_, ignored) &&
                             PastOf(*old) == PastOf(*now);
    const bool is_kept = Has({members.begin(), members.begin() + kept}, now);
    if (!is_kept && !is_left_out && !hidden.contains(PastOf(*now)) && Belongs(*now, live_, ignored))
      members.push_back(now);
  }
  if (members.size() > kept && kept > 0) {
    absl::flat_hash_map<RecordNumber, std::size_t> rank;
    for (const Record* record : eligible) rank.try_emplace(record->number, rank.size());
    std::ranges::stable_sort(members, {},
                             [&](const Record* record) { return rank[record->number]; });
  }
  return members;
}

Tree Adaptation::MakeItem(const Record& record, const Tree& list, std::string_view name,
                          const Listing* listing) {
  const Record* original = renaming_.OriginalOf(record);
  Listing::Item model{nullptr, nullptr};
  int best = 0;
  for (const Tree& item : list.items()) {
    const Record* old = example_.IdentifyItem(item);
    if (old == nullptr || old->kind != record.kind || old_.Find(old->number) == nullptr) continue;
    const int fit = original != nullptr && original->number == old->number ? 3
                    : PastOf(*old) == PastOf(record)                       ? 2
                                                                           : 1;
    if (fit > best) std::tie(model, best) = std::pair(Listing::Item{&example_, &item}, fit);
  }
  if (model.node == nullptr && listing != nullptr && listing->items.contains(record.kind))
    model = listing->items.at(record.kind);
  const Record* old =
      model.node == nullptr
          ? nullptr
          : model.example->situation.Find(model.example->IdentifyItem(*model.node)->number);
  if (old == nullptr) return record.Visible();
  Adaptation item(*this, *model.example, *old, record);
  return item.Make(*model.node, name, {});
}

// What the collection held before any write, where the example does not show that.
void Adaptation::AddStock(Tree& items) const {
  const auto add = [&](const Tree& item) {
    const Record seed{.address = live_.target->address + "/", .merged = {SharedTree(), &item}};
    const Record* known = live_.records->IdentifyItem(item, live_.moment);
    if (item.is_object() && (known == nullptr || (known->alive && !known->is_born)) &&
        FiltersAgainst(seed, live_).empty())
      items.Push(item);
  };
  if (const auto stock = customs_.stock.find(live_.target->address);
      stock != customs_.stock.end()) {
    for (const Tree* item : stock->second) add(*item);
  } else if (!live_.chain.empty()) {
    const Tree& part = live_.subject().document()[live_.route().steps.back()];
    if (part.is_array()) std::ranges::for_each(part.items(), add);
  }
}

// The items that are no records of the example's session, and still belong. Its records go to
// `shown`.
Tree Adaptation::OtherItems(const Tree& node, std::string_view name, bool is_collection,
                            std::vector<const Record*>& shown) {
  Tree others = Tree::Array();
  const bool is_borrowed = closeness_ == Closeness::kBorrowed;
  for (const Tree& item : node.items()) {
    const Record* record = example_.IdentifyItem(item);
    const Record* before = record != nullptr ? old_.Find(record->number) : nullptr;
    if (before != nullptr && before->is_born) {
      shown.push_back(before);
      continue;
    }
    const Record* now = live_.records->IdentifyItem(item, live_.moment);
    const bool is_gone = now != nullptr && !now->is_born && !now->alive && !now->events.empty() &&
                         (before == nullptr || before->alive);
    const bool is_of_other = is_collection && live_.subject().is_born != old_.subject().is_born;
    // What another recorded test had left there, this session may have made itself.
    const bool is_own = now != nullptr && now->is_born && before == nullptr && record == nullptr &&
                        LooksMadeUp(now->keys.front().value) &&
                        item[now->keys.front().name].text() == now->keys.front().value;
    if (!is_gone && !is_own && !is_borrowed && !is_of_other)
      others.Push(MakeOther(item, name, now));
    // No recording shows the pages after it, and a client must not go round in circles.
    if (is_collection && IsCursor(item, *live_.asked) && !IsCursor(item, *old_.asked)) {
      others = Tree::Array();
      has_more_ = false;
    }
  }
  return others;
}

// Keeps the example's items that still belong, and adds the live records that it lacks.
std::optional<Tree> Adaptation::MakeList(const Tree& node, std::string_view name) {
  const Listing* listing = customs_.FindListing(old_.variant, name);
  const bool is_borrowed = closeness_ == Closeness::kBorrowed;
  const bool is_collection = depth_ == 0 && live_.asked->reads && !live_.route().ends_in_key() &&
                             &node == MainList(example_.answered->body);
  if ((listing == nullptr && !is_collection) || depth_ >= kMaxListDepth) return std::nullopt;
  if (is_borrowed && is_collection) listing = nullptr;

  std::vector<const Record*> shown;
  Tree others = OtherItems(node, name, is_collection, shown);
  // Its items are not one for each record, so it is no list of those.
  if (absl::flat_hash_set<const Record*>(shown.begin(), shown.end()).size() < shown.size())
    return std::nullopt;
  const bool asks_other =
      is_collection && old_.asked->query != live_.asked->query && closeness_ >= Closeness::kNear;
  if (is_collection && (is_borrowed || (asks_other && others.size() == 0 && !has_more_)))
    AddStock(others);
  // A list inside a record that is not a collection holds what the client put there.
  if (!is_collection && !old_.asked->reads && !old_.route().is_procedure &&
      SentList(name) != nullptr)
    return ListOfSent(node, name, listing);

  const std::vector<const Record*> members = Members(listing, is_collection, shown);
  Tree items = Tree::Array();
  const bool is_unchanged =
      others.size() + shown.size() == node.size() &&
      std::ranges::equal(shown, members, [&](const Record* old, const Record* now) {
        return renaming_.CounterpartOf(*old) == now;
      });
  const bool has_own_first = listing != nullptr && listing->order == Order::kNewestFirst;
  std::size_t next_other = 0;
  std::size_t next_member = 0;
  for (const Tree& item : node.items()) {
    if (!is_unchanged) break;
    const bool is_member = Has(shown, example_.IdentifyItem(item));
    items.Push(is_member ? MakeItem(*members[next_member++], node, name, listing)
                         : std::move(others.items()[next_other++]));
  }
  if (is_unchanged) return items;
  for (const Record* record : members) items.Push(MakeItem(*record, node, name, listing));
  std::vector<Tree>& all = items.items();
  all.insert(has_own_first ? all.end() : all.begin(), std::move_iterator(others.items().begin()),
             std::move_iterator(others.items().end()));
  if (const Datum* limit = LimitOf(*live_.asked);
      limit != nullptr && is_collection && limit->text() != "0")
    items.items().resize(std::min<std::size_t>(items.size(), *ParseInteger(limit->text())));
  counts_.emplace_back(node.size(), items.size());
  return items;
}

// An item that was there before, as the live session has left it.
Tree Adaptation::MakeOther(const Tree& item, std::string_view name, const Record* now) {
  if (now == nullptr || now->is_born || !now->sent) {
    return Make(item, name, {});
  }
  Tree changed = item;
  for (std::size_t i = 0; i < changed.keys().size(); ++i) {
    if (const Tree& value = now->document()[changed.keys()[i]]; !value.absent())
      changed.items()[i] = value;
  }
  return changed;
}

// Null unless both requests have an array of that name.
const Tree* Adaptation::SentList(std::string_view name) const {
  return old_fields_[name].is_array() && live_fields_[name].is_array() ? &live_fields_[name]
                                                                       : nullptr;
}

std::optional<Tree> Adaptation::ListOfSent(const Tree& node, std::string_view name,
                                           const Listing* listing) {
  Tree items = Tree::Array();
  for (const Tree& sent : SentList(name)->items()) {
    const Record* record = live_.records->Identify(sent, live_.moment);
    for (const Datum& datum : live_.asked->data) {
      if (datum.name == name && datum.text() == sent.text() && live_.MentionOf(datum).record)
        record = live_.MentionOf(datum).record.get();
    }
    if (record == nullptr || !record->is_born) return std::nullopt;
    items.Push(MakeItem(*record, node, name, listing));
  }
  return items;
}

void Adaptation::NoteMemberCount() {
  if (!old_.asked->reads || !old_.subject().is_born || !live_.subject().is_born ||
      closeness_ != Closeness::kNear)
    return;
  const std::size_t before = CountBelow(old_);
  if (before > 0 || old_.route().is_procedure) counts_.emplace_back(before, CountBelow(live_));
}

void Adaptation::Recount(Tree& node, std::string_view name) const {
  if (counts_.empty() && !has_more_) return;
  for (std::size_t i = 0; i < node.keys().size(); ++i) Recount(node.items()[i], node.keys()[i]);
  if (has_more_ && IsOneOf(node.text(), {"true", "false"}) && HasWord(name, lexicon::kMoreWords))
    node = TypedLike(*has_more_ ? "true" : "false", node);
  if (has_more_ && node.is_string() && NamesNextToken(name) &&
      (!*has_more_ || IsDigits(node.text())))
    node = *has_more_ ? std::to_string(page_end_) : "";
  if (node.is_string() && Contains(node.text(), "page=")) node = Repaged(node.text());
  if (!IsDigits(node.text()) || !NamesCount(name) || HasWord(name, {"page", "pages", "max"}))
    return;
  const auto fits = [&](const auto& count) { return node.text() == std::to_string(count.first); };
  // Where a page holds all, the total comes first, and the length of the page last.
  const auto count = HasWord(name, {"total"}) || std::ranges::count_if(counts_, fits) < 2
                         ? std::ranges::find_if(counts_, fits)
                         : std::ranges::find_if(counts_.begin() + 1, counts_.end(), fits);
  if (count != counts_.end()) node = TypedLike(Tree::Int(count->second), node);
}

// Links to other pages follow the live limit and page.
std::string Adaptation::Repaged(std::string link) const {
  const Datum* limit = LimitOf(*live_.asked);
  if (!has_more_ || limit == nullptr) return link;
  const Datum* page = PageNumberOf(*live_.asked);
  const Datum* old_page = PageNumberOf(*old_.asked);
  RE2::GlobalReplace(&link, "([?&]" + RE2::QuoteMeta(std::string(limit->name)) + "=)\\d+",
                     "\\1" + limit->text());
  const auto number = [](const Datum* datum) {
    return datum != nullptr ? *ParseInteger(datum->text()) : 1;
  };
  static const RE2 page_number(R"(([?&]page=)(\d{1,9}))");
  std::string shifted;
  re2::StringPiece rest(link);
  re2::StringPiece start;
  const char* done = link.data();
  for (std::int64_t old = 0; RE2::FindAndConsume(&rest, page_number, &start, &old);
       done = rest.data()) {
    const bool is_first = old == 1 && number(old_page) > 2;
    shifted.append(done, start.data() + start.size())
        .append(std::to_string(
            is_first ? 1 : std::max<std::int64_t>(1, old + number(page) - number(old_page))));
  }
  return shifted.append(done);
}

}  // namespace tracelore::state::examples
