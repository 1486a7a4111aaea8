// Looking at the store, and changing it by the effects of a request.
#include "state/store/store.h"

#include <fmt/core.h>

#include <map>

#include <ranges>
#include "base/text.h"
#include "state/store/bookkeeping.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

using Type = Change::Type;

// The links of a record are copied with each of its versions.
constexpr std::size_t kMaxLinks = 200;

Value Identity(Pool& pool, Value kind, RecordId id) {
  return pool.String(fmt::format("{}#{}", kind->text, id));
}

Value LinkName(Pool& pool, const Reference& reference) {
  if (reference.in_path || reference.slot->is_credential) return reference.slot->domain;
  const std::string& place = reference.leaf.place.text();
  std::string referent = Referent(place);
  // As in reviewer.id.
  if (referent.empty() && std::ranges::count(place, '.') > 1 && !place.starts_with("graphql.")) {
    referent = Referent(place.substr(0, place.rfind('.')));
  }
  return IsOneOf(referent, {"", "param", "data", "input"}) ? reference.slot->domain
                                                           : pool.String(referent);
}

// Whether the slot names once more the record that the request is about.
bool RepeatsSubject(const ParsedRequest& request, const Slot& slot) {
  const auto own = std::ranges::find(request.references, &slot, &Reference::slot);
  return own != request.references.end() && !slot.role.is(Role::kIt) && !own->in_path &&
         own->leaf.element != nullptr &&
         std::ranges::any_of(request.references, [&](const Reference& other) {
           return other.slot->role.is(Role::kIt) && other.slot->domain == slot.domain &&
                  other.leaf.value == own->leaf.value;
         });
}

// The key that a not-found answer would quote.
Value UnknownId(const Directory& directory, const ParsedRequest& request) {
  Value unknown = nullptr;
  for (const Reference& reference : request.references) {
    const RecordId named = directory.Find(reference);
    if ((named != kNoRecord && directory[named].alive) || reference.slot->is_credential ||
        reference.slot->is_current())
      continue;
    if (NamesId(reference.leaf.place.text())) return reference.leaf.value;
    if (unknown == nullptr) unknown = reference.leaf.value;
  }
  return unknown;
}

Facts OwnAmounts(const Record& record) {
  Facts fields = record[Section::kSent];
  fields.EraseIf([](const Facts::Fact& fact) { return Contains(fact.name->text, "."); });
  for (const auto& [name, value] : record[Section::kOwn]) {
    if (name->text.starts_with("is.")) fields.Set(name, value);
  }
  return Amounts(fields);
}

void NoteLinks(Pool& pool, const History& history, const Record& record, Facts& own) {
  own.EraseIf([](const Facts::Fact& fact) { return fact.name->text.starts_with("link"); });
  std::vector<Value> all;
  for (const Record::Link& link : record.links) {
    all.push_back(Identity(pool, history.Latest(link.target).kind, link.target));
    own.Set(pool.Dotted(pool.String("link"), link.name), all.back());
  }
  if (!all.empty()) own.Set(pool.String("links"), pool.Array(std::move(all)));
}

}  // namespace

Store::Store(Pool& pool, const Schema& schema, Deriver deriver, bool keeps_all)
    : schema_(&schema),
      deriver_(std::move(deriver)),
      directory_(schema),
      history_(keeps_all),
      matcher_(pool, schema) {
  for (RecordId id = 0; id < schema.seeds.size(); ++id) Plant(pool, schema.seeds[id], id);
  history_.Freeze();
  matcher_.Freeze();
}

