// Key domains are sets of sites, joined by the flow of values.
//   site: a place in the requests or responses of an operation. A path variable, or a header, is
//   one
//         site for all operations that have it.
// A token links the site that uses it to the sites where its session first saw it. Small integers
// recur by chance, so a site that holds them is linked by how often it succeeds with an id that
// the session was given, and by its name.
#include "virtualize/state/learn/domains.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

#include "base/text.h"
#include "traffic/message/message.h"
#include "virtualize/state/learn/operation_words.h"

namespace tracelore::state {
namespace {

constexpr double kMinLinkShare = 0.04;
constexpr std::size_t kMaxSlots = 7;

using SiteId = std::size_t;

struct Site {
  std::size_t operation = 0;  // The first that has it.
  Value place = nullptr;
  bool in_response = false;
  bool is_keyish = false;
  bool is_id = false;
  SiteId root = 0;
  bool names_records = false;
  bool is_origin = false;
  std::size_t uses = 0;
  std::map<SiteId, std::size_t> links;
  std::map<std::size_t, std::size_t> births;  // By operation.

  // For small integers. A request site counts its uses, and the issuers that explain them.
  std::size_t numbers = 0;
  std::size_t repeats = 0;
  std::map<SiteId, double> hits;

  bool in_path() const { return !in_response && place->text.starts_with("path."); }
  bool in_header() const { return !in_response && place->text.starts_with("headers."); }
};

class DomainFinder {
 public:
  explicit DomainFinder(Corpus& corpus)
      : corpus_(corpus), operations_(corpus.program.schema.router.operations()) {}

  Origins Find() {
    for (const std::vector<Step>& steps : corpus_.sessions) Follow(steps);
    for (SiteId id = 0; id < sites_.size(); ++id) {
      Site& site = sites_[id];
      site.names_records |= site.in_path() || site.place->text.ends_with("|address");
      for (const auto& [origin, count] : site.links) {
        if (static_cast<double>(count) >= kMinLinkShare * static_cast<double>(site.uses))
          Link(id, origin);
      }
      if (!site.in_response && 2 * site.numbers > site.uses) LinkNumbers(id);
    }
    return Publish();
  }

 private:
  // The template up to the variable, which all operations below it share.
  std::string PathSite(const Operation& operation, std::string_view variable) const {
    std::string prefix;
    for (const std::string& segment : operation.segments()) {
      prefix += "/" + segment;
      if (segment.starts_with('{') &&
          segment.substr(1, segment.find_first_of("*}") - 1) == variable)
        break;
    }
    if (variable.empty()) prefix.resize(prefix.rfind('}') + 1);
    return prefix;
  }

  SiteId SiteOf(std::size_t operation, Value place, bool in_response) {
    const auto [known, is_new] = site_ids_.try_emplace({operation, place, in_response});
    if (!is_new) return known->second;
    const std::string& text = place->text;
    std::string shared;
    if (!in_response && text.starts_with("headers.")) shared = text;
    if (!in_response && text.starts_with("path."))
      shared = PathSite(operations_[operation], text.substr(5));
    if (!in_response && text.ends_with("|address")) shared = PathSite(operations_[operation], "");
    known->second = shared.empty() ? sites_.size()
                                   : shared_sites_.try_emplace(shared, sites_.size()).first->second;
    if (known->second == sites_.size()) {
      const bool is_bare = IsOneOf(LastName(text), {"params", "args", "result", "return", "json",
                                                    "text", "location|last"}) ||
                           (in_response && LastName(text).ends_with("Result"));
      const bool is_id =
          NamesId(text) || is_bare || text.starts_with("path.") || !Nouns(Referent(text)).empty();
      sites_.push_back(
          {operation, place, in_response, is_id || NamesKey(text), is_id, sites_.size()});
    }
    return known->second;
  }

