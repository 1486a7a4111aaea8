#include "state_learner/structure/domain_names.h"

#include <fmt/core.h>
#include <ranges>

#include "base/text.h"
#include "state/operation_words.h"
#include "traffic/message/message.h"
#include "virtualize/lexicon.h"

namespace tracelore::state {
namespace {

// "queue" for queue_url, and nothing for key2.
std::string WithoutKeyWord(const std::string& name) {
  std::vector<std::string> words = Words(name.substr(0, name.find_last_not_of("0123456789") + 1));
  if (!words.empty() && (NamesKey(words.back()) || IsOneOf(words.back(), lexicon::kAddressWords)))
    words.pop_back();
  return Join(words, "_");
}

bool IsTellingNoun(const std::string& noun) { return noun.size() > 1; }

}  // namespace

Value DomainNames::Of(SiteId member) {
  const SiteId root = sites_.Root(member);
  Value& name = names_[root];
  if (name != nullptr) return name;
  std::pair<int, std::string> best(-1, "");
  for (SiteId id = 0; id < sites_.size(); ++id) {
    const Site& site = sites_[id];
    if (sites_.Root(id) != root) continue;
    const std::string own = Referent(site.place.text().substr(0, site.place.text().find('|')));
    const std::vector<std::string> nouns = Nouns(operations_[site.operation]);
    if (site.is_origin && site.in_response && own.empty() && site.place.in_list()) {
      best = std::max(best, {3, sites_.Subjects(site).front()});
      continue;
    }
    const bool is_generic = IsOneOf(own, lexicon::kGenericNouns);
    if (site.is_credential()) best = std::max(best, {5, std::string(kLoginKind)});
    if (site.in_path()) best = std::max(best, {4, site.place.within_part()});
    if (is_generic && site.is_origin && site.in_response)
      best = std::max(best, {0, sites_.Subjects(site).front()});
    if (!is_generic) best = std::max(best, {site.is_origin ? 1 : 2, own});
    if (is_generic && site.is_origin && !nouns.empty() &&
        std::ranges::count(sites_.Subjects(site), nouns.back()) > 0)
      best = std::max(best, {3, nouns.back()});
  }
  const std::string unique = FreeName(best.second, root, best.first == 4);
  return name = corpus_.pool.String(unique);
}

std::string DomainNames::MakerOf(SiteId root) {
  for (SiteId id = 0; id < sites_.size(); ++id) {
    const Site& site = sites_[id];
    if (sites_.Root(id) != root || !site.is_origin || site.new_keys.empty()) continue;
    const Operation& maker = operations_[site.new_keys.begin()->first];
    const std::vector<std::string> nouns = Nouns(maker);
    if (!nouns.empty() && !site.in_path()) return nouns.back();
  }
  return "";
}

std::string DomainNames::FieldOf(SiteId root) {
  for (SiteId id = 0; id < sites_.size(); ++id) {
    const Site& site = sites_[id];
    if (sites_.Root(id) == root && !site.in_path() && NamesKey(site.place.text()))
      return Words(LastName(site.place.text())).back();
  }
  return "";
}

std::string DomainNames::HolderOf(SiteId root) {
  for (SiteId id = 0; id < sites_.size(); ++id) {
    if (sites_.Root(id) != root || sites_[id].in_path()) continue;
    const std::vector<std::string> steps = Split(sites_[id].place.within_part(), ".");
    for (const std::string& step : std::views::reverse(steps)) {
      if (std::string noun = WithoutKeyWord(Referent(step)); IsTellingNoun(noun)) return noun;
    }
  }
  return "";
}

std::string DomainNames::EchoOf(SiteId root) {
  std::map<std::string, int> nouns;
  for (const auto& [where, id] : sites_.index()) {
    if (!sites_[id].in_path() || sites_.Root(id) != root) continue;
    for (const Step* step : corpus_.by_operation[std::get<0>(where)]) {
      const Value key = step->request.facts.Get(std::get<1>(where).name());
      for (const Leaf& leaf : step->answer) {
        if (leaf.value == key && !step->failed && !leaf.place.in_headers())
          ++nouns[WithoutKeyWord(Referent(leaf.place.text()))];
      }
    }
  }
  std::erase_if(nouns, [](const auto& entry) { return !IsTellingNoun(entry.first); });
  const auto best =
      std::ranges::max_element(nouns, {}, [](const auto& entry) { return entry.second; });
  return best != nouns.end() ? best->first : "";
}

std::string DomainNames::FreeName(const std::string& stem, SiteId root, bool in_path) {
  const std::string maker = MakerOf(root);
  const std::string noun = WithoutKeyWord(stem);
  std::vector<std::string> choices = {noun == maker ? noun : stem, stem};
  if (!IsTellingNoun(noun) && in_path)
    choices = {EchoOf(root), maker, HoldsOthers(root) ? "collection" : "item", "folder"};
  if (!IsTellingNoun(noun) && !in_path)
    choices = {maker.empty() || maker == stem ? stem : maker + "_" + stem};
  if (stem.empty() || HasWord(stem, lexicon::kRetryWords)) choices = {maker, "record"};
  const std::string holder = HolderOf(root);
  if (stem == "record" || stem.empty())
    choices.insert(choices.end() - (stem.empty() ? 1 : 2), {holder, holder + "_" + FieldOf(root)});
  // The store knows a credential by the start of its kind.
  if (stem == kLoginKind) choices = {stem, stem + "_" + maker};
  if (stem != kLoginKind) choices.push_back(stem + "_" + FieldOf(root));
  if (maker != stem && stem != kLoginKind) choices.push_back(maker + "_" + stem);
  if (holder != stem && stem != kLoginKind) choices.push_back(stem + "_" + holder);
  for (const std::string& choice : choices) {
    if (!choice.empty() && !choice.starts_with('_') && !choice.ends_with('_') &&
        taken_.insert(choice).second)
      return choice;
  }
  for (int number = 2;; ++number) {
    std::string numbered = fmt::format("{}{}", stem.empty() ? "record" : stem, number);
    if (taken_.insert(numbered).second) return numbered;
  }
}

bool DomainNames::HoldsOthers(SiteId root) {
  return std::ranges::any_of(sites_.index(), [&](const auto& entry) {
    const auto& [operation, place, in_response] = entry.first;
    const Operation& route = operations_[operation];
    return sites_[entry.second].in_path() && sites_.Root(entry.second) == root &&
           PathUpTo(route, place.within_part()) != PathUpTo(route, "");
  });
}

}  // namespace tracelore::state
