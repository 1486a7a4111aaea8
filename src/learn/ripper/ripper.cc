// RIPPER, after Cohen (1995). Classes are taken from rarest to commonest, each against the rest.
//   grow set, prune set: a stratified two thirds, and the last third, of the rows still uncovered.
//   length:              the bits needed to send a rule set and the rows that it gets wrong.
//   replacement:         a rule grown afresh to stand in another's place.
//   revision:            a rule grown further from where it stood.
// Rules are added until the length runs away. Each optimisation pass then keeps, for each rule,
// whichever of it, a replacement and a revision gives the shortest length.
#include "learn/ripper/ripper.h"

#include <algorithm>
#include <iterator>
#include <random>

#include "learn/ripper/description_length.h"

namespace tracelore {
namespace ripper {
namespace {

constexpr double kMaxExcessBits = 64;

using RuleSet = std::vector<Conjunction>;

// Learns the rules that separate `positives` from the rest of `rows`.
class ClassLearner {
 public:
  ClassLearner(const RuleSpace& space, const RowSet& rows, const RowSet& positives,
               const RipperOptions& options, std::mt19937_64& random)
      : space_(space),
        rows_(rows),
        positives_(positives & rows),
        options_(options),
        random_(random) {}

  RuleSet Learn() {
    RuleSet rules;
    AddRules(rules);
    for (int pass = 0; pass < options_.optimisation_passes; ++pass) {
      for (std::size_t i = 0; i < rules.size(); ++i) Optimise(rules, i);
      AddRules(rules);
      DropCostlyRules(rules, 0);
    }
    if (options_.optimisation_passes == 0) DropCostlyRules(rules, 0);
    return rules;
  }

 private:
  RowSet Covered(const RuleSet& rules, std::size_t first, std::size_t last) const {
    RowSet covered(space_.row_count());
    for (std::size_t i = first; i < last; ++i) covered |= space_.Cover(rules[i]);
    return covered & rows_;
  }

  double Length(const RuleSet& rules) const {
    const RowSet covered = Covered(rules, 0, rules.size());
    const double all = space_.Weight(rows_);
    const double positive = space_.Weight(positives_);
    const double claimed = space_.Weight(covered);
    const double found = space_.SharedWeight(covered, positives_);
    double bits =
        ExceptionBits({claimed, all - claimed, claimed - found, positive - found}, positive / all);
    for (const Conjunction& rule : rules) bits += TheoryBits(rule.size(), space_.condition_count());
    return bits;
  }

  RowSet DrawPruneSet(const RowSet& rows) {
    RowSet prune_set(space_.row_count());
    for (const RowSet& stratum : {rows & positives_, rows - positives_}) {
      std::vector<RowId> members = stratum.ToVector();
      std::ranges::shuffle(members, random_);
      for (std::size_t i = 2; i < members.size(); i += 3) prune_set.Add(members[i]);
    }
    return prune_set;
  }

  // Keeps the prefix that `worth` rates highest on the prune set; the shortest of equals. A rule
  // stays whole if no prefix beats having no conditions.
  template <typename Worth>
  void Prune(Conjunction& rule, RowSet covered, Worth worth) const {
    const auto rate = [&] {
      const double positive = space_.SharedWeight(covered, positives_);
      return worth(positive, space_.Weight(covered) - positive);
    };
    if (space_.SharedWeight(covered, positives_) == 0) return;
    double best = rate();
    std::size_t keep = rule.size();
    for (std::size_t i = 0; i < rule.size(); ++i) {
      covered &= rule[i].rows;
      if (const double value = rate(); value > best) {
        best = value;
        keep = i + 1;
      }
    }
    rule.resize(keep);
  }

  void AddRules(RuleSet& rules) {
    RowSet open = rows_ - Covered(rules, 0, rules.size());
    double shortest = Length(rules);
    while (space_.SharedWeight(open, positives_) > 0) {
      const RowSet prune_set = DrawPruneSet(open);
      Conjunction rule;
      space_.Grow(rule, open - prune_set, positives_, options_.min_positives);
      Prune(rule, prune_set, [](double p, double n) { return (p + 1) / (p + n + 2); });

      const RowSet covered = open & space_.Cover(rule);
      const bool mostly_wrong =
          2 * space_.SharedWeight(covered, positives_) <= space_.Weight(covered);
      if (rule.empty() || mostly_wrong) return;
      rules.push_back(std::move(rule));
      const double length = Length(rules);
      if (length > shortest + kMaxExcessBits) {
        rules.pop_back();
        return;
      }
      shortest = std::min(shortest, length);
      open -= covered;
    }
  }