void Store::Plant(Pool& pool, const Seed& seed, RecordId id) {
  Record record{.id = id, .kind = seed.kind};
  const SharedFacts shared = Share(ByShortName(pool, seed.fields));
  const Facts& fields = *shared;
  for (const Section section : {Section::kSent, Section::kFirst, Section::kAnswered, Section::kBorn,
                                Section::kShown, Section::kSince}) {
    record.sections.at(static_cast<std::size_t>(section)) = shared;
  }
  for (const auto& [name, value] : fields) {
    matcher_.Index(pool, id, value, false);
    const Record* other = Referent(name, value, history_.moment());
    if (other != nullptr)
      record.links.push_back({pool.String(state::Referent(name->text)), other->id});
  }
  Facts totals = history_.Totals(history_.moment())[Section::kOwn];
  const Value made = Increase(pool, totals, pool.Dotted(pool.String("made"), seed.kind), 1);
  history_.PutTotals(std::move(totals));
  Facts own;
  own.Set(pool.String("self"), Identity(pool, seed.kind, id));
  own.Set(pool.String("kind"), seed.kind);
  own.Set(pool.String("number"), made);
  own.Set(pool.String("order"), pool.Number(id));
  own.Set(pool.String("writes"), pool.Number(1));
  own.Set(pool.String("document"), seed.fields);
  own.Set(pool.String("seed"), pool.Bool(true));
  NoteLinks(pool, history_, record, own);
  record.Put(Section::kOwn, std::move(own));
  IndexKeys(pool, record);
  Commit(pool, std::move(record));
}

const Record* Store::Referent(Value name, Value value, int moment) const {
  const auto domain = schema_->references.find(name);
  if (domain == schema_->references.end() || value->is_container()) return nullptr;
  return history_.At(
      directory_.Find({domain->second, value}, nullptr, false, history_.CountAt(moment)), moment);
}

const Record* Store::Holder(Directory::Key key, const ParsedRequest& request) const {
  const Record* record =
      history_.At(directory_.Find(key, request.variables, /*in_path=*/true), history_.moment());
  return record != nullptr && record->alive && record->kind == key.domain ? record : nullptr;
}

// A read that names a version of the record sees it as that version left it.
const Record* Store::Resolve(const Reference& reference, const ParsedRequest& request) const {
  const Record* latest = history_.At(directory_.Find(reference), history_.moment());
  if (latest == nullptr || !schema_->operations[request.operation].only_reads) return latest;
  for (const auto& [name, wanted] : request.fields) {
    if (!HasWord(name->text, lexicon::kRevisionWords)) continue;
    for (const RecordId holder :
         directory_.Holders({reference.slot->domain, reference.leaf.value})) {
      for (const auto& version : history_.versions(holder)) {
        const Value answered = (*version)[Section::kAnswered].Get(name);
        if (answered != nullptr && answered->loose == wanted->loose) return version.get();
      }
    }
  }
  return latest;
}

Environment Store::Look(Pool& pool, const ParsedRequest& request) {
  history_.Release();
  changes_.clear();
  takes_ = false;
  changed_ = false;
  Environment environment(*this, history_.moment());
  environment.Cast({Role::kState}, &history_.Totals(history_.moment()));
  Facts asked = request.facts;
  asked.Set(pool.String("moment"), pool.Number(history_.moment() + 1));
  asked.Set(pool.String("scope"), request.variables);
  asked.Set(pool.String("unknown_id"), UnknownId(directory_, request));
  asked.Set(pool.String("target"), request.target);
  environment.Cast({Role::kRequest}, std::move(asked));

  Facts missing;
  missing.Set(pool.String("missing"), pool.Bool(true));
  for (const Slot& slot : schema_->operations[request.operation].slots) {
    // Of several records in one slot, one that is missing decides the outcome.
    const Record* record = nullptr;
    bool is_named = slot.is_credential;
    for (const Reference& reference : request.references) {
      if (reference.slot != &slot) continue;
      const Record* named = Resolve(reference, request);
      if (record == nullptr || named == nullptr || !named->alive) record = named;
      is_named = true;
      if (record == nullptr || !record->alive) break;
    }
    if (record != nullptr && slot.role.is(Role::kIt)) {
      environment.Focus(record);
    } else if (RepeatsSubject(request, slot)) {
      continue;
    } else if (record != nullptr) {
      environment.Cast(slot.role, record);
    } else if (is_named) {
      environment.Cast(slot.role, missing);
    }
    if (slot.is_credential && record != nullptr)
      environment.Cast({Role::kNamed, pool.String("me")},
                       history_.At(directory_.AccountOf(record->id), history_.moment()));
  }
  if (!schema_->operations[request.operation].only_reads)
    environment.Cast({Role::kNamed, pool.String("twin")},
                     history_.At(directory_.Twin(request), history_.moment()));
  return environment;
}

