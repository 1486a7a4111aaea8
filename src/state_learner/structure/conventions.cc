#include "state_learner/structure/conventions.h"

#include <map>
#include <set>

#include "base/text.h"
#include "state/operation_words.h"
#include "state_learner/prior.h"
#include "state_learner/structure/current.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

// The share of an operation's requests that bring a new key. A create may be repeated or refused,
// and a put mostly replaces, so each convention asks for no more than it needs.
constexpr double kEverNew = 0.1;
constexpr double kSometimesNew = 0.2;
constexpr double kOftenNew = 0.3;
constexpr double kMostlyNew = 0.5;
constexpr double kNearlyAlwaysNew = 0.9;
constexpr double kAlwaysNew = 0.98;

// Which new key is that of the record which an operation makes. That other operations address it
// outweighs either of the next two, and one of the three is needed.
constexpr double kAddressedLater = 4;
constexpr double kIssuedByServer = 2.5;
constexpr double kNamedAsKey = 2;
constexpr double kForEachPlaceLevel = -0.1;
constexpr double kLeastMeritOfKey = 1;
// Bits. Of two slots that explain as much, the first is the subject.
constexpr double kLaterSlot = 0.1;

using Verb = Effect::Verb;

bool InPath(const Slot& slot) { return slot.place.in_path(); }

bool NamesSlot(const Step& step, const Slot& slot) {
  return std::ranges::count(step.request.references, &slot, &Reference::slot) > 0;
}

bool MostlyNamed(const std::vector<Step*>& steps, const Slot& slot) {
  return 2 * std::ranges::count_if(steps,
                                   [&](const Step* step) { return NamesSlot(*step, slot); }) >=
         std::ssize(steps);
}

// Whether the answer to a write shows a value that only the record's creation sent.
bool KeepsEarlierField(Corpus& corpus, const Step& step) {
  const Facts shown = ByShortName(corpus.pool, BodyOf(step.response), /*enter_arrays=*/false);
  const std::vector<Value>& keys = step.request.variables->items;
  for (const Step* earlier = corpus.sessions[step.session].data(); earlier < &step; ++earlier) {
    const auto is_key = [&](const Leaf& leaf) {
      return leaf.element == nullptr && leaf.value->loose == keys.back()->loose;
    };
    if (earlier->is_safe || earlier->failed || std::ranges::none_of(earlier->answer, is_key))
      continue;
    return std::ranges::any_of(earlier->request.fields, [&](const Facts::Fact& sent) {
      return sent.value->is_text_or_number() && !IsOneOf(sent.value->text, {"", "0", "1"}) &&
             sent.value->loose != keys.back()->loose && shown.Get(sent.name) == sent.value &&
             step.request.fields.Get(sent.name) == nullptr;
    });
  }
  return false;
}

// Many services take a PUT with only the fields that change.
bool Merges(Corpus& corpus, const std::vector<Step*>& steps) {
  const auto sample = std::span(steps).first(std::min<std::size_t>(steps.size(), 20));
  return 2 * std::ranges::count_if(
                 sample, [&](const Step* step) { return KeepsEarlierField(corpus, *step); }) >
         std::ssize(sample);
}

// The places of arrays of objects in the requests.
std::vector<Place> Batches(Pool& pool, const std::vector<Step*>& steps) {
  std::set<Place> places;
  for (const Step* step : std::span(steps).first(std::min<std::size_t>(steps.size(), 20))) {
    for (const Leaf& leaf : step->request.leaves) {
      if (leaf.element != nullptr && leaf.element->is_object()) {
        places.emplace(pool.String(leaf.place.text().substr(0, leaf.place.text().find('*') + 1)));
      }
    }
  }
  return {places.begin(), places.end()};
}

}  // namespace

EffectOptions::EffectOptions(Corpus& corpus, std::size_t operation, const Origins& origins)
    : corpus_(corpus),
      operation_(corpus.operations()[operation]),
      slots_(corpus.program.schema.operations[operation].slots),
      origins_(origins[operation]),
      steps_(corpus.by_operation[operation]) {}

