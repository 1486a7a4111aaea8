// A token links the site that uses it to the sites where its session first saw it. Small integers
// recur by chance, so a site that holds them is linked by how often it succeeds with an id that
// the session was given, and by its name. What few recordings leave unlinked goes by name alone.

#include "state_learner/structure/links.h"

#include <absl/container/flat_hash_set.h>

#include <utility>
#include "base/secrets/names.h"
#include "base/text.h"
#include "state/operation_words.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

// Of a site's uses. Fewer tokens come from another site by a client's slip.
constexpr double kMinLinkShare = 0.04;
// Longer keys are generated, and so have one length.
constexpr std::size_t kLongestChosenKey = 29;
// A request that failed says this much for the id that it sent.
constexpr double kShareOfFailure = 0.2;
// With more uses, an argument that has no name would have been linked by its values.
constexpr std::size_t kFewUses = 4;

// The merit of an issuer of small integers is the share of a site's ids that it issued, plus these.
// So a creation needs no name if it issued most ids, and one of the same name needs no id.
constexpr double kLeastMerit = 0.7;
constexpr double kMeritOfTwin = 1.9;  // A second issuer must create, and have the same name.
constexpr double kNamedCreation = 2;
constexpr double kNamedRead = 1;
constexpr double kNamedLaterArgument = 0.15;
constexpr double kForEachIssuerLevel = -0.02;
constexpr double kLastOfList = -0.05;
constexpr double kShareOfRead = 0.1;    // Reads show ids whoever issued them.
constexpr double kRefutingShare = 0.1;  // Below it, the name of a bare argument counts for nothing.
constexpr double kLeastShareOfAmount = 0.5;

// What a lone site is linked to by name, from the weakest to the strongest.
enum class Kinship { kNone, kSameName, kIssuer, kSameSubject };

// Whether two values could be keys of one kind.
bool LookAlike(Value a, Value b) {
  if (a == nullptr || b == nullptr || a->has_number() != b->has_number()) return false;
  if (Contains(a->text, " ") != Contains(b->text, " ")) return false;
  if (a->has_number()) return a->is_small_integer() == b->is_small_integer();
  return a->text.size() == b->text.size() ||
         (std::max(a->text.size(), b->text.size()) <= kLongestChosenKey &&
          a->has_digit == b->has_digit);
}

// Outside a path, these are as often a count or a position.
bool IsAmount(const Site& site) {
  return !site.in_path() && IsOneOf(LastName(site.place.text()), lexicon::kPositionWords);
}

// As tracker.id in an answer is to tracker_id in a request.
bool IsEmbeddedId(const Site& issuer, const Site& slot) {
  const std::string& place = issuer.place.text();
  return !slot.in_path() &&
         Referent(place.substr(0, place.rfind('.'))) == Referent(slot.place.text());
}

// Whether the step's path ends in the id with which the earlier one was answered.
bool Addresses(const Step& step, const Step& earlier) {
  const std::vector<Value>& keys = step.request.variables->items;
  return !keys.empty() && !step.failed &&
         std::ranges::any_of(earlier.answer, [&](const Leaf& leaf) {
           return leaf.value->loose == keys.back()->loose && LastName(leaf.place.text()) == "id";
         });
}

class Linker {
 public:
  Linker(Corpus& corpus, Sites& sites) : corpus_(corpus), sites_(sites) {}

  void Run() {
    for (const std::vector<Step>& steps : corpus_.sessions) Follow(steps);
    for (SiteId id = 0; id < sites_.size(); ++id) {
      Site& site = sites_[id];
      site.names_records |= site.in_path() || site.place.is_address();
      for (const auto& [origin, count] : site.links) {
        if (static_cast<double>(count) >= kMinLinkShare * static_cast<double>(site.uses))
          sites_.Link(id, origin);
      }
      if (!site.in_response && 2 * site.numbers > site.uses && !IsAmbient(site)) LinkNumbers(id);
    }
    for (SiteId id = 0; id < sites_.size(); ++id) LinkByName(id);
  }