Environment Store::Apply(Pool& pool, const ParsedRequest& request,
                         const std::vector<Effect>& effects, const Environment& before) {
  if (effects.empty()) return before;
  history_.Advance();
  for (const Effect& effect : effects) directory_.Apply(pool, effect, request, changes_);
  directory_.AdoptKeys(request, request.leaves, false, changes_);
  // New records first, so that the others can refer to them.
  for (const Change& change : changes_) {
    if (change.type == Type::kCreated) Write(pool, request, change);
  }
  for (const Change& change : changes_) {
    if (change.type != Type::kCreated) Write(pool, request, change);
    if (!change.indirect) Mark(pool, request, change);
  }
  changed_ = !changes_.empty();
  takes_ = std::ranges::count(effects, Effect::Verb::kTake, &Effect::verb) > 0;

  Environment environment = before.At(history_.moment());
  Facts effect;
  effect.Set(pool.String("records"), pool.Number(static_cast<double>(changes_.size())));
  environment.Cast({Role::kEffect}, std::move(effect));
  environment.Cast({Role::kState}, &history_.Totals(history_.moment()));
  for (const auto& [role, record] : before.bindings()) {
    if (record->id != kNoRecord) environment.Cast(role, &history_.Latest(record->id));
  }
  const auto direct = std::ranges::find(changes_, false, &Change::indirect);
  if (direct != changes_.end()) {
    environment.Focus(&history_.Latest(direct->record));
    environment.Cast({Role::kWas}, history_.At(direct->record, before.moment()));
  }
  return environment;
}