double EffectOptions::NewKeyRate(Place place) const {
  const auto origin = std::ranges::find_if(
      origins_, [&](const Origin& o) { return !o.source.in_response && o.source.place == place; });
  return origin == origins_.end() ? 0 : origin->rate;
}

// The service accepts the request, and gives a receipt under which it reports on the work.
bool EffectOptions::IsReceipt(const Origin& origin) const {
  const auto accepts = [](const Step* step) { return step->failed || step->status == 202; };
  const std::vector<std::string> nouns = Nouns(operation_);
  return origin.source.in_response && !origin.only_shows && std::ranges::all_of(steps_, accepts) &&
         std::ranges::count(nouns, origin.source.domain->text) == 0;
}

bool EffectOptions::IsLogin(Value domain) const {
  return std::ranges::any_of(corpus_.program.schema.operations, [&](const OperationSchema& other) {
    return std::ranges::any_of(
        other.slots, [&](const Slot& slot) { return slot.is_credential && slot.domain == domain; });
  });
}

std::vector<Effect> EffectOptions::Parts(const std::vector<Step*>& steps,
                                         const std::vector<Effect>& main) const {
  std::vector<Effect> parts;
  for (const Origin& origin : origins_) {
    const std::string& place = origin.source.place.text();
    if (IsReceipt(origin) && parts.empty())
      parts.push_back({Verb::kCreate, {}, origin.source.domain});
    const std::size_t list = place.find(".*");
    const bool is_part = origin.source.in_response && !origin.only_shows &&
                         origin.rate > kOftenNew && list != std::string::npos &&
                         place.rfind('.', list - 1) != std::string::npos && NamesId(place) &&
                         Referent(place).empty();
    if (!is_part || main.empty() || main.front().verb == Verb::kTake ||
        main.front().kind == origin.source.domain ||
        std::ranges::count(parts, origin.source.domain, &Effect::kind) > 0)
      continue;
    const std::vector<Place> batches = Batches(corpus_.pool, steps);
    const auto batch = std::ranges::max_element(batches, {}, [&](Place b) {
      return LastName(b.text()) == LastName(place.substr(0, list));
    });
    parts.push_back(
        {batches.empty() && origin.rate < kAlwaysNew ? Verb::kAccumulate : Verb::kCreate,
         batches.empty() ? Place() : *batch, origin.source.domain});
  }
  return parts;
}

std::vector<Effect> EffectOptions::Login(const std::vector<Step*>& steps) const {
  for (const Origin& origin : origins_) {
    const auto issues = [&](const Step* step) {
      return std::ranges::count(step->answer, origin.source.place, &Leaf::place) > 0;
    };
    if (origin.source.in_response && IsLogin(origin.source.domain) &&
        2 * std::ranges::count_if(steps, issues) > std::ssize(steps) && origin.rate > kOftenNew) {
      return {{Verb::kCreate, {}, origin.source.domain}};
    }
  }
  return {};
}

const Origin* EffectOptions::MainOrigin() const {
  const auto is_addressed = [&](Value domain) {
    return std::ranges::any_of(
        corpus_.program.schema.operations, [&](const OperationSchema& other) {
          return !other.slots.empty() && other.slots.front().domain == domain &&
                 &other.slots != &slots_;
        });
  };
  std::pair<double, const Origin*> best(0, nullptr);
  for (const Origin& origin : origins_) {
    const std::string& place = origin.source.place.text();
    const bool is_version = HasWord(place, lexicon::kVersionWords);
    if (origin.rate < kMostlyNew || origin.only_shows || place.starts_with("current.") ||
        is_version || IsReceipt(origin) || IsLogin(origin.source.domain) ||
        place.starts_with("path."))
      continue;
    const double merit = (is_addressed(origin.source.domain) ? kAddressedLater : 0) +
                         (origin.source.in_response ? kIssuedByServer : 0) +
                         (NamesKey(place) ? kNamedAsKey : 0) +
                         kForEachPlaceLevel * static_cast<double>(std::ranges::count(place, '.'));
    if (merit > best.first && merit > kLeastMeritOfKey) best = {merit, &origin};
  }
  return best.second;
}