 private:
  struct Arrival {
    const Step* step;
    std::vector<SiteId> sites;
  };
  struct Memory {
    absl::flat_hash_map<Value, Arrival> arrivals;
    absl::flat_hash_map<Value, std::set<SiteId>> issuers;  // Of small integers.
    absl::flat_hash_set<std::tuple<SiteId, Value, Value>> issued;
    absl::flat_hash_set<std::pair<std::string, Value>> met;  // With their subjects.
  };

  // An argument that most calls of the service pass alike, such as the number of the tenant.
  bool IsAmbient(const Site& site) const {
    if (!site.is_bare || site.sample == nullptr) return false;
    const auto passes = [&](const std::vector<Step*>& steps) {
      return !steps.empty() && std::ranges::all_of(steps, [&](const Step* step) {
        const Value value = step->request.facts.Get(site.place.name());
        return value != nullptr && value->loose == site.sample;
      });
    };
    return 4 * std::ranges::count_if(corpus_.by_operation, passes) >
           3 * std::ssize(corpus_.by_operation);
  }

  bool IsEvidence(Value value) const { return corpus_.IsToken(value) || value->looks_generated; }

  bool MayName(Value value, SiteId site) const {
    if (IsEvidence(value)) return sites_[site].is_keyish || !Contains(value->text, " ");
    return sites_[site].is_keyish && value->text.size() > 1 && !value->has_number() &&
           !value->has_time() && !IsOneOf(Lower(value->text), {"true", "false", "ok"});
  }

  void Follow(const std::vector<Step>& steps) {
    Memory memory;
    for (const Step& step : steps) {
      // A client that sends back what it read, along with its id, names no further records.
      absl::flat_hash_set<const Step*> identified;
      for (const Leaf& leaf : step.request.leaves) {
        const auto arrival = memory.arrivals.find(leaf.value->loose);
        if (arrival != memory.arrivals.end() && NamesId(leaf.place.text()) &&
            !leaf.place.in_headers())
          identified.insert(arrival->second.step);
      }
      for (const Leaf& leaf : step.request.leaves) {
        if (!sites_.LabelsCall(step, leaf.place)) Use(step, leaf, identified, memory);
      }
      if (!step.failed) NoteArrivals(step, memory);
      // The id of a deleted record may be issued again.
      if (corpus_.IntentOf(corpus_.operations()[step.request.operation]) == Intent::kRemove)
        memory.issued.clear();
    }
  }

  void NoteArrivals(const Step& step, Memory& memory) {
    std::map<Value, std::set<SiteId>, BySerial> born;
    for (const bool in_response : {false, true}) {
      for (const Leaf& leaf : in_response ? step.answer : step.request.leaves) {
        if (sites_.LabelsCall(step, leaf.place)) continue;
        const SiteId site = sites_.Of(step.request.operation, leaf.place, in_response);
        const Value value = leaf.value->loose;
        if (in_response) sites_[site].sample = value;
        if (in_response && leaf.value->is_small_integer()) Issue(step, leaf, site, memory);
        const bool is_credential = !in_response && leaf.place.in_headers() &&
                                   (leaf.place.text().starts_with("headers.authorization") ||
                                    leaf.place.text().starts_with("headers.cookie") ||
                                    NamesSecret(leaf.place.within_part()));
        const bool is_echo =
            in_response && born.contains(value) && !sites_[*born[value].begin()].in_response;
        if (!is_credential && !is_echo && MayName(value, site) && !memory.arrivals.contains(value))
          born[value].insert(site);
      }
    }
    std::set<SiteId> bearing;
    for (const auto& [value, sites] : born) {
      memory.arrivals[value] = {&step, {sites.begin(), sites.end()}};
      bearing.insert(sites.begin(), sites.end());
    }
    for (const SiteId site : bearing) ++sites_[site].new_keys[step.request.operation];
  }

