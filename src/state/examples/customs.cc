#include "state/examples/customs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/secrets/names.h"
#include "base/text.h"
#include "state/examples/example.h"
#include "state/values/times.h"

namespace tracelore::state::examples {
namespace {

constexpr int kLeastSessionsOfCommonText = 3;
constexpr double kClockSlackSeconds = 2;

bool IsRefusal(const Example& example) {
  return example.status() == 401 || example.status() == 403 ||
         (example.status() == 400 && example.situation.route().signs_in);
}

class CustomsLearner {
 public:
  explicit CustomsLearner(std::span<const Example> examples) : examples_(examples) {}

  Customs Learn() {
    for (const Example& example : examples_) NoteValues(example);
    for (const Example& example : examples_) {
      if (example.status() >= 300 || example.answered->failed) continue;
      NoteStock(example);
      NoteLists(example, example.answered->body, "");
      NoteMembers(example);
      NoteNumbers(example);
    }
    FindOrders();
    FindDefaults();
    FindSelectors();
    FindGuards();
    customs_.digests = FindDigests(examples_);
    for (const auto& [value, digest] : customs_.digests)
      customs_.shown_texts.insert(StableHash(digest.source));
    return std::move(customs_);
  }

 private:
  void NoteValues(const Example& example) {
    if (example.situation.moment == 0) sent_in_session_.clear();
    for (const Datum& datum : example.asked().data) {
      if (datum.is_per_call) continue;
      const Hash text = StableHash(datum.text());
      if (sent_in_session_.insert(text).second &&
          ++sessions_sending_[text] >= kLeastSessionsOfCommonText)
        customs_.common_texts.insert(text);
      if (example.status() == 412 && datum.part == Datum::Part::kHeader &&
          datum.name.starts_with("if-") && example.situation.route().method != "HEAD")
        customs_.unmet_conditions.try_emplace(datum.name, &example);
      if (IsInstant(datum.text())) customs_.fixed_times.insert(text);
      customs_.sent_texts.insert(text);
      for (const std::string_view part :
           datum.name.empty() ? Stretches(datum.text()) : std::vector<std::string_view>())
        sent_in_session_.insert(StableHash(part));
      customs_.vocabulary.insert(HashOf(example.situation.route().hash, datum.field, text));
    }
    for (const Datum& datum : example.answered->data) {
      customs_.shown_texts.insert(StableHash(datum.text()));
      if (datum.value->is_string() && !sent_in_session_.contains(StableHash(datum.text())) &&
          datum.text().find_first_of(" /0123456789") == std::string::npos) {
        customs_.constants.insert(HashOf(datum.name, datum.text()));
        customs_.common_texts.insert(StableHash(datum.text()));
      }
      if (IsInstant(datum.text())) NoteTime(example, datum.text());
    }
    ForEachObject(example.answered->body, "", [&](const Tree& node, std::string_view /*name*/) {
      for (const std::string& key : node.keys()) {
        const Hash name = StableHash(key);
        if (!sent_in_session_.contains(name) && !LooksMadeUp(key))
          customs_.member_names.insert(name);
      }
    });

    for (const RecordNumber number : {example.made, example.situation.target->number}) {
      const Record* record = example.After(number);
      if (record == nullptr || !record->sent) continue;
      sendable_[record->kind].insert(record->sent->keys().begin(), record->sent->keys().end());
    }
  }

  // A time from before a session, which another session shows too, belongs to the initial state.
  void NoteTime(const Example& example, const std::string& text) {
    const std::chrono::duration<double> start =
        example.session->exchanges.front().time.time_since_epoch();
    if (ReadInstant(text, ParseNumber(text).value_or(NAN)) > start.count() - kClockSlackSeconds)
      return;
    if (first_showing_.try_emplace(StableHash(text), example.session).first->second !=
        example.session)
      customs_.fixed_times.insert(StableHash(text));
  }