Effect EffectOptions::Creation(const std::vector<Step*>& steps) const {
  const Origin* origin = MainOrigin();
  const std::vector<std::string> nouns = Nouns(operation_);
  Effect effect{Verb::kCreate,
                {},
                origin != nullptr ? origin->source.domain
                                  : corpus_.pool.String(nouns.empty() ? "record" : nouns.back())};
  // A body that is nothing but a list of objects is a batch.
  const Value body = Unwrapped(steps.front()->request.body);
  const std::vector<Place> batches = Batches(corpus_.pool, steps);
  const bool is_list = body != nullptr && (body->is_array() ||
                                           (body->items.size() == 1 && body->items[0]->is_array()));
  const bool answers_each =
      origin != nullptr && origin->source.in_response && origin->source.place.text().ends_with("*");
  if (batches.size() == 1 &&
      (answers_each || (is_list && (origin == nullptr || origin->source.place.in_list()))))
    effect.target = batches.front();
  return effect;
}

Effect EffectOptions::On(Verb verb, const Slot& slot) const {
  Effect effect{verb, slot.place};
  if (effect.may_create())
    effect.kind =
        slot.is_current() ? corpus_.pool.String(LastName(slot.place.text())) : slot.domain;
  return effect;
}

std::vector<Effect> EffectOptions::ByMethod(const std::vector<Step*>& steps) const {
  const Slot& subject = slots_.front();
  const std::string& method = operation_.method();
  for (const Slot& slot : slots_) {
    if (!slot.place.is_address() || !MostlyNamed(steps, slot)) continue;
    const bool is_source = HasWord(slot.place.text(), lexicon::kSourceWords);
    if (is_source && method == "POST" && MainOrigin() != nullptr)
      return {{Verb::kCreate, {}, slot.domain, slot.place}};
    Effect effect =
        On(method == "MOVE" || method == "PATCH" || HasWord(operation_.name(), lexicon::kMoveVerbs)
               ? Verb::kMove
               : Verb::kCopy,
           is_source ? subject : slot);
    effect.source = (is_source ? slot : subject).place;
    return {effect};
  }
  const bool is_whole = EndsInVariable(operation_) &&
                        std::ranges::none_of(operation_.qualifiers(), [](const auto& q) {
                          return q.steps.front() == "query";
                        });
  // As in PUT /groups/1/members/7, where users have an address of their own.
  const bool is_membership =
      is_whole && slots_.size() > 1 && slots_[1].domain != subject.domain && InPath(slots_[1]) &&
      std::ranges::any_of(corpus_.program.schema.operations, [&](const OperationSchema& other) {
        return !other.slots.empty() && other.slots.front().domain == subject.domain &&
               InPath(other.slots.front()) &&
               std::ranges::count_if(other.slots, InPath) < std::ranges::count_if(slots_, InPath);
      });
  if (is_membership && steps.front()->request.body == nullptr)
    return {On(method == "DELETE" ? Verb::kUnlink : Verb::kUpdate, slots_[1])};
  if (method == "DELETE") return {On(is_whole ? Verb::kDelete : Verb::kUpdate, subject)};
  if (is_whole && (method == "PUT" || method.starts_with("MK")))
    return {On(Merges(corpus_, steps) ? Verb::kUpsert : Verb::kReplace, subject)};
  if (method != "POST") return {On(Verb::kUpdate, subject)};
  return ByPost(steps, is_whole);
}

std::vector<Effect> EffectOptions::ByPost(const std::vector<Step*>& steps, bool is_whole) const {
  const Slot& subject = slots_.front();
  const Origin* origin = MainOrigin();
  const Intent intent = is_whole ? Intent::kUnclear : corpus_.IntentOf(operation_);
  if (intent == Intent::kRead) return {};
  if (intent == Intent::kRemove) return {On(Verb::kDelete, subject)};
  const bool makes_key = origin != nullptr && origin->source.domain != subject.domain;
  if (makes_key || (steps.front()->status == 201 && !is_whole)) return {Creation(steps)};
  const bool names_others = std::ranges::any_of(slots_, [&](const Slot& slot) {
    return !InPath(slot) && !slot.is_credential && NewKeyRate(slot.place) == 0;
  });
  const bool is_collection = EndsInPlural(operation_) && steps.front()->request.body != nullptr;
  if (is_collection && !names_others) return {Creation(steps)};
  return {On(is_whole && NewKeyRate(subject.place) > kOftenNew ? Verb::kUpsert : Verb::kUpdate,
             subject)};
}

