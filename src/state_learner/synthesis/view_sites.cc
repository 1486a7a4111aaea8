#include "state_learner/synthesis/view_sites.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "state/program/interpreter.h"
#include "state_learner/structure/seeds.h"

namespace tracelore::state {
namespace {

using NameSet = std::set<Value, BySerial>;

struct ViewSite {
  Value kind = nullptr;
  NameSet names;
  std::vector<ViewSites::Showing> showings;
  std::size_t telling = 0;  // Showings whose own members are clearly the record's.
  Value projection = nullptr;
  NameSet always;
  bool is_embedded = false;

  bool is_partial() const { return projection != nullptr || showings.front().step->selects_fields; }
};

// As opposed to what the service adds to every answer.
bool ShowsOwnValue(Corpus& corpus, const Store::Sighting& sighting) {
  const Record& record = *sighting.match.record;
  for (std::size_t i = 0; i < sighting.node->keys.size(); ++i) {
    const Value value = sighting.node->items[i];
    const auto is_held = [&](const Facts::Fact& fact) {
      return fact.name->text == "key" && fact.value == value->loose;
    };
    if (corpus.IsToken(value) ||
        record[Section::kSent].Get(WithoutPrefix(corpus.pool, sighting.node->keys[i])) != nullptr ||
        std::ranges::any_of(record[Section::kOwn], is_held))
      return true;
  }
  return false;
}

// An envelope shares values with the record inside it, but is not its view.
bool IsTellingSighting(Corpus& corpus, const Step& step, const Store::Sighting& sighting) {
  if (!ShowsOwnValue(corpus, sighting)) return false;
  const int fields = sighting.match.direct_fields;
  const bool is_small = sighting.node->keys.size() <= 3 || step.selects_fields;
  return (fields >= 2 || (fields == 1 && is_small)) &&
         std::ranges::none_of(step.sightings, [&](const Store::Sighting& inner) {
           return inner.repeats_enclosing && inner.match.record->id == sighting.match.record->id &&
                  inner.match.direct_fields > fields &&
                  inner.place.text().starts_with(sighting.place.text() + ".");
         });
}

// Such as an amount with its currency, inside the object that shows the record.
bool IsPartOfView(const Step& step, const Store::Sighting& sighting) {
  return sighting.repeats_enclosing &&
         std::ranges::any_of(step.sightings, [&](const Store::Sighting& outer) {
           return outer.match.record->id == sighting.match.record->id &&
                  (step.selects_fields ||
                   outer.match.direct_fields > sighting.match.direct_fields) &&
                  sighting.place.text().starts_with(outer.place.text() + ".");
         });
}

void FindProjection(ViewSite& site) {
  NameSet candidates;
  for (const std::size_t i : Thinned(site.showings.size(), 30)) {
    for (const auto& [name, value] : site.showings[i].step->request.facts) {
      const std::vector<std::string> wanted =
          value->is_object() ? std::vector<std::string>() : ProjectedNames(value);
      const auto is_member = [&](const std::string& member) {
        return site.showings[i].node->Member(member) != nullptr;
      };
      if (wanted.size() > 1 &&
          std::ranges::all_of(
              wanted, [&](const std::string& w) { return is_member(w) || Contains(w, "."); }) &&
          std::ranges::any_of(wanted, is_member) && !name->text.ends_with("|parts"))
        candidates.insert(name);
    }
  }
  for (const Value name : candidates) {
    NameSet always;
    for (const ViewSites::Showing& showing : site.showings) {
      const std::vector<std::string> wanted = ProjectedNames(showing.step->request.facts.Get(name));
      for (const Value member : wanted.empty() ? std::vector<Value>() : showing.node->keys) {
        if (std::ranges::count(wanted, member->text) == 0) always.insert(member);
      }
    }
    if (always.size() > 2) continue;
    site.projection = name;
    site.always = std::move(always);
    for (ViewSites::Showing& showing : site.showings)
      showing.is_partial = showing.step->request.facts.Get(name) != nullptr;
    return;
  }
}

bool Fits(const ViewSite& site, const NameSet& view_names) {
  const auto shared = static_cast<std::size_t>(
      std::ranges::count_if(site.names, [&](Value name) { return view_names.contains(name); }));
  // Such as {id, name} inside another object.
  const bool is_mention = site.names.size() <= 2 && view_names.size() > site.names.size() &&
                          site.is_embedded && !site.is_partial();
  return (Overlap(site.names, view_names) >= 0.5 && !is_mention) ||
         (site.is_partial() &&
          (site.showings.front().step->selects_fields || 2 * shared > site.names.size()) &&
          shared > 0);
}

// By operation, place and kind.
using SitesByPlace = std::map<std::tuple<std::size_t, std::uint32_t, std::uint32_t>, ViewSite>;

SitesByPlace CollectSites(Corpus& corpus) {
  SitesByPlace by_place;
  for (const std::vector<Step>& steps : corpus.sessions) {
    for (const Step& step : steps) {
      for (const Store::Sighting& sighting : step.sightings) {
        if (IsPartOfView(step, sighting)) continue;
        const Record* record = sighting.match.record;
        ViewSite& site =
            by_place[{step.request.operation, sighting.place.name()->serial, record->kind->serial}];
        site.kind = record->kind;
        site.is_embedded = sighting.place.depth() > 2;
        if (site.names.size() < 500)
          site.names.insert(sighting.node->keys.begin(), sighting.node->keys.end());
        if (site.showings.size() < 50 && IsTellingSighting(corpus, step, sighting)) ++site.telling;
        site.showings.push_back({&step, sighting.node, record, false});
      }
    }
  }
  return by_place;
}

}  // namespace

ViewSites FindViewSites(Corpus& corpus) {
  SitesByPlace by_place = CollectSites(corpus);
  std::vector<ViewSite*> sites;
  for (auto& [where, site] : by_place) {
    if (2 * site.telling < std::min<std::size_t>(site.showings.size(), 50)) continue;
    FindProjection(site);
    sites.push_back(&site);
  }
  std::ranges::stable_sort(sites, std::greater(),
                           [](const ViewSite* site) { return site->names.size(); });

  ViewSites found;
  std::vector<NameSet> view_names;
  for (const ViewSite* site : sites) {
    std::size_t index = 0;
    while (index < found.views.size() &&
           (found.views[index].kind != site->kind || !Fits(*site, view_names[index])))
      ++index;
    if (index == found.views.size()) {
      const auto rivals = std::ranges::count(found.views, site->kind, &ViewSites::View::kind);
      found.views.push_back(
          {rivals == 0 ? site->kind->text : fmt::format("{}-{}", site->kind->text, rivals + 1),
           site->kind});
      view_names.push_back(site->names);
    }
    ViewSites::View& view = found.views[index];
    view.site_count += site->projection != nullptr ? 2 : 1;
    for (const ViewSites::Showing& showing : site->showings) {
      view.showings.push_back(showing);
      found.uses[{showing.step, showing.node}] = {
          index, showing.record, site->projection, {site->always.begin(), site->always.end()}};
    }
  }
  return found;
}

}  // namespace tracelore::state