  void NoteStock(const Example& example) {
    const Situation& situation = example.situation;
    if (!situation.asked->reads) return;
    const auto note = [&](const std::string& address, const Tree& item) {
      const std::vector<Field> keys = OwnKeys(item);
      const Record* record = example.Identify(item);
      if (!keys.empty() && (record == nullptr || !record->is_born) &&
          stocked_.insert(HashOf(address, keys.front().value)).second)
        customs_.stock[address].push_back(&item);
    };
    if (situation.route().ends_in_key())
      return note(situation.target->home, Core(example.answered->body));
    if (const Tree* list = MainList(example.answered->body)) {
      for (const Tree& item : list->items()) note(situation.target->address, item);
    }
  }

  void NoteLists(const Example& example, const Tree& node, std::string_view name) {
    std::vector<const Record*> listed;
    for (std::size_t i = 0; i < node.size(); ++i) {
      const Tree& child = node.items()[i];
      NoteLists(example, child, node.is_object() ? node.keys()[i] : name);
      const Record* record = node.is_array() ? example.IdentifyItem(child) : nullptr;
      if (record == nullptr || !record->is_born || record->number == example.made ||
          record->number == example.situation.subject().number)
        continue;
      Listing& listing = customs_.listings[HashOf(example.situation.variant, name)];
      listing.items.try_emplace(record->kind, Listing::Item{&example, &child});
      customs_.main_listings.try_emplace(example.situation.variant, &listing);
      for (const std::string& member : example.answered->body.keys()) {
        if (NamesNextToken(member)) customs_.next_tokens[example.situation.variant] = member;
      }
      if (!listed.empty()) {
        std::array<int, 3>& votes = orders_[&listing];
        ++votes[listed.back()->number < record->number ? 0 : 1];
        // Ids that the service draws are in no order but by chance.
        if (record->keys.front().name == "/")
          votes[2] += listed.back()->keys.front().value < record->keys.front().value ? 1 : -9;
      }
      listed.push_back(record);
    }
  }

  void NoteMembers(const Example& example) {
    ForEachObject(example.answered->body, "", [&](const Tree& node, std::string_view /*name*/) {
      const Record* record = example.Identify(node);
      if (record == nullptr) return;
      const Tree& sent = OrAbsent(record->sent);
      for (const std::string& name : sendable_[record->kind]) {
        const Hash member = HashOf(record->kind, name);
        if (!sent[name].absent()) {
          customs_.is_shown_again[member] |= !node[name].absent();
        } else if (node[name].absent()) {
          customs_.absent_unless_sent.insert(member);
        } else if (record->is_born) {
          unsent_[member].push_back(&node[name]);
        }
      }
    });
  }

  void NoteNumbers(const Example& example) {
    const Record* made = example.After(example.made);
    if (made == nullptr) return;
    for (const auto& [name, key] : made->keys) {
      if (!IsDigits(key)) continue;
      for (const RecordNumber number : example.situation.records->WithKey(key)) {
        const Record* other = example.situation.Find(number);
        if (other != nullptr && other->kind == made->kind && other->home != made->home &&
            std::ranges::count(other->keys, Field{name, key}) > 0)
          customs_.restarts_in_each_parent.insert(HashOf(made->kind, name));
      }
    }
  }

  void FindOrders() {
    for (const auto& [listing, votes] : orders_) {
      listing->order = votes[2] > 0 && votes[2] >= std::max(votes[0], votes[1]) ? Order::kByKey
                       : votes[1] > votes[0] ? Order::kNewestFirst
                                             : Order::kOldestFirst;
    }
  }

  void FindDefaults() {
    // By the majority vote of Boyer and Moore.
    for (const auto& [member, values] : unsent_) {
      const Tree* leader = nullptr;
      int lead = 0;
      for (const Tree* value : values) {
        if (lead == 0) leader = value;
        lead += *value == *leader ? 1 : -1;
      }
      customs_.defaults[member] = leader;
    }
  }

