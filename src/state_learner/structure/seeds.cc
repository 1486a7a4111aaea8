// An object shows a record of some kind if one of its fields holds that kind's key: the key that
// the request asked for, or a key that later requests use. Objects with much the same fields
// elsewhere show that kind too.
#include "state_learner/structure/seeds.h"

#include <absl/container/flat_hash_set.h>

#include <map>

#include "base/text.h"
#include "state/operation_words.h"
#include "state_learner/structure/collections.h"
#include "state_learner/structure/seed_election.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

void VisitPlaces(Pool& pool, Value node, Place place,
                 const std::function<void(Place, Value)>& visit) {
  if (node->is_object()) visit(place, node);
  for (std::size_t i = 0; i < node->items.size(); ++i) {
    if (!node->items[i]->is_container()) continue;
    VisitPlaces(
        pool, node->items[i],
        node->is_object() ? MemberPlace(pool, place, node->keys[i]) : ElementPlace(pool, place, i),
        visit);
  }
}

// As team_id and team.id do in a request that makes a user.
bool RefersToOther(const KeySource& source, const Operation& operation) {
  const std::string& place = source.place.text();
  std::string noun = Referent(place);
  if (noun.empty()) noun = Referent(place.substr(0, place.rfind('.')));
  return NamesId(place) && noun == source.domain->text &&
         std::ranges::count(Nouns(operation), noun) == 0;
}

struct KeyField {
  Value domain = nullptr;
  Value name = nullptr;
};

struct ObjectSite {
  std::set<Value, BySerial> names;
  bool has_small_echo = false;
  std::map<Value, std::size_t, BySerial> asked;  // By domain.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<KeyField, std::size_t>> echoes;
  KeyField key;
};

class SeedFinder {
 public:
  SeedFinder(Corpus& corpus, const Origins& origins)
      : corpus_(corpus), origins_(origins), pool_(corpus.pool) {}

  void Find() {
    for (const std::vector<Step>& steps : corpus_.sessions) {
      for (const Step& step : steps) {
        if (!step.failed)
          ForEachObject(pool_, step.response,
                        [&](Place place, Value object) { Survey(step, place, object); });
      }
    }
    for (auto& [where, site] : sites_)
      site.key = OwnKeyField(where.first, places_[where.second], site);
    for (auto& [where, site] : sites_) {
      const KeyField field = MemberKeyField(where.first, places_[where.second], site);
      if (field.name != nullptr) site.key = field;
    }
    for (auto& [where, site] : sites_) {
      if (site.key.name == nullptr) site.key = BorrowedKeyField(places_[where.second], site);
    }
    for (const std::vector<Step>& steps : corpus_.sessions) Collect(steps);
    ElectSeeds(corpus_, evidence_);
  }

 private:
  ObjectSite& SiteOf(const Step& step, Place place) {
    places_[place.name()->serial] = place;
    return sites_[{step.request.operation, place.name()->serial}];
  }

  void Survey(const Step& step, Place place, Value object) {
    ObjectSite& site = SiteOf(step, place);
    if (site.names.size() < 300) site.names.insert(object->keys.begin(), object->keys.end());
    for (const Reference& reference : step.request.references) {
      const Value domain = reference.slot->domain;
      ++site.asked[domain];
      for (std::size_t i = 0; i < object->keys.size(); ++i) {
        if (object->items[i]->loose != reference.leaf.value->loose) continue;
        auto& echo = site.echoes[{domain->serial, object->keys[i]->serial}];
        echo = {{domain, object->keys[i]}, echo.second + 1};
        site.has_small_echo |= reference.leaf.value->is_small_integer();
      }
    }
  }

  // A field such as cartId, beside an id of the object's own, is the key of another record.
  static bool IsForeign(Value name, const ObjectSite& site) {
    const auto is_own_id = [](Value other) {
      return NamesId(other->text) && Referent(other->text).empty();
    };
    return NamesId(name->text) && !is_own_id(name) && std::ranges::any_of(site.names, is_own_id);
  }