  // The operations that create things of this name, which makes a field of that name a reference.
  std::vector<std::size_t> Nouns(const std::string& noun) const {
    std::vector<std::size_t> about;
    for (std::size_t i = 0; i < operations_.size() && !noun.empty(); ++i) {
      const std::vector<std::string> nouns = state::Nouns(operations_[i]);
      if (!nouns.empty() && nouns.back() == noun) about.push_back(i);
    }
    return about;
  }

  bool IsEvidence(Value value) const { return corpus_.IsToken(value) || value->looks_generated; }

  bool MayName(Value value, SiteId site) const {
    return IsEvidence(value) || (sites_[site].is_keyish && value->text.size() > 1 &&
                                 !value->has_number() && !value->has_time());
  }

  struct Memory {
    absl::flat_hash_map<Value, std::vector<SiteId>> first_seen;
    absl::flat_hash_map<Value, std::set<SiteId>> issuers;  // Of small integers.
    absl::flat_hash_set<std::tuple<SiteId, Value, Value>> issued;
  };

  void Follow(const std::vector<Step>& steps) {
    Memory memory;
    for (const Step& step : steps) {
      for (const Leaf& leaf : step.inquiry.leaves) Use(step, leaf, memory);
      if (step.failed) continue;
      std::map<Value, std::set<SiteId>, BySerial> born;
      for (const bool in_response : {false, true}) {
        for (const Leaf& leaf : in_response ? step.answer : step.inquiry.leaves) {
          const SiteId site = SiteOf(step.inquiry.operation, leaf.place, in_response);
          const Value value = leaf.value->loose;
          if (in_response && leaf.value->is_small_integer()) Issue(step, leaf, site, memory);
          const bool is_credential =
              !in_response && leaf.place->text.starts_with("headers.authorization");
          const bool is_echo =
              in_response && born.contains(value) && !sites_[*born[value].begin()].in_response;
          if (!is_credential && !is_echo && MayName(value, site) &&
              !memory.first_seen.contains(value))
            born[value].insert(site);
        }
      }
      std::set<SiteId> bearing;
      for (const auto& [value, sites] : born) {
        memory.first_seen[value] = {sites.begin(), sites.end()};
        bearing.insert(sites.begin(), sites.end());
      }
      for (const SiteId site : bearing) ++sites_[site].births[step.inquiry.operation];
    }
  }

  void Use(const Step& step, const Leaf& leaf, Memory& memory) {
    const SiteId id = SiteOf(step.inquiry.operation, leaf.place, false);
    Site& site = sites_[id];
    const Value value = leaf.value->loose;
    ++site.uses;
    if (leaf.value->is_small_integer() && site.is_id) {
      ++site.numbers;
      for (const SiteId issuer : memory.issuers[value]) site.hits[issuer] += step.failed ? 0.2 : 1;
      if (step.failed) failures_[id] += 0.8;
    } else if (const auto seen = memory.first_seen.find(value);
               seen != memory.first_seen.end() && MayName(value, id)) {
      for (const SiteId origin : seen->second) ++site.links[origin];
    }
  }

  void Issue(const Step& step, const Leaf& leaf, SiteId id, Memory& memory) {
    Site& site = sites_[id];
    if (!site.is_id) return;
    ++site.numbers;
    const bool is_echo = std::ranges::any_of(step.inquiry.leaves, [&](const Leaf& sent) {
      return sent.value->loose == leaf.value->loose && !sent.place->text.starts_with("path.") &&
             Normalised(LastName(sent.place->text)) == Normalised(LastName(leaf.place->text));
    });
    if (!memory.issued.emplace(id, step.inquiry.path, leaf.value).second || is_echo) ++site.repeats;
    memory.issuers[leaf.value->loose].insert(id);
  }

  SiteId Root(SiteId id) {
    while (sites_[id].root != id) id = sites_[id].root = sites_[sites_[id].root].root;
    return id;
  }

  void Link(SiteId slot, SiteId origin) {
    sites_[slot].names_records = true;
    sites_[origin].is_origin = true;
    sites_[origin].names_records |= !sites_[origin].in_response;
    const auto [first, second] = std::minmax({Root(slot), Root(origin)});
    sites_[second].root = first;
  }