std::vector<Effect> EffectOptions::ByName(const std::vector<Step*>& steps) const {
  const Intent intent = corpus_.IntentOf(operation_);
  const auto subject = std::ranges::find_if(slots_, [&](const Slot& slot) {
    return slot.is_credential == (intent == Intent::kSignOut) && MostlyNamed(steps, slot);
  });
  if (intent == Intent::kRead) return {};
  const bool removes = intent == Intent::kRemove || intent == Intent::kSignOut;
  if (subject == slots_.end())
    return removes ? std::vector<Effect>() : std::vector{Creation(steps)};
  if (subject->is_current())
    return {On(NewKeyRate(subject->place) > kEverNew ? Verb::kUpsert : Verb::kUpdate, *subject)};
  if (removes) return {On(Verb::kDelete, *subject)};
  const Origin* origin = MainOrigin();
  const bool issues_key = origin != nullptr && origin->source.in_response;
  const bool brings_subject = NewKeyRate(subject->place) > kSometimesNew;
  if (intent == Intent::kChange) return {On(Verb::kUpdate, *subject)};
  if (intent == Intent::kStore && !issues_key)
    return {On(NewKeyRate(subject->place) == 0 && Contains(subject->place.text(), "params")
                   ? Verb::kUpdate
                   : Verb::kReplace,
               *subject)};
  const bool is_collection = operation_.qualifiers().empty() && EndsInPlural(operation_);
  if (issues_key || steps.front()->status == 201 || (intent == Intent::kCreate && brings_subject) ||
      (is_collection && intent == Intent::kUnclear)) {
    return {Creation(steps)};
  }
  return {On(brings_subject ? Verb::kUpsert : Verb::kUpdate, *subject)};
}

std::vector<Effect> EffectOptions::Conventional(const std::vector<Step*>& steps) const {
  // Signing in makes nothing else, whereas signing up does.
  if (!Login(steps).empty() && (MainOrigin() == nullptr || SignsIn(operation_))) return {};
  const bool is_procedure = std::ranges::any_of(operation_.qualifiers(),
                                                [](const auto& q) { return q.value.has_value(); });
  return !slots_.empty() && InPath(slots_.front()) && !is_procedure ? ByMethod(steps)
                                                                    : ByName(steps);
}

bool EffectOptions::Contradicts(Verb verb) const {
  const Intent intent = corpus_.IntentOf(operation_);
  const Effect effect{verb};
  if (intent == Intent::kRemove || intent == Intent::kSignOut) return effect.may_create();
  if (verb == Verb::kUnlink || verb == Verb::kCascade || verb == Verb::kDeletePrefix) return true;
  return effect.deletes() && intent == Intent::kRead;
}

bool EffectOptions::MayLead(const Effect& effect) const {
  if (!slots_.empty() && slots_.front().is_current()) return effect.target == slots_.front().place;
  // A request is not about the folder that its subject lies in.
  const auto slot = std::ranges::find(slots_, effect.target, &Slot::place);
  if (slot != slots_.end() && InPath(*slot) && slot != slots_.begin() &&
      slot->domain == slots_.front().domain)
    return false;
  const Origin* origin = MainOrigin();
  const bool makes_key = origin != nullptr && origin->source.in_response &&
                         origin->rate > kNearlyAlwaysNew && !EndsInVariable(operation_) &&
                         corpus_.IntentOf(operation_) != Intent::kRead &&
                         !origin->source.place.in_list();
  return !makes_key || (effect.may_create() && effect.kind == origin->source.domain);
}

