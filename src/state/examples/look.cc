#include "state/examples/world.h"

#include <algorithm>

#include <ranges>
#include "base/text.h"
#include "base/url.h"

namespace tracelore::state::examples {
namespace {

// The record that a path suggests one step further on.
Record Beneath(const Record& above, const std::string& step) {
  return {.parent = above.keys.empty() ? above.parent : above.number,
          .address = above.address + "/" + step,
          .home = above.address,
          .kind = above.kind + "/" + step};
}

// "/items/*" of "/carts/*/items/*".
std::string_view LastCollection(std::string_view kind) {
  return kind.substr(std::min(kind.rfind('/', kind.size() - 3), kind.size()));
}

bool WasSentAsName(const Record& record, std::string_view key) {
  return std::ranges::any_of(OrAbsent(record.sent).items(),
                             [&](const Tree& value) { return value.text() == key; });
}

// Whether a small number under this name would be the key of the record, as cart_id of a cart.
bool IsNamedFor(std::string_view name, const Record& record) {
  if (std::ranges::count(record.keys, name, &Field::name) > 0) return true;
  const std::vector<std::string> words = Words(name);
  if (words.empty()) return false;
  const bool is_reference = NameRoleOf(name) == NameRole::kReference && words.size() > 1;
  const std::string& noun = is_reference ? words[words.size() - 2] : words.back();
  const std::string collection = Lower(LastCollection(record.kind));
  return is_reference ? Contains(collection, noun) : collection == "/" + noun + "/*";
}

// Whether a bare id would be that of the record: GetTask and CreateTask are about the same thing,
// and so are Get and Create of one service.
bool IsAbout(const Route& route, const Record& record) {
  if (!route.is_procedure || !record.is_born || record.events.empty()) return false;
  const Route& maker = *record.events.front()->asked->route;
  return maker.is_procedure && route.subject == maker.subject;
}

bool IsText(const Datum& datum) { return datum.value->is_string() || IsInstant(datum.text()); }

void Fingerprint(const Naming& naming, Situation& situation) {
  situation.variant = situation.route().hash;
  if (const auto places = naming.variants.find(situation.variant);
      places != naming.variants.end()) {
    for (const Hash place : places->second) {
      if (const Datum* word = situation.asked->At(place))
        situation.variant = HashOf(situation.variant, word->text());
    }
  }
  if (!situation.asked->copied.empty()) situation.variant = HashOf(situation.variant, "copy");
  situation.literal = situation.form = situation.variant;
  for (const Datum& datum : situation.asked->data) {
    if (datum.part == Datum::Part::kHeader || datum.is_per_call) continue;
    const Mention& mention = situation.MentionOf(datum);
    const bool is_record = mention.record && mention.record->is_born && mention.record->alive;
    const bool is_service_made = mention.source != 0 && (is_record || LooksMadeUp(datum.text()));
    situation.literal = is_service_made && is_record
                            ? HashOf(situation.literal, datum.place, mention.record->kind,
                                     mention.record->events.front()->literal)
                            : HashOf(situation.literal, datum.place,
                                     is_service_made ? mention.source : StableHash(datum.text()));
    // Lines of a text are no structure.
    const bool is_line = datum.part == Datum::Part::kBody && datum.name.empty();
    if (is_line && IsText(datum)) continue;
    situation.form = HashOf(situation.form, datum.place,
                            IsText(datum) || is_record ? std::string_view() : datum.text());
  }
}

}  // namespace

SharedRecord World::WithKey(std::string_view key) const {
  SharedRecord dead;
  for (const RecordNumber number : std::views::reverse(records_.WithKey(key))) {
    const SharedRecord& record = records_.Latest(number);
    if (!record->HasKey(key)) continue;
    if (record->alive) return record;
    if (!dead) dead = record;
  }
  return dead;
}

SharedRecord World::Step(const Record& collection, const std::string& key) const {
  const std::string kind = collection.kind + "/*";
  const auto is_meant = [&](const Record& record) {
    if (record.home == collection.address) return true;
    if (record.kind == kind || !record.is_born) return false;
    const bool is_same_noun = LastCollection(record.kind) == LastCollection(kind) &&
                              !LastCollection(kind).starts_with("/*");
    return is_same_noun || naming_->aliases.contains(HashOf(kind, record.kind)) ||
           (LooksMadeUp(key) && HasShown(key)) || (naming_->is_tentative && IsTelling(key));
  };
  SharedRecord best = records_.AtAddress(collection.address + "/" + key);
  const bool was_renamed = best && !best->keys.empty() && !best->HasKey(key);
  if (was_renamed && (naming_->is_tentative || naming_->staying_kinds.contains(kind))) return best;
  if (best && !best->HasKey(key)) best = nullptr;
  const auto rank = [&](const Record& record) {
    return std::tuple(record.home == collection.address, record.alive, record.number);
  };
  if (best && best->alive) return best;
  for (const RecordNumber number : records_.WithKey(key)) {
    const SharedRecord& record = records_.Latest(number);
    if (record->HasKey(key) && is_meant(*record) && (!best || rank(*record) > rank(*best)))
      best = record;
  }
  return best ? best : Unwritten(collection, key, was_renamed);
}

SharedRecord World::Unwritten(const Record& collection, const std::string& key,
                              bool was_renamed) const {
  // A record may also go by a value that it was sent, such as a mail address.
  constexpr std::size_t kRecentMembers = 32;
  const std::span<const RecordNumber> members = records_.Inside(collection.address);
  for (const RecordNumber number : members.last(std::min(members.size(), kRecentMembers))) {
    const SharedRecord& member = records_.Latest(number);
    if (IsTelling(key) && member->alive && member->keys.front().name != "/" &&
        WasSentAsName(*member, key))
      return member;
  }

  Record record = Beneath(collection, key);
  record.kind = collection.kind + "/*";
  const auto origin = IsTelling(key) ? shown_.find(StableHash(key)) : shown_.end();
  const auto seed = naming_->seeds.find(key);
  if (was_renamed) {
    record.alive = false;
  } else if (origin != shown_.end() && (origin->second.object || LooksMadeUp(key))) {
    record.merged = origin->second.object;
    // A part of a record of the session, such as a rate of a shipment.
    if (const SharedRecord& owner = records_.Latest(origin->second.owner)) {
      record.is_born = true;
      record.links = {owner->number};
      record.events = {owner->events.front()};
      record.lineage = record.exact_lineage = origin->second.source;
    }
  } else if (seed != naming_->seeds.end()) {
    if (IsTelling(key)) record.merged = seed->second;
  } else {
    const SharedRecord& parent = records_.Latest(record.parent);
    const bool is_in_new = parent && parent->is_born;
    const auto closed = naming_->closed.find(HashOf(record.kind, is_in_new));
    // Nothing was in a record before the session made it.
    const bool is_closed = closed != naming_->closed.end()
                               ? closed->second
                               : naming_->are_others_closed || (is_in_new && !members.empty());
    record.alive = !is_closed && !naming_->missing.contains(key);
  }
  record.keys = OwnKeys(record.document());
  record.keys.push_back({"/", key});
  return std::make_shared<const Record>(std::move(record));
}

Mention World::Resolve(const Datum& datum, const Situation& situation) const {
  Mention mention;
  if (!IsKey(*datum.value)) return mention;
  const std::string& text = datum.text();
  mention.is_own_value = sent_.contains(StableHash(text));
  auto origin = shown_.find(StableHash(text));
  if (datum.part == Datum::Part::kHeader) {
    for (const std::string_view part : PartsOf(text)) {
      if (origin == shown_.end()) origin = shown_.find(StableHash(part));
    }
  }
  if (origin != shown_.end()) {
    mention.source = origin->second.source;
    mention.last_listed = origin->second.last_listed;
  }
  if (datum.is_per_call) {
    const auto retried = retry_keys_.find(HashOf(datum.field, text));
    if (retried != retry_keys_.end()) mention.retried = retried->second;
    if (mention.retried) mention.record = records_.Latest(mention.retried->made);
    return mention;
  }
  if (datum.part == Datum::Part::kHeader || datum.part == Datum::Part::kPath) return mention;

  if (IsTelling(text)) {
    mention.record = WithKey(text);
    if (!mention.record && origin != shown_.end() && LooksMadeUp(text))
      mention.record = records_.Latest(origin->second.owner);
    return mention;
  }
  for (const RecordNumber number : records_.WithKey(text)) {
    const SharedRecord& record = records_.Latest(number);
    const bool is_near = !mention.record || record->parent == situation.subject().number ||
                         mention.record->parent != situation.subject().number;
    const bool is_meant = NameRoleOf(datum.name) == NameRole::kId
                              ? IsAbout(situation.route(), *record)
                              : IsNamedFor(datum.name, *record);
    if (is_near && record->HasKey(text) && is_meant) mention.record = record;
  }
  return mention;
}

void World::FindSubjects(Situation& situation) const {
  const auto places = naming_->subjects.find(situation.route().hash);
  if (places == naming_->subjects.end()) return;
  for (const Hash place : places->second) {
    const Datum* datum = situation.asked->At(place);
    if (datum == nullptr || !IsKey(*datum->value)) continue;
    SharedRecord record = situation.MentionOf(*datum).record;
    const std::string collection = "@" + std::string(datum->name);
    if (!record) record = Step({.address = collection, .kind = collection}, datum->text());
    situation.target = situation.chain.emplace_back(std::move(record));
  }
}

// A procedure that stores under a key changes the record that has it already.
void World::FindOverwritten(Situation& situation) const {
  const Route& route = situation.route();
  if (!route.is_procedure || route.intent != Intent::kStore) return;
  const RecordNumber parent = situation.chain.empty() ? kNone : situation.chain.back()->number;
  for (const Datum& datum : situation.asked->data) {
    const SharedRecord& record = situation.MentionOf(datum).record;
    if (record && record->alive && record->parent == parent && !record->events.empty() &&
        record->events.front()->asked->route->hash == route.hash &&
        naming_->key_members.contains(HashOf(route.hash, datum.place))) {
      situation.target = situation.chain.emplace_back(record);
      return;
    }
  }
}

std::optional<Field> World::MoveOf(const Situation& situation) const {
  const Route& route = situation.route();
  if (situation.asked->reads || !route.ends_in_key() ||
      naming_->staying_kinds.contains(situation.target->kind))
    return std::nullopt;
  for (const auto& [name, key] : situation.target->keys) {
    const Tree& sent = (*situation.asked->fields)[name];
    if (key != situation.asked->path.items().back().text() || !IsKey(sent) || sent.text() == key)
      continue;
    const std::string collection = "/" + std::string(route.collection()) + "/";
    return Field{collection + PercentEncode(key), collection + PercentEncode(sent.text())};
  }
  return std::nullopt;
}

Situation World::Look(std::shared_ptr<const Asked> asked) const {
  Situation situation{std::move(asked), &records_, records_.moment()};
  situation.previous = previous_;
  situation.previous_closeness = previous_closeness_;
  situation.contexts = contexts_;
  const Route& route = situation.route();
  situation.target = std::make_shared<const Record>();
  for (std::size_t i = 0; i < route.steps.size(); ++i) {
    const std::string& segment = situation.asked->path.items()[i].text();
    if (route.steps[i] == kAnyKey) {
      situation.target = situation.chain.emplace_back(Step(*situation.target, segment));
    } else {
      Record next = Beneath(*situation.target, segment);
      const SharedRecord stored = records_.AtAddress(next.address);
      const bool is_current = stored && stored->parent == next.parent && stored->keys.empty();
      situation.target = is_current ? stored : std::make_shared<const Record>(std::move(next));
    }
  }
  if (route.steps.empty() && records_.AtAddress("")) situation.target = records_.AtAddress("");

  for (const Datum& datum : situation.asked->data) {
    Mention& mention = situation.mentions.emplace_back(Resolve(datum, situation));
    if (datum.part != Datum::Part::kPath) continue;
    const auto before = std::ranges::count(
        route.steps.begin(),
        route.steps.begin() + (datum.value - situation.asked->path.items().data()), kAnyKey);
    mention.record = situation.chain[before];
  }
  FindSubjects(situation);
  FindOverwritten(situation);
  Fingerprint(*naming_, situation);
  return situation;
}

}  // namespace tracelore::state::examples
