#include "state/examples/world.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "state/values/fields.h"

namespace tracelore::state::examples {
namespace {

// A record keeps its first write and so many of the latest, which bounds its memory.
constexpr std::size_t kKeptEvents = 32;
constexpr std::size_t kKeptLinks = 64;
// Reads must not use up memory: past these they leave nothing behind.
constexpr std::size_t kMaxUnwrittenRecords = 10'000;
constexpr std::size_t kMaxValuesFromReads = 100'000;
constexpr std::size_t kContextLength = 4;

bool Removes(const Route& route) {
  return route.method == "DELETE" || (route.is_procedure && route.intent == Intent::kRemove);
}

void AddKey(std::vector<Field>& keys, const std::string& name, const Tree& value) {
  if (IsKey(value) && std::ranges::count(keys, name, &Field::name) == 0)
    keys.push_back({name, value.text()});
}

void Rekey(std::vector<Field>& keys, const Tree& sent) {
  for (auto& [name, key] : keys) {
    if (!IsKey(sent[name])) continue;
    // A record that was there before is also known by its path.
    if (keys.back() == Field{"/", key}) keys.back().value = sent[name].text();
    key = sent[name].text();
  }
}

void AddLink(Record& record, RecordNumber other) {
  if (other == record.number || other == record.parent || record.IsLinkedTo(other)) return;
  if (record.links.size() == kKeptLinks) record.links.erase(record.links.begin() + 1);
  record.links.push_back(other);
}

bool WasSent(const Asked& asked, std::string_view text) {
  return std::ranges::any_of(asked.data, [&](const Datum& datum) { return datum.text() == text; });
}

// As experiment_id is for POST /experiments and for CreateExperiment.
bool NamesIdOfMade(std::string_view name, const Route& route) {
  if (NameRoleOf(name) != NameRole::kReference || !NamesId(name) || NamesPerCallValue(name))
    return false;
  const std::string noun = Normalised(Referent(name));
  if (!route.is_procedure) return Normalised(Referent(route.collection())) == noun;
  const std::string whole = Normalised(route.name);
  return route.intent == Intent::kCreate &&
         (whole.ends_with(noun) || whole.ends_with(noun + "create") ||
          whole.ends_with(noun + "screate"));
}

// A write may say "new_name" where the record says "name".
Tree WithNewValues(const Tree& fields, const Record& record) {
  Tree renamed = fields;
  for (std::size_t i = 0; i < fields.keys().size(); ++i) {
    const std::string name = Normalised(fields.keys()[i]);
    if (!name.starts_with("new")) continue;
    for (const std::string& member : record.document().keys()) {
      if (Normalised(member) == name.substr(3)) renamed.Set(member, fields.items()[i]);
    }
  }
  return renamed;
}

}  // namespace

// The values that later requests of the recordings used to name what this one made.
void World::AddKeyMembers(const Situation& situation, const Answered& answered,
                          std::vector<Field>& keys) const {
  for (const Message* message : std::array<const Message*, 2>{&answered, situation.asked.get()}) {
    for (const Datum& datum : message->data) {
      if (naming_->key_members.contains(HashOf(situation.route().hash, datum.place)))
        AddKey(keys, std::string(datum.name), *datum.value);
    }
  }
}

std::vector<Field> World::NewKeys(const Situation& situation, const Answered& answered) const {
  const Tree& shown = Core(answered.body);
  const Tree& fields = *situation.asked->fields;
  std::vector<Field> keys = OwnKeys(shown);
  const bool has_id = !keys.empty() && NameRoleOf(keys.front().name) == NameRole::kId;
  for (std::size_t i = 0; !has_id && i < shown.keys().size(); ++i) {
    const Tree& value = shown.items()[i];
    if (IsKey(value) && NamesIdOfMade(shown.keys()[i], situation.route()) &&
        !WasSent(*situation.asked, value.text()))
      keys.insert(keys.begin(), {shown.keys()[i], value.text()});
  }
  // As in {"MessageId": ...}, where an id has the name of its kind.
  for (std::size_t i = 0; keys.empty() && i < shown.keys().size(); ++i) {
    const std::string& name = shown.keys()[i];
    const std::string& text = shown.items()[i].text();
    if (NameRoleOf(name) == NameRole::kReference && !NamesPerCallValue(name) && LooksMadeUp(text) &&
        !HasShown(text) && !WasSent(*situation.asked, text) && !HasWord(name, {"etag", "tag"}))
      AddKey(keys, name, shown.items()[i]);
  }
  AddKeyMembers(situation, answered, keys);
  if (keys.empty()) keys = OwnKeys(fields);
  std::string_view location = answered.headers["location"].text();
  if (location.ends_with('/')) location.remove_suffix(1);
  if (keys.empty() && !location.empty() && answered.status < 300)
    keys.push_back({"/", std::string(location.substr(location.rfind('/') + 1))});
  return keys;
}

std::optional<Record> World::Made(const Situation& situation, const Answered& answered) const {
  const Route& route = situation.route();
  const Record& target = *situation.target;
  if (Removes(route) || route.method == "PATCH") return std::nullopt;
  if (route.ends_in_key() && !route.is_procedure) {
    const bool stores = route.method == "PUT" || route.method == "MKCOL" || answered.status == 201;
    if (target.alive && (target.is_born || target.merged || !stores)) return std::nullopt;
    const std::string& key = situation.asked->path.items().back().text();
    return Record{kNone, target.parent, target.home + "/" + key, target.home, target.kind, true,
                  true,  {{"/", key}}};
  }
  const bool changes_subject = route.is_procedure && !situation.chain.empty() &&
                               (route.intent == Intent::kChange || route.intent == Intent::kStore);
  std::vector<Field> keys = changes_subject ? std::vector<Field>() : NewKeys(situation, answered);
  // A procedure may store something in its subject, as an item in a table.
  if (changes_subject && route.intent == Intent::kStore) AddKeyMembers(situation, answered, keys);
  if (keys.empty()) return std::nullopt;
  const std::string& first = keys.front().value;
  const Tree& shown = Core(answered.body);
  const Record* holder = shown.is_object() ? records_.Identify(shown, situation.moment) : nullptr;
  const auto is_it = [&](const SharedRecord& record) {
    // A small number may be the id of two kinds, and then the answer has other members.
    const bool is_shown = record.get() == holder &&
                          (IsTelling(first) || 2 * shown.size() > OrAbsent(record->shown).size());
    return is_shown || (IsTelling(first) && record->HasKey(first));
  };
  if (std::ranges::any_of(situation.chain, is_it) ||
      (holder != nullptr && holder->alive && holder->is_born && LooksMadeUp(first) &&
       holder->HasKey(first)))
    return std::nullopt;
  const auto names_it = [&](const Datum& datum) {
    const SharedRecord& named = situation.MentionOf(datum).record;
    return datum.name == keys.front().name && datum.text() == first && named && named->is_born &&
           named->alive;
  };
  if (route.is_procedure && route.intent != Intent::kCreate && route.intent != Intent::kStore &&
      (NameRoleOf(keys.front().name) == NameRole::kId || route.intent == Intent::kChange) &&
      std::ranges::any_of(situation.asked->data, names_it))
    return std::nullopt;
  if (changes_subject && situation.subject().HasKey(first)) return std::nullopt;
  const bool is_apart = route.is_procedure && (route.steps.empty() || !target.keys.empty());
  const std::string step = is_apart ? "/" + ReplaceAll(route.name, "/", " ") : "";
  return Record{.parent = situation.chain.empty() ? kNone : situation.chain.back()->number,
                .address = target.address + step + "/" + first,
                .home = target.address + step,
                .kind = target.kind + step + "/*",
                .is_born = true,
                .keys = std::move(keys)};
}

// Stores a record of the situation, and those above it, unless they are stored already.
RecordNumber World::Store(const Situation& situation, const Record& record) {
  if (record.number != kNone) return record.number;
  const SharedRecord stored = records_.AtAddress(record.address);
  if (stored && stored->number >= first_new_) return stored->number;
  Record copy = record;
  for (const SharedRecord& above : situation.chain) {
    if (above.get() == &record) break;
    if (record.address.starts_with(above->address + "/")) copy.parent = Store(situation, *above);
  }
  return records_.Put(std::move(copy));
}

int World::PollLimit(const Situation& situation) const {
  const auto most = naming_->most_polls.find(situation.route().hash);
  return most == naming_->most_polls.end() ? std::numeric_limits<int>::max() - 1 : most->second;
}

void World::NoteRead(const Situation& situation, ExampleNumber example) {
  const int limit = PollLimit(situation);
  const auto note = [&](const SharedRecord& named) {
    const SharedRecord& record = named->number == kNone ? records_.AtAddress(named->address)
                                                        : records_.Latest(named->number);
    if (!record) return;
    const int polls =
        record->last_read == situation.literal ? std::min(record->polls + 1, limit) : 1;
    if (record->last_read == situation.literal && record->polls == polls &&
        record->last_example == example)
      return;
    Edit(record->number, [&](Record& edited) {
      if (named == situation.target)
        std::tie(edited.last_read, edited.polls) = std::pair(situation.literal, polls);
      edited.last_example = example;
    });
  };
  note(situation.target);
  for (const Mention& mention : situation.mentions) {
    if (mention.record && mention.record != situation.target) note(mention.record);
  }
}

void World::NoteWrite(const SharedEvent& event, RecordNumber subject, ExampleNumber example) {
  std::vector<RecordNumber> touched = {Records::kService, subject};
  for (const auto& [place, number] : event->named) touched.push_back(number);
  std::ranges::sort(touched);
  touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
  for (const RecordNumber number : touched) {
    Edit(number, [&](Record& record) {
      if (record.events.size() > kKeptEvents) record.events.erase(record.events.begin() + 1);
      record.events.push_back(event);
      record.lineage = HashOf(record.lineage, event->form, event->answered->status);
      record.exact_lineage = HashOf(record.exact_lineage, event->literal, event->answered->status);
      record.last_read = record.polls = 0;
      record.last_example = example;
      record.closeness = previous_closeness_;
      if (record.keys.empty()) return;
      for (const RecordNumber other : touched) {
        const Record& linked = *records_.Latest(other);
        if (!linked.keys.empty() && linked.parent != number) AddLink(record, other);
      }
    });
  }
  for (const Datum& datum : event->asked->data) {
    if (datum.is_per_call && NamesRetryKey(datum.name))
      retry_keys_.try_emplace(HashOf(datum.field, datum.text()), event);
  }
}

void World::Remove(const Situation& situation, RecordNumber number) {
  const Record& record = *records_.Latest(number);
  // DELETE /groups/1/users/2 ends a membership, and the user lives on.
  const bool leaves = situation.chain.size() > 1 && !record.keys.empty() &&
                      record.parent != situation.chain[situation.chain.size() - 2]->number &&
                      situation.chain[situation.chain.size() - 2]->is_born && record.is_born &&
                      !situation.route().is_procedure && std::ranges::count(record.kind, '*') == 1;
  if (leaves) {
    const RecordNumber group = situation.chain[situation.chain.size() - 2]->number;
    Edit(number, [&](Record& member) { std::erase(member.links, group); });
    return Edit(group, [&](Record& edited) { std::erase(edited.links, number); });
  }
  for (std::vector<RecordNumber> pending = {number}; !pending.empty();) {
    const RecordNumber next = pending.back();
    pending.pop_back();
    if (!records_.Latest(next)->alive) continue;
    Edit(next, [](Record& edited) {
      edited.alive = edited.keys.empty();
      if (edited.alive) edited.merged = edited.sent = edited.shown = nullptr;
    });
    std::ranges::copy(records_.Below(next), std::back_inserter(pending));
  }
}

void World::Write(RecordNumber number, const SharedEvent& event, bool only_known_members) {
  Edit(number, [&](Record& record) {
    const Tree changed = record.merged ? WithNewValues(*event->asked->fields, record) : Tree();
    const Tree& fields = record.merged ? changed : *event->asked->fields;
    Tree known = Tree::Object();
    for (std::size_t i = 0; only_known_members && i < fields.keys().size(); ++i) {
      const std::string& name = fields.keys()[i];
      if (!record.document()[name].absent() &&
          std::ranges::count(record.keys, name, &Field::name) == 0)
        known.Add(name, fields.items()[i]);
    }
    const Tree& sent = only_known_members ? known : fields;
    const bool is_first = !record.merged && sent.is_object() && !only_known_members;
    record.sent = is_first ? SharedTree(event->asked, &sent) : Merged(record.sent, sent);
    record.merged = is_first ? record.sent : Merged(record.merged, sent);
    if (only_known_members) return;
    ++record.writes;
    if (!record.content || !event->asked->raw.text().empty()) record.content = event;
    if (event->made != number) Rekey(record.keys, sent);
  });
}

// A record that has a list named like a child's collection shows the child there.
void World::Embed(RecordNumber number) {
  const SharedRecord child = records_.Latest(number);
  const SharedRecord parent = records_.Latest(child->parent);
  if (!parent || child->keys.empty()) return;
  const std::string name = ReplaceAll(child->home.substr(child->home.rfind('/') + 1), "-", "_");
  const Tree& list = parent->document()[name];
  if (!list.is_array() || list.size() > kKeptLinks) return;
  Tree changed = list;
  std::vector<Tree>& items = changed.items();
  const auto at = std::ranges::find_if(items, [&](const Tree& item) {
    return std::ranges::any_of(OwnKeys(item),
                               [&](const Field& key) { return child->HasKey(key.value); });
  });
  const auto after = at == items.end() ? at : items.erase(at);
  if (child->alive) items.insert(after, child->Visible());
  Edit(parent->number, [&](Record& record) {
    record.merged = Merged(record.merged, Tree::Object({{name, changed}}));
  });
  Embed(parent->number);
}

void World::Show(RecordNumber number, const SharedTree& shown) {
  const Record& record = *records_.Latest(number);
  const SharedTree merged = record.merged ? Merged(record.merged, *shown) : shown;
  const bool shows_more = shown->size() > OrAbsent(record.shown).size();
  if (merged == record.merged && !shows_more) return;
  Edit(number, [&](Record& edited) {
    edited.merged = merged;
    if (shows_more) edited.shown = shown;
  });
}

void World::Observe(const Situation& situation, const std::shared_ptr<const Answered>& answered,
                    RecordNumber subject, bool is_write) {
  const Tree& core = Core(answered->body);
  const SharedRecord about = records_.Latest(subject);
  const bool shows_subject =
      about && (!about->keys.empty() || about->sent) &&
      (!situation.route().is_procedure || MainList(answered->body) == nullptr);
  const RecordNumber owner = is_write && about && about->is_born ? subject
                             : situation.subject().is_born       ? situation.subject().number
                                                                 : kNone;
  const bool is_new = about && about->is_born && subject >= first_new_;
  Origin origin{.owner = owner};
  ForEachObject(answered->body, "", [&](const Tree& node, std::string_view /*name*/) {
    const Record* record = records_.Identify(node, records_.moment(), situation.subject().number);
    if (&node == &core && shows_subject && (record == nullptr || is_new))
      record = records_.Latest(subject).get();
    if (record == nullptr) return;
    const RecordNumber number = record->number;
    if (&node != &core && record->is_born && number != subject &&
        (origin.last_listed == kNone || records_.Latest(origin.last_listed)->kind == record->kind))
      origin.last_listed = number;
    Show(number, SharedTree(answered, &node));
    if (&node != &core && records_.Latest(number)->is_born) NoteKeys(situation, node, number);
  });
  if (about && (is_write || about->is_born || !about->headers)) {
    Tree validators = Tree::Object();
    for (const char* name : {"etag", "last-modified"})
      validators.Add(name, answered->headers[name]);
    if (const SharedTree merged = Merged(about->headers, validators); merged != about->headers)
      Edit(subject, [&](Record& record) { record.headers = merged; });
  }
  if (is_write || shown_.size() < kMaxValuesFromReads) NoteOrigins(situation, answered, origin);
}

// What is made up inside the object belongs to the record that it shows.
void World::NoteKeys(const Situation& situation, const Tree& node, RecordNumber owner) {
  for (std::size_t i = 0; i < node.size() && shown_.size() < kMaxValuesFromReads; ++i) {
    const std::string& text = node.items()[i].text();
    if (IsKey(node.items()[i]) && LooksMadeUp(text) && !naming_->seeds.contains(text) &&
        !sent_.contains(StableHash(text)))
      shown_.try_emplace(StableHash(text),
                         Origin{HashOf(situation.route().hash, node.keys()[i]), owner});
  }
}

void World::NoteOrigins(const Situation& situation, const std::shared_ptr<const Answered>& answered,
                        const Origin& common) {
  const auto note = [&](std::string_view text, std::string_view name) {
    if (sent_.contains(StableHash(text))) return;
    Origin origin = common;
    origin.source = HashOf(situation.route().hash, name);
    if (naming_->seeds.contains(absl::string_view(text.data(), text.size()))) origin.owner = kNone;
    shown_.try_emplace(StableHash(text), std::move(origin));
  };
  for (const Datum& datum : answered->data) {
    if (!IsKey(*datum.value) || NamesPerCallValue(datum.name)) continue;
    const std::string& text = datum.text();
    const NameRole role = NameRoleOf(datum.name);
    const bool is_own_number = role != NameRole::kName && common.owner != kNone &&
                               records_.Latest(common.owner)->HasKey(text);
    if (LooksMadeUp(text) || is_own_number || (role != NameRole::kNone && IsTelling(text)))
      note(text, datum.name);
    // A cursor may be a value that has been shown before.
    if (common.last_listed != kNone && !datum.is_in_array && HasShown(text))
      shown_[StableHash(text)].last_listed = common.last_listed;
    if (datum.part != Datum::Part::kHeader && !Contains(text, "://")) continue;
    for (const std::string_view part : PartsOf(text)) {
      if (LooksMadeUp(part)) note(part, datum.name);
    }
  }
  ForEachObject(answered->body, "", [&](const Tree& node, std::string_view /*name*/) {
    for (const Field& key : OwnKeys(node)) {
      const auto origin = shown_.find(StableHash(key.value));
      if (origin != shown_.end() && !origin->second.object && IsTelling(key.value))
        origin->second.object = SharedTree(answered, &node);
    }
  });
}

// A success shows that the records which nothing had named were there after all.
void World::Revive(const Situation& situation) {
  for (const SharedRecord& named : situation.chain) {
    const SharedRecord record =
        named->alive || !named->events.empty() ? nullptr : records_.AtAddress(named->address);
    if (record && !record->alive) Edit(record->number, [](Record& edited) { edited.alive = true; });
  }
}

void World::NoteSent(const Situation& situation) {
  for (const Datum& datum : situation.asked->data) {
    const bool is_own = situation.MentionOf(datum).source == 0 && !datum.is_per_call;
    if (is_own && IsKey(*datum.value) && IsTelling(datum.text()))
      sent_.insert(StableHash(datum.text()));
  }
}

RecordNumber World::ApplyWrite(const Situation& situation,
                               const std::shared_ptr<const Answered>& answered,
                               ExampleNumber example) {
  NoteSent(situation);
  auto event = std::make_shared<Event>(
      Event{situation.asked, answered, situation.variant, situation.literal, situation.form});
  std::optional<Record> made = Made(situation, *answered);
  const bool replaces_target =
      made && made->keys.front().name == "/" && situation.route().ends_in_key();
  for (const Datum& datum : situation.asked->data) {
    const SharedRecord& record = situation.MentionOf(datum).record;
    const bool is_in_path = datum.part == Datum::Part::kPath;
    if (!record || (replaces_target && record == situation.target) ||
        (!is_in_path && !record->alive))
      continue;
    // The name of a new record may be that of another.
    if (made && !is_in_path && made->HasKey(datum.text())) continue;
    event->named.emplace_back(datum.place, Store(situation, *record));
  }
  RecordNumber subject = replaces_target ? kNone : Store(situation, *situation.target);
  if (made) {
    if (situation.target->keys.empty()) event->named.emplace_back(0, subject);
    const std::size_t above = situation.chain.size() - (replaces_target ? 1 : 0);
    if (above > 0) made->parent = Store(situation, *situation.chain[above - 1]);
    subject = event->made = records_.Put(*std::move(made));
  }
  NoteWrite(event, subject, example);
  Revive(situation);

  if (Removes(situation.route())) {
    // A procedure that names no record removes none.
    if (!situation.route().is_procedure || !situation.chain.empty()) Remove(situation, subject);
  } else {
    const SharedRecord original =
        situation.asked->copied.empty() ? nullptr : records_.AtAddress(situation.asked->copied);
    Write(subject, event, /*only_known_members=*/false);
    if (original && original->content)
      Edit(subject, [&](Record& copy) { copy.content = original->content; });
    // POST /servers/7/resize changes the server.
    if (event->made == kNone && !situation.chain.empty() &&
        situation.chain.back() != situation.target)
      Write(Store(situation, *situation.chain.back()), event, /*only_known_members=*/true);
  }
  Observe(situation, answered, subject, /*is_write=*/true);
  Embed(subject);
  return event->made;
}

RecordNumber World::Apply(const Situation& situation,
                          const std::shared_ptr<const Answered>& answered, ExampleNumber example,
                          Closeness closeness) {
  previous_closeness_ = closeness;
  records_.Advance();
  first_new_ = static_cast<RecordNumber>(records_.size());
  previous_ = example;
  contexts_.insert(contexts_.begin(), 0);
  contexts_.resize(std::min(contexts_.size(), kContextLength));
  for (Hash& context : contexts_) context = HashOf(context, situation.form, answered->status);

  if (!situation.asked->reads && !answered->failed) return ApplyWrite(situation, answered, example);
  const bool is_stored = situation.target->number != kNone;
  RecordNumber subject = situation.target->number;
  if (!is_stored && unwritten_ < kMaxUnwrittenRecords) {
    subject = Store(situation, *situation.target);
    unwritten_ += records_.size() - first_new_;
  }
  NoteRead(situation, example);
  if (answered->failed) return kNone;
  Revive(situation);
  Observe(situation, answered, subject, /*is_write=*/false);
  return kNone;
}

void World::Depart() {
  Edit(Records::kService, [](Record& service) {
    service.lineage = HashOf(service.lineage, "departed");
    service.exact_lineage = HashOf(service.exact_lineage, "departed");
  });
}

}  // namespace tracelore::state::examples