bool EffectOptions::MayFollow(const Effect& first, const Effect& second) const {
  const auto slot = std::ranges::find(slots_, second.target, &Slot::place);
  if (slot == slots_.end() || InPath(*slot) || slot->is_credential || slot->is_current() ||
      second.target == first.target)
    return false;
  if (second.verb == Verb::kUpsert) {
    return second.kind != first.kind &&
           (NamesKey(slot->place.text()) ||
            std::ranges::count(Nouns(operation_), slot->domain->text) > 0);
  }
  return second.verb == Verb::kUpdate ||
         (second.verb == Verb::kDelete && (slot->domain == first.kind || first.deletes()));
}

void EffectOptions::AddCopies(const Slot& slot, const std::vector<const Slot*>& used,
                              std::vector<Effect>& effects) const {
  for (const Slot* source : used) {
    // As where an upload becomes the file that its path names.
    const bool is_finished = InPath(slot) && EndsInVariable(operation_) && source->place.in_query();
    if (source == &slot || Contradicts(Verb::kCopy) || slot.is_credential ||
        source->is_credential || (slot.domain != source->domain && !is_finished))
      continue;
    for (const Verb verb : {Verb::kCopy, Verb::kMove})
      effects.push_back({verb, slot.place, slot.domain, source->place});
  }
}

std::vector<Effect> EffectOptions::Plausible(const std::vector<Step*>& steps) const {
  std::vector<Effect> effects;
  if (!Contradicts(Verb::kCreate)) {
    Effect creation = Creation(steps);
    creation.target = {};
    effects.push_back(creation);
    for (const Place batch : Batches(corpus_.pool, steps))
      effects.push_back({Verb::kCreate, batch, creation.kind});
  }
  std::vector<const Slot*> used;
  for (const Slot& slot : slots_) {
    const bool is_used =
        std::ranges::any_of(steps, [&](const Step* step) { return NamesSlot(*step, slot); });
    if (is_used && used.size() < 5) used.push_back(&slot);
  }
  for (const Slot* slot : used) {
    if (slot->is_current() && StaysCurrent(corpus_, steps)) {
      effects.insert(effects.end(), {On(Verb::kUpdate, *slot), On(Verb::kUpsert, *slot)});
      continue;
    }
    if (slot->is_current()) effects.push_back(On(Verb::kRelease, *slot));
    for (const Verb verb : {Verb::kUpdate, Verb::kUpsert, Verb::kReplace, Verb::kDelete,
                            Verb::kCascade, Verb::kUnlink, Verb::kDeletePrefix}) {
      if (Contradicts(verb) || (verb == Verb::kUnlink && used.size() < 2)) continue;
      if (!slot->is_credential ||
          (verb == Verb::kDelete && used.size() == 1 && !Contains(operation_.name(), "{") &&
           corpus_.IntentOf(operation_) != Intent::kCreate &&
           corpus_.IntentOf(operation_) != Intent::kChange))
        effects.push_back(On(verb, *slot));
    }
    AddCopies(*slot, used, effects);
  }
  return effects;
}

double EffectOptions::PriorCost(const Effect& effect) const {
  const auto slot = std::ranges::find(slots_, effect.target, &Slot::place);
  if (slot == slots_.end()) return 0;
  if (slot->place.is_address()) return 0;
  const bool is_parent = InPath(*slot) && (slot != slots_.begin() || !EndsInVariable(operation_));
  // Some other operation issues these keys, so this one does not make their records.
  const bool is_issued_elsewhere =
      NewKeyRate(slot->place) == 0 && effect.may_create() && !effect.source.is_set();
  return (is_parent && effect.verb != Verb::kUpdate && effect.verb != Verb::kUnlink
              ? prior.effect_on_parent
              : 0) +
         (is_issued_elsewhere ? prior.creation_with_foreign_key : 0) +
         (corpus_.IntentOf(operation_) == Intent::kRead ? prior.effect_of_read_verb : 0) +
         (effect.source.is_set() ? prior.copy_effect : 0) +
         (NamesKey(slot->place.text()) || InPath(*slot) || slot->is_current() ||
                  IsOneOf(LastName(slot->place.text()), lexicon::kArgumentLists)
              ? 0
              : prior.effect_on_non_key) +
         kLaterSlot * static_cast<double>(slot - slots_.begin());
}

}  // namespace tracelore::state
