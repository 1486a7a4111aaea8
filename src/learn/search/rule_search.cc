#include "learn/search/rule_search.h"

#include <cmath>

#include "base/text.h"
#include "learn/search/extend.h"
#include "learn/search/grow.h"
#include "learn/search/headlines.h"
#include "learn/search/refine.h"
#include "learn/search/testable.h"

namespace tracelore {
namespace search {
namespace {

constexpr double kSameCover = 0.98;
constexpr std::size_t kMaxAlternatives = 4;
constexpr std::size_t kTriedAlternatives = 12;

Rule ToRule(const Table& table, const Index& index, const Cause& cause) {
  Rule rule{.rate = index.Rate(cause.tally)};
  for (const Test& test : cause.pattern.SortedTests())
    std::ranges::move(test.ToConditions(), std::back_inserter(rule.conditions));
  const Period& period = cause.pattern.period;
  if (period.first) rule.lifetime.first = table.sequence(index.TableRow(*period.first));
  if (period.last) rule.lifetime.last = table.sequence(index.TableRow(*period.last));
  rule.id = NewRuleId(rule.conditions);
  return rule;
}

void AddAlternatives(const Index& index, const Cause& cause, std::size_t place,
                     std::vector<Alternative>& alternatives) {
  Rows within = index.all();
  index.KeepWithin(cause.pattern.period, within);
  const Pattern base = cause.pattern.Without(place);
  LazyCover cover(base, within, index.Matching(base.tests));
  std::vector<Offer> offers = Extend(index, cover, Frame(index.total()), {.successes = 4000});
  const Column* replaced = cause.pattern.tests[place].feature->column;
  std::erase_if(offers, [&](const Offer& offer) {
    const bool is_by_presence =
        offer.test.ranks.empty() && offer.test.feature->column->role() == Column::Role::kStandIn;
    // A restart gives another, so it tells nobody what to change.
    const bool is_of_process = HasWord(offer.test.feature->column->name(), {"pid", "uuid"});
    return is_by_presence || is_of_process || offer.test.feature->column == replaced ||
           offer.test.atoms() > 3 ||
           std::abs(offer.tally.faults - cause.tally.faults) >
               (1 - kSameCover) * cause.tally.rows();
  });
  KeepBest(offers, kTriedAlternatives);
  std::vector<const Column*> named;
  for (const Offer& offer : offers) {
    const Rows other = Index::Matching({offer.test}, {cover.faults(), cover.successes()});
    const double both = other.Shared(*cause.cover).rows();
    const Column* column = offer.test.feature->column;
    if (both < kSameCover * (other.Count().rows() + cause.tally.rows() - both) ||
        std::ranges::count(named, column) > 0 || named.size() == kMaxAlternatives)
      continue;
    named.push_back(column);
    alternatives.push_back({replaced->name(), offer.test.ToConditions()});
  }
}

}  // namespace
}  // namespace search

std::vector<FoundRule> SearchRules(const Table& table, const std::vector<const Column*>& columns,
                                   const RowSet& faults, const search::Sample& sample,
                                   const SearchOptions& options) {
  using Standing = FoundRule::Standing;
  const search::Index index(columns, faults, sample, options.is_ordered, options.expects_starts);
  if (index.total().faults == 0 || index.total().successes == 0) return {};
  const double level = search::TestingLevel(index, options.alpha);
  search::Grown grown = search::Grow(index, level, options.is_quick, options.progress);
  search::Model& model = grown.model;
  search::Model shown = model;
  const std::vector<std::size_t> order = search::ByGain(index, model);
  const std::vector<bool> minor = search::ChooseHeadlines(index, order, shown);

  std::vector<FoundRule> found;
  for (const std::size_t i : order) {
    const search::Cause& cause = shown.causes[i];
    FoundRule& next = found.emplace_back(FoundRule{.rule = search::ToRule(table, index, cause),
                                                   .is_new = IsNew(index, cause),
                                                   .evidence = Evidence(index, model, i, level)});
    if (minor[i]) next.standing = Standing::kMinor;
    if (cause.pattern.period.last) next.standing = Standing::kEnded;
    if (next.standing != Standing::kHeadline) continue;
    next.lead = Lead(index, model, i);
    for (std::size_t place = 0; place < cause.pattern.tests.size(); ++place)
      search::AddAlternatives(index, cause, place, next.alternatives);
    if (next.evidence < std::log(level / options.alpha) && search::FaultsShareMore(index, cause))
      next.standing = Standing::kSuspect;
  }
  if (grown.near_miss) {
    model.causes.push_back(*grown.near_miss);
    model.Fit(index);
    found.push_back({.rule = search::ToRule(table, index, *grown.near_miss),
                     .standing = Standing::kSuspect,
                     .evidence = Evidence(index, model, model.causes.size() - 1, level)});
  }
  return found;
}

}  // namespace tracelore