  // Of two examples that differ only in a header, and have other answers.
  void FindSelectors() {
    absl::flat_hash_map<Hash, const Example*> earlier;
    for (const Example& example : examples_) {
      const Situation& situation = example.situation;
      const Hash case_hash =
          HashOf(situation.literal, situation.Find(Records::kService)->exact_lineage);
      const Example& other = *earlier.try_emplace(case_hash, &example).first->second;
      if (other.status() == example.status() && other.answered->body == example.answered->body)
        continue;
      for (const auto& [one, two] : {std::pair(&example, &other), std::pair(&other, &example)}) {
        for (const Datum& datum : one->asked().data) {
          const Datum* same = two->asked().At(datum.place);
          if (datum.part == Datum::Part::kHeader && !datum.is_per_call &&
              one->situation.MentionOf(datum).source == 0 &&
              (same == nullptr || same->text() != datum.text()))
            customs_.selectors.insert(HashOf(situation.route().hash, datum.field));
        }
      }
    }
  }

  void FindGuards() {
    std::map<Hash, Guard> guards;
    absl::flat_hash_map<Hash, Hash> usual;  // The header that each operation's successes have.
    for (const Example& example : examples_) {
      for (const Datum& datum : example.asked().data) {
        if (IsRefusal(example) || !IsCredential(datum)) continue;
        const Hash place = GuardOf(example.situation.route(), datum);
        if (example.situation.MentionOf(datum).source != 0) {
          guards[place].takes_issued = true;
        } else {
          guards[place].accepted.insert(StableHash(datum.text()));
        }
        if (datum.part == Datum::Part::kHeader) usual[example.situation.route().hash] = place;
      }
    }
    for (const Example& example : examples_) {
      if (!IsRefusal(example)) continue;
      bool has_any = false;
      for (const Datum& datum : example.asked().data) {
        const auto guard = guards.find(GuardOf(example.situation.route(), datum));
        if (guard == guards.end()) continue;
        has_any = true;
        if (example.situation.MentionOf(datum).source == 0 && guard->second.refusal == nullptr &&
            !guard->second.accepted.contains(StableHash(datum.text())))
          guard->second.refusal = &example;
      }
      if (const auto place = usual.find(example.situation.route().hash);
          !has_any && place != usual.end())
        guards[place->second].refusal_of_none = &example;
    }
    ShareRefusals(guards);
    std::erase_if(guards, [](const auto& entry) {
      return entry.second.refusal == nullptr && entry.second.refusal_of_none == nullptr;
    });
    customs_.guards = std::move(guards);
  }

  // Where tokens are given out and then refused, none and a strange one are refused alike.
  void ShareRefusals(std::map<Hash, Guard>& guards) const {
    for (const Example& example : examples_) {
      for (const Datum& datum : example.asked().data) {
        const auto guard = guards.find(GuardOf(example.situation.route(), datum));
        if (example.status() != 401 || guard == guards.end() || !guard->second.takes_issued ||
            datum.part != Datum::Part::kHeader)
          continue;
        for (const Example** refusal : {&guard->second.refusal, &guard->second.refusal_of_none}) {
          if (*refusal == nullptr) *refusal = &example;
        }
      }
    }
  }

  static bool IsCredential(const Datum& datum) {
    return !datum.is_per_call && !datum.is_in_array && datum.part != Datum::Part::kPath &&
           (NamesSecret(datum.name) || datum.name == "cookie");
  }

  std::span<const Example> examples_;
  Customs customs_;
  absl::flat_hash_set<Hash> sent_in_session_;
  absl::flat_hash_map<Hash, int> sessions_sending_;
  absl::flat_hash_map<Hash, const Session*> first_showing_;
  absl::flat_hash_set<Hash> stocked_;
  std::map<std::string, std::set<std::string>> sendable_;  // The members, by kind.
  absl::flat_hash_map<Hash, std::vector<const Tree*>> unsent_;
  absl::flat_hash_map<Listing*, std::array<int, 3>> orders_;  // The votes for each Order.
};

}  // namespace

Customs LearnCustoms(std::span<const Example> examples) { return CustomsLearner(examples).Learn(); }

}  // namespace tracelore::state::examples
