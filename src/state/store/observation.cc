// What the store learns from a response.
#include "base/text.h"
#include "state/store/bookkeeping.h"
#include "state/store/store.h"
#include "traffic/message/message.h"

namespace tracelore::state {

Match Store::Identify(Pool& pool, Value node, std::string_view name, const Environment& environment,
                      const Record* enclosing) const {
  const std::array likely = {enclosing, environment.focus(), environment.Find({Role::kWas})};
  return matcher_.Find(pool, history_, environment.moment(), node, likely, name);
}

void Store::Sight(Pool& pool, Value node, Place place, const Environment& environment,
                  const Record* enclosing, std::vector<Sighting>& sightings) const {
  const Match match = node->is_object() && !IsCallEnvelope(node)
                          ? Identify(pool, node, place.text(), environment, enclosing)
                          : Match();
  const bool is_seen =
      match.record != nullptr && (match.direct_fields > 0 || place.text().ends_with('*'));
  if (is_seen) {
    sightings.push_back(
        {place, node, match, enclosing != nullptr && enclosing->id == match.record->id});
  }
  for (std::size_t i = 0; i < node->items.size(); ++i) {
    if (!node->items[i]->is_container()) continue;
    Sight(
        pool, node->items[i],
        node->is_object() ? MemberPlace(pool, place, node->keys[i]) : ElementPlace(pool, place, i),
        environment, is_seen ? match.record : enclosing, sightings);
  }
}

// `node` is the part of the response that shows the record; null if no part does.
void Store::Show(Pool& pool, RecordId id, const Facts& fields, Value node) {
  const Record& latest = history_.Latest(id);
  Facts variable = fields;
  variable.EraseIf([](const Facts::Fact& fact) {
    return !fact.value->has_digit && !fact.value->looks_generated;
  });
  const auto change = std::ranges::find(changes_, id, &Change::record);
  const auto is_known = [&](const Facts::Fact& fact) {
    return latest[Section::kSince].Get(fact.name) == fact.value;
  };
  if (change == changes_.end() && std::ranges::all_of(variable, is_known)) return;
  Record record = latest;
  record.Merge(Section::kShown, variable);
  record.Merge(Section::kSince, variable);
  if (change != changes_.end()) {
    record.Merge(Section::kAnswered, fields);
    if (change->type == Change::Type::kCreated)
      record.Put(Section::kBorn, variable.Updated(record[Section::kBorn]));
    for (const Value item : node != nullptr ? node->items : std::vector<Value>()) {
      if (item->looks_generated && !item->has_number()) matcher_.Index(pool, id, item, false);
    }
  }
  history_.Put(std::move(record));
  changed_ = true;
}

bool Store::IsLatest(const Record* record) const {
  return record != nullptr && record->written == history_.Latest(record->id).written;
}

// A response is about the record in focus, unless it clearly shows another.
void Store::ShowSubject(Pool& pool, Value response, const Record* subject,
                        const std::vector<Sighting>& sightings) {
  if (!IsLatest(subject)) return;
  const auto shows_subject = [&](const Sighting& sighting) {
    return sighting.match.record->id == subject->id;
  };
  if (!sightings.empty() && !shows_subject(sightings.front()) &&
      !Contains(sightings.front().place.text(), "*"))
    return;
  const bool is_written = std::ranges::count(changes_, subject->id, &Change::record) > 0;
  if (!is_written && !sightings.empty() && std::ranges::none_of(sightings, shows_subject)) return;
  Value body = BodyOf(response);
  if (body != nullptr && IsCallEnvelope(body) && Unwrapped(body)->is_object())
    body = Unwrapped(body);
  Facts fields =
      ByShortName(pool, response->Member("headers"))
          .Updated(ByShortName(pool, body, /*enter_arrays=*/is_written && sightings.empty()));
  if (body != nullptr && body->is_text_or_number() && is_written)
    fields.Set(pool.String("body"), body);
  Show(pool, subject->id, fields, Unwrapped(body));
}

// A key that is handed out with a record, such as a receipt, names that record from now on.
void Store::Take(Pool& pool, const ParsedRequest& request, const Sighting& sighting) {
  const OperationSchema& operation = schema_->operations[request.operation];
  Record record = history_.Latest(sighting.match.record->id);
  for (const KeySource& source : operation.key_sources) {
    const bool is_here = source.in_response && source.place.parent() == sighting.place.text();
    const Value key = is_here ? sighting.node->Member(LastName(source.place.text())) : nullptr;
    if (key != nullptr && source.domain != record.kind)
      directory_.SetKey(record.id, {source.domain, key});
  }
  Facts own = record[Section::kOwn];
  NoteEvent(pool, operation.label, request.time, history_.moment(), {}, own);
  record.Put(Section::kOwn, std::move(own));
  Commit(pool, std::move(record));
  changed_ = true;
}

// Enough for a resource that advances as it is polled, and bounded for one that does not.
void Store::CountRead(Pool& pool, RecordId id) {
  constexpr double kMaxReads = 20;
  const Record& latest = history_.Latest(id);
  const Value name = pool.String("reads");
  const Value reads = latest[Section::kOwn].Get(name);
  if (!latest.alive || (reads != nullptr && reads->number >= kMaxReads)) return;
  Record record = latest;
  Facts own = record[Section::kOwn];
  Increase(pool, own, name, 1);
  record.Put(Section::kOwn, std::move(own));
  history_.Put(std::move(record));
  changed_ = true;
}

// Counters that belong to the whole service show as the last number answered under a name.
void Store::Register(Pool& pool, const ParsedRequest& request, const std::vector<Leaf>& leaves) {
  const Facts& old = history_.Totals(history_.moment())[Section::kOwn];
  Facts totals = old;
  for (const Leaf& leaf : leaves) {
    if (leaf.element != nullptr || !IsDigits(leaf.value->text) || leaf.value->has_time() ||
        leaf.place.depth() > 3 || leaf.place.in_headers()) {
      continue;
    }
    const std::string name = LastName(leaf.place.text());
    // An echo of the request, such as the id of a call, is no counter.
    if (request.facts.Get(leaf.place.name()) == leaf.value) continue;
    if (!NamesId(name)) totals.Set(pool.String("last." + name), leaf.value);
  }
  if (totals == old) return;
  history_.PutTotals(std::move(totals));
  changed_ = true;
}

std::vector<Store::Sighting> Store::Observe(Pool& pool, const ParsedRequest& request,
                                            Value response, const Environment& after) {
  const Value body = BodyOf(response);
  history_.Advance();
  const std::vector<Leaf> leaves = ResponseLeaves(pool, response);
  directory_.AdoptKeys(request, leaves, true, changes_);
  for (const Change& change : changes_) {
    Record record = history_.Latest(change.record);
    IndexKeys(pool, record);
    history_.Put(std::move(record));
  }
  std::vector<Sighting> sightings;
  if (body != nullptr && body->is_container())
    Sight(pool, body, Place(response->keys.front()), after, nullptr, sightings);
  ShowSubject(pool, response, after.focus(), sightings);
  for (const Sighting& sighting : sightings) {
    if (sighting.repeats_enclosing || !IsLatest(sighting.match.record)) continue;
    Show(pool, sighting.match.record->id, ByShortName(pool, sighting.node), sighting.node);
    if (takes_) Take(pool, request, sighting);
  }
  if (changes_.empty() && IsLatest(after.focus())) CountRead(pool, after.focus()->id);
  Register(pool, request, leaves);
  return sightings;
}

}  // namespace tracelore::state