  void Use(const Step& step, const Leaf& leaf, const absl::flat_hash_set<const Step*>& identified,
           Memory& memory) {
    const SiteId id = sites_.Of(step.request.operation, leaf.place, false);
    Site& site = sites_[id];
    const Value value = leaf.value->loose;
    ++site.uses;
    if (site.sample == nullptr || !step.failed) site.sample = value;
    if (leaf.value->is_small_integer() && sites_.MayHoldId(site)) {
      ++site.numbers;
      for (const SiteId issuer : memory.issuers[value])
        site.hits[issuer] += step.failed ? kShareOfFailure : 1;
      if (step.failed) site.failures += 1 - kShareOfFailure;
      return;
    }
    const auto arrival = memory.arrivals.find(value);
    if (arrival == memory.arrivals.end() || !MayName(value, id)) return;
    for (const SiteId origin : arrival->second.sites) {
      const bool is_repeat = LastName(sites_[origin].place.text()) == LastName(leaf.place.text()) &&
                             !sites_[origin].in_response;
      // A common word that the client repeats is a setting, unless it names what the client made.
      const bool is_setting =
          !IsEvidence(value) &&
          (!sites_[origin].in_response || (site.is_bare && leaf.element != nullptr)) &&
          !site.in_path() &&
          (origin == id || site.is_bare || sites_[origin].is_bare || leaf.element != nullptr ||
           sites_[origin].place.depth() > 1);
      if (is_setting) continue;
      if (is_repeat && !site.is_id &&
          (identified.contains(arrival->second.step) || Addresses(step, *arrival->second.step)))
        continue;
      ++site.links[origin];
    }
  }

  void Issue(const Step& step, const Leaf& leaf, SiteId id, Memory& memory) {
    Site& site = sites_[id];
    if (!sites_.MayHoldId(site)) return;
    ++site.numbers;
    const bool is_echo = std::ranges::any_of(step.request.leaves, [&](const Leaf& sent) {
      return sent.value->loose == leaf.value->loose && !sent.place.in_path() &&
             !sites_.LabelsCall(step, sent.place) &&
             (Normalised(LastName(sent.place.text())) == Normalised(LastName(leaf.place.text())) ||
              (NamesId(sent.place.text()) &&
               Referent(sent.place.text()) == sites_.Subjects(site).front()));
    });
    // An operation that is about something else only shows what the session has met before.
    const std::string subject = sites_.Subjects(site).front();
    const bool is_novel = memory.met.emplace(subject, leaf.value->loose).second;
    site.novelties += is_novel && !is_echo ? 1 : 0;
    const bool is_old =
        !is_novel && std::ranges::count(Nouns(corpus_.operations()[site.operation]), subject) == 0;
    if (!memory.issued.emplace(id, step.request.path, leaf.value).second || is_echo || is_old)
      ++site.repeats;
    memory.issuers[leaf.value->loose].insert(id);
  }

  bool ShareSubject(const Site& a, const Site& b) const {
    const std::vector<std::string> subjects = sites_.Subjects(a);
    return std::ranges::find_first_of(subjects, sites_.Subjects(b)) != subjects.end();
  }

  bool Creates(const Site& issuer) const {
    const auto successes =
        std::ranges::count(corpus_.by_operation[issuer.operation], false, &Step::failed);
    const bool is_new = issuer.place.in_list()
                            ? (issuer.is_bare || Referent(issuer.place.text()).empty()) &&
                                  std::cmp_greater(2 * issuer.novelties, successes)
                            : 5 * issuer.repeats <= issuer.numbers;
    const bool is_given = std::ranges::any_of(
        corpus_.by_operation[issuer.operation].front()->request.leaves, [&](const Leaf& sent) {
          return NamesId(sent.place.text()) && !Contains(sent.place.text(), "parent") &&
                 Referent(sent.place.text()).ends_with(sites_.Subjects(issuer).front());
        });
    const bool is_accepted =
        std::ranges::count(corpus_.by_operation[issuer.operation], 202, &Step::status) > 0;
    return is_new && !is_given && (sites_.MayCreate(issuer.operation) || is_accepted);
  }

  double Merit(const Site& slot, SiteId issuer_id) {
    const Site& issuer = sites_[issuer_id];
    const bool is_later_argument = slot.is_bare && !Contains(slot.place.text(), ".0");
    const bool same_name = ShareSubject(slot, issuer);
    const bool creates = Creates(issuer);
    // A read can only show records that were there before.
    if (!creates && (!same_name || (!issuer.place.in_list() && !IsEmbeddedId(issuer, slot)) ||
                     !Referent(issuer.place.text()).empty()))
      return 0;
    const auto hits = slot.hits.find(issuer_id);
    const double share = (hits == slot.hits.end() ? 0 : hits->second) /
                         (static_cast<double>(slot.numbers) - slot.failures);
    const double depth = static_cast<double>(issuer.place.depth());
    if (IsAmount(slot) && (!creates || share < kLeastShareOfAmount)) return 0;
    const bool is_refuted = slot.is_bare && share < kRefutingShare;
    const double name_merit = !same_name || is_refuted ? 0
                              : is_later_argument      ? kNamedLaterArgument
                              : creates                ? kNamedCreation
                                                       : kNamedRead;
    return std::min(share, 1.0) * (creates ? 1 : kShareOfRead) + name_merit +
           kForEachIssuerLevel * depth + (issuer.place.text().ends_with("|last") ? kLastOfList : 0);
  }