void Store::Write(Pool& pool, const ParsedRequest& request, const Change& change) {
  const Directory::Entry& entry = directory_[change.record];
  const bool is_new = change.type == Type::kCreated;
  Record record =
      is_new ? Record{.id = change.record, .kind = entry.kind} : history_.Latest(change.record);
  Facts own = record[Section::kOwn];
  const auto set = [&](std::string_view name, Value value) { own.Set(pool.String(name), value); };
  const bool is_login = record.kind->text.starts_with(kLoginKind);
  Facts payload = change.indirect || (is_login && changes_.size() > 1)
                      ? Facts()
                      : Payload(pool, request, change);
  for (const auto& [name, amount] :
       change.accumulates ? Amounts(record[Section::kSent]) : Facts()) {
    if (payload.Get(name) != nullptr) Increase(pool, payload, name, amount->number);
  }
  const Value label = schema_->operations[request.operation].label;

  record.alive = change.type != Type::kDeleted && entry.alive;
  record.written = history_.moment();
  record.Put(Section::kSince, {});
  if (change.source != kNoRecord) {
    const Record& source = history_.Latest(change.source);
    record.Put(Section::kSent, source[Section::kSent]);
    record.Put(Section::kFirst, source[Section::kFirst]);
    for (const char* name : {"raw", "document"})
      set(name, source[Section::kOwn].Get(pool.String(name)));
    if (!directory_[change.source].alive) {
      for (const Section kept : {Section::kAnswered, Section::kShown, Section::kSince})
        record.Put(kept, source[kept]);
    }
  } else if (change.type < Type::kUnlinked) {
    StoreFields(pool, request, change, payload, record, own);
  }
  for (const auto& [name, value] : change.source != kNoRecord ? record[Section::kFirst] : payload) {
    if (change.type < Type::kUnlinked && !is_login) matcher_.Index(pool, record.id, value, false);
  }

  Relink(pool, request, change, record);
  NoteLinks(pool, history_, record, own);

  Facts totals = history_.Totals(history_.moment())[Section::kOwn];
  if (is_new) {
    set("self", Identity(pool, record.kind, record.id));
    set("kind", record.kind);
    set("order", pool.Number(record.id));
    set("number", NextNumber(pool, change, totals));
    set("created", request.time);
    set("origin", label);
    set("scope", entry.scope);
    set("address", change.reference != nullptr && change.reference->path != nullptr
                       ? change.reference->path
                       : request.path);
  }
  set("sequence", Increase(pool, totals, pool.Dotted(pool.String("changes"), record.kind), 1));
  history_.PutTotals(std::move(totals));
  // Numbers within the nearest parent take the place of those within the service.
  const auto parent = std::ranges::find_if(
      record.links.rbegin(), record.links.rend(),
      [&](const Record::Link& link) { return directory_.IsChild(record.id, link.target); });
  if (parent != record.links.rend()) {
    Record counted = history_.Latest(parent->target);
    Facts counts = counted[Section::kOwn];
    if (is_new)
      set("rank", Increase(pool, counts, pool.Dotted(pool.String("made"), record.kind), 1));
    set("sequence", Increase(pool, counts, pool.Dotted(pool.String("changes"), record.kind), 1));
    counted.Put(Section::kOwn, std::move(counts));
    history_.Put(std::move(counted));
  }
  set("missing", record.alive ? nullptr : pool.Bool(true));
  set("updated", request.time);
  set("touched", pool.Number(history_.moment()));
  set("last", label);
  set("reads", nullptr);
  Increase(pool, own, pool.String("writes"), 1);
  NoteEvent(pool, label, request.time, history_.moment(), Amounts(payload), own);
  record.Put(Section::kOwn, std::move(own));
  IndexKeys(pool, record);
  if (change.reference != nullptr && is_new)
    matcher_.Index(pool, record.id, change.reference->path, true);
  Commit(pool, std::move(record));
}

// A number may become the record's key, so it must not be one that a client has taken.
Value Store::NextNumber(Pool& pool, const Change& change, Facts& totals) {
  const Value kind = directory_[change.record].kind;
  const Value counter = pool.Dotted(pool.String("made"), kind);
  Value number = Increase(pool, totals, counter, 1);
  if (change.reference == nullptr) {
    while (claimed_.contains({kind, number->loose})) number = Increase(pool, totals, counter, 1);
  } else if (const Value key = change.reference->leaf.value; key->is_small_integer()) {
    claimed_.emplace(kind, key->loose);
  }
  return number;
}

void Store::Relink(Pool& pool, const ParsedRequest& request, const Change& change,
                   Record& record) const {
  if (change.type == Type::kDeleted) return;
  std::vector<Record::Link>& links = record.links;
  if (change.type == Type::kReplaced) links.clear();
  const auto add = [&](Record::Link link) {
    std::erase(links, link);
    if (links.size() < kMaxLinks) links.push_back(std::move(link));
  };
  for (const Reference& reference : request.references) {
    const RecordId other = directory_.Find(reference);
    if (other == record.id || other >= history_.CountAt(history_.moment()) ||
        !Describes(reference.leaf, change))
      continue;
    const bool is_own = other == directory_.FindOwn(reference);
    const Value name = is_own ? LinkName(pool, reference) : directory_[other].kind;
    if (!is_own && (name == record.kind || !NamesKey(reference.leaf.place.text()))) continue;
    const Value element = reference.leaf.element;
    if (change.type == Type::kUnlinked && !directory_.IsChild(record.id, other)) {
      std::erase(links, Record::Link{name, other});
    } else if (!reference.slot->is_credential) {
      // A field holds one reference, unless it is a list.
      if (element == nullptr && !reference.in_path)
        std::erase_if(links, [&](const Record::Link& link) {
          return link.name == name &&
                 !schema_->operations[request.operation].label->text.starts_with("add");
        });
      add({name, other,
           element != nullptr && element != change.element
               ? Share(Amounts(ByShortName(pool, element)))
               : nullptr});
    } else if (change.type != Type::kUpdated) {
      add({name, other});
      if (const RecordId user = directory_.AccountOf(other); user != kNoRecord && user != record.id)
        add({pool.String("user"), user});
    }
  }
  // What is made along with a record belongs to it, as lines do to their order.
  const RecordId first = changes_.front().record;
  if (change.type == Type::kCreated && directory_[first].kind != record.kind &&
      first < history_.CountAt(history_.moment())) {
    add({directory_[first].kind, first});
  }
}