  void Optimise(RuleSet& rules, std::size_t index) {
    const RowSet open = rows_ - Covered(rules, 0, index);
    const RowSet prune_set = DrawPruneSet(open);
    // Only rows that no later rule covers can change the errors of the whole set.
    const RowSet at_stake = prune_set - Covered(rules, index + 1, rules.size());
    const auto length_with = [&](const Conjunction& rule) {
      RuleSet variant = rules;
      variant[index] = rule;
      DropCostlyRules(variant, index + 1);
      return Length(variant);
    };

    Conjunction best = rules[index];
    double shortest = length_with(best);
    for (Conjunction rival : {rules[index], Conjunction()}) {
      space_.Grow(rival, open - prune_set, positives_, options_.min_positives);
      Prune(rival, at_stake, [](double p, double n) { return p - n; });
      if (rival.empty()) continue;
      if (const double length = length_with(rival); length < shortest) {
        shortest = length;
        best = std::move(rival);
      }
    }
    rules[index] = std::move(best);
  }

  // From the last rule back to `first`, removes each that does not shorten the length.
  void DropCostlyRules(RuleSet& rules, std::size_t first) const {
    double length = Length(rules);
    for (std::size_t i = rules.size(); i-- > first;) {
      const auto place = rules.begin() + static_cast<std::ptrdiff_t>(i);
      Conjunction rule = std::move(*place);
      const auto gap = rules.erase(place);
      if (const double without = Length(rules); without <= length) {
        length = without;
      } else {
        rules.insert(gap, std::move(rule));
      }
    }
  }

  const RuleSpace& space_;
  RowSet rows_;
  RowSet positives_;
  const RipperOptions& options_;
  std::mt19937_64& random_;
};

}  // namespace
}  // namespace ripper

std::string RuleList::Classify(const Table& table, RowId row) const {
  const auto match =
      std::ranges::find_if(rules_, [&](const Rule& rule) { return Matches(rule, table, row); });
  return match == rules_.end() ? fallback_ : match->label;
}

std::vector<Rule> RuleList::Rules(const Table& /*table*/, std::string_view label) const {
  std::vector<Rule> chosen;
  std::ranges::copy_if(rules_, std::back_inserter(chosen),
                       [&](const Rule& rule) { return rule.label == label; });
  return chosen;
}

RuleList LearnRipper(const ripper::RuleSpace& space, const Column& labels,
                     const RipperOptions& options) {
  std::vector<RowSet> members(labels.code_count(), RowSet(space.row_count()));
  for (RowId row = 0; row < labels.size(); ++row) members[labels[row]].Add(row);
  std::vector<Code> classes;
  RowSet open(space.row_count());
  for (Code code = kFirstValue; code < labels.code_count(); ++code) {
    classes.push_back(code);
    open |= members[code];
  }
  std::ranges::stable_sort(classes, {}, [&](Code code) { return space.Weight(members[code]); });
  const Code commonest = classes.back();
  classes.pop_back();

  std::mt19937_64 random(options.seed);
  std::vector<Rule> rules;
  for (const Code code : classes) {
    if (space.SharedWeight(open, members[code]) == 0) continue;
    for (const auto& tests :
         ripper::ClassLearner(space, open, members[code], options, random).Learn()) {
      const RowSet covered = open & space.Cover(tests);
      if (covered.empty()) continue;
      Rule rule{.label = labels.text(code),
                .rate = space.SharedWeight(covered, members[code]) / space.Weight(covered)};
      for (const ripper::Test& test : tests) rule.conditions.push_back(test.condition);
      Simplify(rule.conditions);
      rule.id = NewRuleId(rule.conditions);
      rules.push_back(std::move(rule));
      open -= covered;
    }
  }
  return {std::move(rules), labels.text(commonest)};
}

}  // namespace tracelore