  void LinkNumbers(SiteId id) {
    std::vector<std::pair<double, SiteId>> merits;
    for (SiteId issuer = 0; issuer < sites_.size(); ++issuer) {
      if (sites_[issuer].in_response && sites_[issuer].numbers > 0)
        merits.emplace_back(-Merit(sites_[id], issuer), issuer);
    }
    std::ranges::sort(merits);
    if (merits.empty() || -merits.front().first < kLeastMerit) return;
    const Site& best = sites_[merits.front().second];
    std::set<std::size_t> linked;
    for (const auto& [demerit, issuer] : merits) {
      Site& site = sites_[issuer];
      const bool is_twin =
          demerit < -kMeritOfTwin && LastName(site.place.text()) == LastName(best.place.text());
      if ((&site != &best && !is_twin) || !linked.insert(site.operation).second) continue;
      sites_.Link(id, issuer);
      site.only_shows = !Creates(site);
      site.new_keys[site.operation] =
          site.only_shows ? site.numbers : std::max(site.novelties, site.numbers - site.repeats);
    }
  }

  Kinship KinshipOf(const Site& lone, const Site& other) const {
    if (!other.is_keyish || other.in_header() || !LookAlike(lone.sample, other.sample))
      return Kinship::kNone;
    const std::string name = LastName(lone.place.text());
    const bool same_name = name == LastName(other.place.text()) && name != "params";
    const bool same_subject = lone.is_id && other.is_id && ShareSubject(lone, other);
    if (other.in_response) {
      const bool issues = sites_.MayCreate(other.operation) && !other.new_keys.empty() &&
                          Referent(other.place.text()).empty();
      return same_subject && (issues || other.is_origin) ? Kinship::kIssuer : Kinship::kNone;
    }
    if (!other.names_records) return Kinship::kNone;
    if (same_subject) return Kinship::kSameSubject;
    const bool is_plain = IsOneOf(Lower(name), lexicon::kPlainKeyNames);
    return same_name && (!is_plain || !lone.sample->is_small_integer()) && name != "name"
               ? Kinship::kSameName
               : Kinship::kNone;
  }

  void LinkByName(SiteId id) {
    Site& lone = sites_[id];
    if (lone.in_response || !lone.is_keyish || lone.in_header() ||
        (lone.is_bare && lone.uses > kFewUses) || IsAmbient(lone) || IsAmount(lone))
      return;
    for (SiteId other = 0; other < sites_.size(); ++other) {
      if (other != id && sites_.Root(other) == sites_.Root(id)) return;
    }
    std::tuple<Kinship, std::ptrdiff_t, SiteId> best(Kinship::kNone, 0, id);
    for (SiteId other = 0; other < sites_.size(); ++other) {
      // Of several issuers, the one with the shortest place is the record's own id.
      const Site& site = sites_[other];
      const std::ptrdiff_t brevity = site.in_response ? -std::ssize(site.place.text()) : 0;
      if (other != id) best = std::max(best, {KinshipOf(lone, site), brevity, other});
    }
    const auto [kinship, brevity, kin] = best;
    if (kinship == Kinship::kNone) return;
    if (kinship == Kinship::kIssuer) return sites_.Link(id, kin);
    sites_.Join(id, kin);
    lone.names_records = true;
    lone.is_origin |= !lone.new_keys.empty() && sites_.MayCreate(lone.operation);
  }

  Corpus& corpus_;
  Sites& sites_;
};

}  // namespace

void LinkSites(Corpus& corpus, Sites& sites) { Linker(corpus, sites).Run(); }

}  // namespace tracelore::state