  bool MayCreate(std::size_t operation) const {
    const Intent intent = IntentOf(operations_[operation]);
    return !corpus_.by_operation[operation].front()->is_safe &&
           !EndsInVariable(operations_[operation]) && operations_[operation].method() == "POST" &&
           intent <= Intent::kStore && intent != Intent::kRead;
  }

  // What the values at the site identify, by its name or else by its operation's.
  std::vector<std::string> Subjects(const Site& site) const {
    const std::string& text = site.place->text;
    const std::string own = site.in_path()                                    ? text.substr(5)
                            : NamesId(text) || !Nouns(Referent(text)).empty() ? Referent(text)
                                                                              : "";
    if (!own.empty()) return {own};
    // As in owner.id.
    const std::string holder = Referent(text.substr(0, text.rfind('.')));
    if (!Nouns(holder).empty()) return {holder};
    std::vector<std::string> nouns = state::Nouns(operations_[site.operation]);
    if (site.in_response && nouns.size() > 1) nouns = {nouns.back(), Join(nouns, "_")};
    return nouns;
  }

  double Merit(const Site& slot, SiteId slot_id, SiteId issuer_id) {
    const Site& issuer = sites_[issuer_id];
    const std::vector<std::string> wanted = Subjects(slot);
    const std::vector<std::string> offered = Subjects(issuer);
    const bool is_later_argument =
        LastName(slot.place->text) == "params" && !slot.place->text.ends_with(".0");
    const bool same_name = std::ranges::find_first_of(wanted, offered) != wanted.end();
    const bool creates = MayCreate(issuer.operation) && 5 * issuer.repeats <= issuer.numbers;
    // A read can only show records that were there before.
    if (!creates &&
        (!same_name || !Contains(issuer.place->text, "*") || !Referent(issuer.place->text).empty()))
      return 0;
    const auto hits = slot.hits.find(issuer_id);
    const double share = (hits == slot.hits.end() ? 0 : hits->second) /
                         (static_cast<double>(slot.numbers) - failures_[slot_id]);
    const double depth = static_cast<double>(std::ranges::count(issuer.place->text, '.'));
    const double name_merit = !same_name ? 0 : is_later_argument ? 0.15 : creates ? 2 : 1;
    return std::min(share, 1.0) * (creates ? 1 : 0.1) + name_merit - 0.02 * depth -
           (issuer.place->text.ends_with("|last") ? 0.05 : 0);
  }

  void LinkNumbers(SiteId id) {
    std::vector<std::pair<double, SiteId>> merits;
    for (SiteId issuer = 0; issuer < sites_.size(); ++issuer) {
      if (sites_[issuer].in_response && sites_[issuer].numbers > 0)
        merits.emplace_back(-Merit(sites_[id], id, issuer), issuer);
    }
    std::ranges::sort(merits);
    if (merits.empty() || -merits.front().first < 0.7) return;
    const Site& best = sites_[merits.front().second];
    std::set<std::size_t> linked;
    for (const auto& [demerit, issuer] : merits) {
      Site& site = sites_[issuer];
      const bool is_twin =
          demerit < -1.9 && LastName(site.place->text) == LastName(best.place->text);
      if ((&site != &best && !is_twin) || !linked.insert(site.operation).second) continue;
      Link(id, issuer);
      site.births[site.operation] = site.numbers;
    }
  }

  Value DomainName(SiteId root) {
    Value& name = domain_names_[root];
    if (name != nullptr) return name;
    std::pair<int, std::string> best(-1, "");
    for (SiteId id = 0; id < sites_.size(); ++id) {
      const Site& site = sites_[id];
      if (Root(id) != root) continue;
      const std::string own = Referent(site.place->text.substr(0, site.place->text.find('|')));
      const std::vector<std::string> nouns = state::Nouns(operations_[site.operation]);
      const bool is_generic = IsOneOf(own, {"", "param", "result", "name", "code", "json", "text"});
      if (site.in_path()) best = std::max(best, {4, site.place->text.substr(5)});
      if (!is_generic) best = std::max(best, {site.is_origin ? 1 : 2, own});
      if (is_generic && site.is_origin && !nouns.empty()) best = std::max(best, {3, nouns.back()});
    }
    const std::string stem = best.second.empty() ? "record" : best.second;
    std::string unique = stem;
    for (int number = 2; !taken_.insert(unique).second; ++number)
      unique = fmt::format("{}{}", stem, number);
    return name = corpus_.pool.String(unique);
  }