  // Whether the object lies in another that has an id, and is not named after the domain.
  bool IsEmbedded(std::size_t operation, Place place, Value domain) const {
    const std::size_t dot = place.text().rfind('.');
    if (dot == std::string::npos || Referent(place.text()) == domain->text) return false;
    const auto outer = sites_.find({operation, pool_.String(place.text().substr(0, dot))->serial});
    return outer != sites_.end() && outer->second.names.contains(pool_.String("id"));
  }

  // The items at /things are the records at /things/{thing}. They go by the same field as those do,
  // which is the id unless something says otherwise.
  KeyField MemberKeyField(std::size_t operation, Place place, const ObjectSite& site) const {
    const Schema& schema = corpus_.program.schema;
    const std::string_view text = place.text();
    if (!text.ends_with(".*") ||
        !IsMainList(schema.router.operations()[operation], text.substr(0, text.size() - 2)))
      return {};
    const Value domain = MemberKind(schema, operation);
    if (domain == nullptr) return {};
    Value name = pool_.String("id");
    for (const std::vector<Origin>& origins : origins_) {
      for (const Origin& origin : origins) {
        const std::string& field = origin.source.place.text();
        if (origin.source.domain == domain && !field.starts_with("path.") && NamesKey(field) &&
            !NamesId(field))
          name = pool_.String(LastName(field));
      }
    }
    for (const auto& [where, other] : sites_) {
      if (other.key.domain == domain && site.names.contains(other.key.name)) return other.key;
    }
    return site.names.contains(name) ? KeyField{domain, name} : KeyField();
  }

  KeyField BorrowedKeyField(Place place, const ObjectSite& site) const {
    const std::string noun = Referent(place.text());
    const Value id = pool_.String("id");
    for (const auto& [name, domain] : corpus_.program.schema.references) {
      if (domain->text == noun && NamesId(name->text) && site.names.contains(id) &&
          site.names.size() > 1)
        return {domain, id};
    }
    // Objects such as {id, name} look alike whatever they show.
    for (const auto& [where, other] : sites_) {
      const bool alike = other.key.name != nullptr && site.names.contains(other.key.name) &&
                         Overlap(site.names, other.names) >= 0.6;
      if (alike && (site.names.size() > 3 || noun == Referent(places_.at(where.second).text()) ||
                    IsOneOf(noun, lexicon::kWrapperNouns)))
        return other.key;
    }
    return {};
  }

  KeyField OwnKeyField(std::size_t operation, Place place, const ObjectSite& site) const {
    if (site.names.size() < 2) return {};
    const OperationSchema& schema = corpus_.program.schema.operations[operation];
    for (const Origin& origin : origins_[operation]) {
      for (const Value name : site.names) {
        const bool is_here =
            origin.source.in_response && origin.source.place == MemberPlace(pool_, place, name);
        if (is_here && NamesKey(name->text) && !IsForeign(name, site))
          return {origin.source.domain, name};
      }
    }
    std::pair<std::size_t, KeyField> best;
    for (const auto& [order, echo] : site.echoes) {
      const auto& [field, count] = echo;
      const bool is_subject = field.domain == schema.slots.front().domain;
      const bool is_filter = !NamesKey(field.name->text) && !schema.slots.front().place.in_path();
      // Small numbers agree by chance, most of all with the ids of embedded records.
      const bool is_embedded = IsEmbedded(operation, place, field.domain);
      if (site.has_small_echo && (is_embedded || 20 * count < 19 * site.asked.at(field.domain)))
        continue;
      if (5 * count < 4 * site.asked.at(field.domain) || is_filter || IsForeign(field.name, site))
        continue;
      if (!is_subject && place.in_list() && NamesId(field.name->text)) continue;
      const std::size_t merit =
          4 * count + (is_subject ? 2 : 0) + (NamesKey(field.name->text) ? 1 : 0);
      if (merit > best.first) best = {merit, field};
    }
    return best.second;
  }