// Tells the other records that the request names that it happened.
void Store::Mark(Pool& pool, const ParsedRequest& request, const Change& change) {
  for (const Reference& reference : request.references) {
    const RecordId other = directory_.FindOwn(reference);
    if (other == kNoRecord || !Describes(reference.leaf, change) || reference.slot->is_credential ||
        history_.Latest(other).written == history_.moment()) {
      continue;
    }
    Record record = history_.Latest(other);
    Facts own = record[Section::kOwn];
    const Value label =
        pool.String(fmt::format("{}:{}", schema_->operations[request.operation].label->text,
                                LinkName(pool, reference)->text));
    const Value element = reference.leaf.element;
    NoteEvent(pool, label, request.time, history_.moment(),
              Amounts(element != nullptr ? ByShortName(pool, element) : request.fields), own);
    record.Put(Section::kOwn, std::move(own));
    if (record.kind == directory_[change.record].kind) record.Put(Section::kSince, {});
    Commit(pool, std::move(record));
  }
}

void Store::IndexKeys(Pool& pool, Record& record) {
  for (const auto& [domain, value] : directory_[record.id].keys) {
    matcher_.Index(pool, record.id, value, domain == record.kind);
    if (domain != record.kind || record[Section::kOwn].Get(pool.String("key")) == value) continue;
    Facts key;
    key.Set(pool.String("key"), value);
    key.Set(pool.String("key|decoded"), Decoded(pool, value));
    if (const std::size_t dot = value->text.rfind('.');
        dot != std::string::npos && value->text.size() - dot < 7)
      key.Set(pool.String("extension"), pool.String(value->text.substr(dot + 1)));
    record.Merge(Section::kOwn, key);
  }
}

void Store::Commit(Pool& pool, Record version) {
  if (deriver_) version.Merge(Section::kOwn, deriver_(pool, version));
  const Record* old = history_.At(version.id, history_.moment());
  Facts totals = history_.Totals(history_.moment())[Section::kOwn];
  std::map<RecordId, Facts> counts;
  for (const auto& [record, sign] : {std::pair(old, -1), std::pair(&std::as_const(version), 1)}) {
    if (record == nullptr) continue;
    const Facts amounts = OwnAmounts(*record);
    AddToCounts(pool, *record, amounts, sign, totals);
    for (const Record::Link& link : record->links) {
      if (&*std::ranges::find(record->links, link.target, &Record::Link::target) != &link) continue;
      Facts& own = counts.try_emplace(link.target, history_.Latest(link.target)[Section::kOwn])
                       .first->second;
      AddToCounts(pool, *record, link.amounts ? *link.amounts : amounts, sign, own);
    }
  }
  history_.PutTotals(std::move(totals));
  history_.Put(std::move(version));
  for (auto& [id, own] : counts) {
    Record counted = history_.Latest(id);
    if (own == counted[Section::kOwn]) continue;
    counted.Put(Section::kOwn, std::move(own));
    if (deriver_) counted.Merge(Section::kOwn, deriver_(pool, counted));
    history_.Put(std::move(counted));
  }
}

}  // namespace tracelore::state