  // Lower is likelier to name what the operation is about.
  int Rank(std::size_t operation, Value place, SiteId id) {
    const Site& site = sites_[id];
    const std::string& text = place->text;
    if (text.starts_with("path."))
      return -100 - static_cast<int>(PathSite(operations_[operation], text.substr(5)).size());
    const std::vector<std::string> nouns = state::Nouns(operations_[operation]);
    const bool is_own_id = NamesId(text) && Referent(text).empty();
    const bool has_noun = std::ranges::count(nouns, DomainName(Root(id))->text) > 0;
    const bool is_rare = 2 * site.uses < corpus_.by_operation[operation].size();
    return (text.starts_with("headers.") ? 10 : 0) + (site.is_keyish ? 0 : 12) +
           (is_own_id ? 0 : 2) + (has_noun ? 0 : 1) + (Contains(text, "*") ? 4 : 0) +
           (is_rare ? 3 : 0);
  }

  Origins Publish() {
    Schema& schema = corpus_.program.schema;
    std::vector<std::tuple<std::size_t, int, SiteId, std::uint32_t, Value>> ordered;
    for (SiteId id = 0; id < sites_.size(); ++id) {
      if (sites_[id].in_path()) DomainName(Root(id));
    }
    for (SiteId id = 0; id < sites_.size(); ++id) {
      if (sites_[id].names_records) DomainName(Root(id));
    }
    for (const auto& [where, id] : site_ids_) {
      const auto [operation, place, in_response] = where;
      if (sites_[id].names_records || sites_[id].is_origin)
        ordered.emplace_back(operation, Rank(operation, place, id), id, place->serial, place);
    }
    std::ranges::sort(ordered);
    Origins origins(operations_.size());
    for (const auto& [operation, rank, id, serial, place] : ordered) {
      Site& site = sites_[id];
      const Value domain = DomainName(Root(id));
      OperationSchema& published = schema.operations[operation];
      const bool is_credential =
          site.in_header() && (place->text.starts_with("headers.cookie") ||
                               HasWord(place->text, {"authorization", "token", "session"}));
      if (!site.in_response && (published.slots.size() < kMaxSlots || is_credential)) {
        published.slots.push_back({place, domain, domain, is_credential});
        if (!site.in_path() && !site.in_header() && site.is_keyish &&
            !IsOneOf(Referent(place->text), {"", "param", "name", "key"})) {
          schema.references.emplace(corpus_.pool.String(LastName(place->text)), domain);
        }
      }
      if (!site.is_origin || site.births[operation] == 0) continue;
      const auto successes =
          std::ranges::count(corpus_.by_operation[operation], false, &Step::failed);
      origins[operation].push_back(
          {{place, domain, site.in_response},
           static_cast<double>(site.births[operation]) / static_cast<double>(successes)});
      if (!place->text.starts_with("path.") && !site.in_header() &&
          !place->text.ends_with("|address"))
        published.births.push_back(origins[operation].back().birth);
    }
    corpus_.Rebind();
    return origins;
  }

  Corpus& corpus_;
  const std::vector<Operation>& operations_;
  std::deque<Site> sites_;
  absl::flat_hash_map<std::tuple<std::size_t, Value, bool>, SiteId> site_ids_;
  std::map<std::string, SiteId> shared_sites_;
  std::map<SiteId, double> failures_;
  std::map<SiteId, Value> domain_names_;
  std::set<std::string> taken_;
};

}  // namespace

Origins FindDomains(Corpus& corpus) { return DomainFinder(corpus).Find(); }

}  // namespace tracelore::state