  void Collect(const std::vector<Step>& steps) {
    absl::flat_hash_set<std::pair<Value, Value>> made;
    absl::flat_hash_set<std::pair<Value, Value>> touched;
    absl::flat_hash_set<Value> written;
    for (const Step& step : steps) {
      if (step.failed) continue;
      if (!step.is_safe) NoteWrite(step, made, touched, written);
      double position = 0;
      ForEachObject(pool_, step.response, [&](Place place, Value object) {
        const KeyField field = SiteOf(step, place).key;
        const Value key = field.name != nullptr ? object->Member(field.name->text) : nullptr;
        if (key == nullptr || !key->is_text_or_number() ||
            made.contains({field.domain, key->loose}))
          return;
        const bool is_touched = touched.contains({field.domain, key->loose});
        if (!is_touched &&
            std::ranges::any_of(object->items, [&](Value item) { return written.contains(item); }))
          return;
        evidence_.sightings.push_back(
            {&step,
             place,
             {field.domain, key->loose, object, ScopeOf(step, field.domain)},
             position++,
             is_touched});
      });
    }
    evidence_.made.insert(made.begin(), made.end());
    evidence_.touched.push_back(std::move(touched));
  }

  template <typename Keys>
  void NoteWrite(const Step& step, Keys& made, Keys& touched,
                 absl::flat_hash_set<Value>& written) const {
    const Operation& operation = corpus_.operations()[step.request.operation];
    const bool may_read = corpus_.IntentOf(operation) == Intent::kRead;
    for (const Leaf& leaf : step.request.leaves) {
      if (corpus_.IsToken(leaf.value) && !may_read) written.insert(leaf.value);
    }
    for (const Reference& reference : step.request.references) {
      const Value key = reference.leaf.value->loose;
      const bool chosen_here =
          corpus_.IsToken(key) &&
          (!key->looks_generated || corpus_.IntentOf(operation) == Intent::kStore ||
           Decoded(pool_, key) != nullptr) &&
          corpus_.test_count() > 1;
      if (!may_read)
        (chosen_here ||
                 (step.status == 201 && reference.path != nullptr && EndsInVariable(operation))
             ? made
             : touched)
            .emplace(reference.slot->domain, key);
    }
    for (const Origin& origin : origins_[step.request.operation]) {
      const bool is_reference = RefersToOther(origin.source, operation);
      const bool brings_keys =
          origin.source.in_response
              ? !may_read && !origin.only_shows
              : (corpus_.IntentOf(operation) == Intent::kCreate || step.status == 201) &&
                    !is_reference;
      for (const Leaf& leaf : origin.source.in_response ? step.answer : step.request.leaves) {
        const bool is_shared = corpus_.Spread(leaf.value) > 1 &&
                               (origin.source.in_response ? is_reference && !leaf.value->has_digit
                                                          : origin.rate < 0.9);
        if (leaf.place == origin.source.place && brings_keys && !is_shared)
          made.emplace(origin.source.domain, leaf.value->loose);
      }
    }
  }

  static Value ScopeOf(const Step& step, Value domain) {
    for (const Reference& reference : step.request.references) {
      if (reference.in_path && reference.slot->domain == domain) return reference.scope;
    }
    return nullptr;
  }

  Corpus& corpus_;
  const Origins& origins_;
  Pool& pool_;
  std::map<std::pair<std::size_t, std::uint32_t>, ObjectSite> sites_;
  std::map<std::uint32_t, Place> places_;
  SeedEvidence evidence_;
};

}  // namespace

void ForEachObject(Pool& pool, Value response,
                   const std::function<void(Place place, Value object)>& visit) {
  const Value body = BodyOf(response);
  if (body == nullptr) return;
  VisitPlaces(pool, body, Place(response->keys.front()), [&](Place place, Value object) {
    if (!IsCallEnvelope(object)) visit(place, object);
  });
}

double Overlap(const std::set<Value, BySerial>& a, const std::set<Value, BySerial>& b) {
  const auto shared =
      static_cast<double>(std::ranges::count_if(a, [&](Value name) { return b.contains(name); }));
  return shared / std::max(1.0, static_cast<double>(a.size() + b.size()) - shared);
}

void FindSeeds(Corpus& corpus, const Origins& origins) { SeedFinder(corpus, origins).Find(); }

}  // namespace tracelore::state
