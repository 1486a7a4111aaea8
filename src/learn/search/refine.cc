#include "learn/search/refine.h"

#include <cmath>

#include "learn/search/boundaries.h"
#include "learn/search/extend.h"

namespace tracelore::search {
namespace {

constexpr int kMaxSteps = 12;
constexpr int kMaxPasses = 6;
constexpr std::size_t kMaxThinnedSet = 4;
constexpr std::size_t kCountedSuccesses = 4000;
// Beyond this many cells to count, features are screened.
constexpr double kMaxUnscreenedCells = 250'000;
// How far below the present rule a screened neighbour may score.
constexpr double kScreenSlack = 10;
// A nested rule has no rows of its own, so it must raise the model's score by this and more.
constexpr double kNestedMargin = 3;
constexpr double kSimilarCover = 0.8;
constexpr double kMaxLead = 999;

class Neighbourhood {
 public:
  // Rows of causes that are at least half as deadly would blur the counts.
  Neighbourhood(const Index& index, const Model& model, std::size_t cause)
      : index_(index),
        own_(model.causes[cause]),
        universe_(model.Outside(index, own_.rate / 2, cause)),
        frame_(universe_.Count()),
        within_(universe_) {
    index.KeepWithin(own_.pattern.period, within_);
  }

  // With `breadth` proposals for each place of a test.
  std::vector<Pattern> List(std::size_t breadth, bool needs_gain) {
    const Pattern& own = own_.pattern;
    patterns_ = {Retimed(own)};
    if (own.tests.size() < kMaxTests) AddExtensions(own, nullptr, breadth, needs_gain);
    for (std::size_t i = 0; i < own.tests.size(); ++i) {
      patterns_.push_back(Retimed(own.Without(i)));
      AddExtensions(own.Without(i), &own.tests[i], breadth, needs_gain);
      AddSmallerSets(i);
    }
    std::erase_if(patterns_, [&](const Pattern& other) {
      return (other.tests.empty() && other.period.ends() == 0) ||
             (other.period == own.period && other.SortedTests() == own.SortedTests());
    });
    return std::move(patterns_);
  }

 private:
  Pattern Retimed(Pattern pattern) const {
    return WithBestPeriod(index_, std::move(pattern), universe_, frame_);
  }

  // A value may belong to another cause, which the histograms do not show.
  void AddSmallerSets(std::size_t place) {
    const Test& test = own_.pattern.tests[place];
    if (test.form != Test::Form::kAmong || test.ranks.size() < 2 ||
        test.ranks.size() > kMaxThinnedSet)
      return;
    for (const Rank rank : test.ranks)
      std::erase(patterns_.emplace_back(own_.pattern).tests[place].ranks, rank);
  }

  void AddExtensions(const Pattern& base, const Test* dropped, std::size_t breadth,
                     bool needs_gain) {
    LazyCover cover(base, within_, index_.Matching(base.tests));
    const Tally tally = cover.Count();
    Effort effort{.needs_gain = needs_gain, .successes = kCountedSuccesses};
    if (std::min<double>(tally.successes, kCountedSuccesses) *
            static_cast<double>(index_.features().size()) >
        kMaxUnscreenedCells) {
      effort.screen = tally;
      effort.floor = frame_.Gain(own_.cover->Shared(universe_)) - own_.pattern.Penalty();
      effort.floor -= kScreenSlack + 0.1 * std::abs(effort.floor);
    }
    std::vector<Offer> offers = Extend(index_, cover, frame_, effort);
    KeepBest(offers, breadth);
    if (dropped != nullptr && dropped->form == Test::Form::kRange) offers.push_back({*dropped});
    const Rows rows{cover.faults(), cover.successes()};
    for (Offer& offer : offers) {
      TuneBounds(offer.test, rows, frame_);
      Pattern longer = base.With(std::move(offer.test));
      patterns_.push_back(base.period.ends() > 0 ? Retimed(std::move(longer)) : std::move(longer));
    }
  }

  const Index& index_;
  const Cause& own_;
  Rows universe_;
  Frame frame_;
  Rows within_;
  std::vector<Pattern> patterns_;
};

bool ShareATest(const Pattern& a, const Pattern& b) {
  return std::ranges::find_first_of(a.tests, b.tests) != a.tests.end();
}

// Whether one could take over faults from the other.
bool AreRelated(const Cause& a, const Cause& b) {
  const bool are_alternatives = a.pattern.tests.size() == 1 && b.pattern.tests.size() == 1 &&
                                b.pattern.Uses(a.pattern.tests[0].feature);
  return are_alternatives || ShareATest(a.pattern, b.pattern) ||
         5 * a.cover->Shared(*b.cover).faults > std::min(a.tally.faults, b.tally.faults);
}

// Lets the causes that resemble one absorb its faults, which also merges values into sets.
bool TryRemoving(const Index& index, Model& model, std::size_t cause, double alpha) {
  Model rest = model.Without(cause);
  rest.Fit(index);
  for (std::size_t i = 0; i < rest.causes.size(); ++i) {
    if (ShareATest(model.causes[cause].pattern, rest.causes[i].pattern)) Polish(index, rest, i);
  }
  if (rest.score < model.score && Evidence(index, model, cause, alpha) >= 0) return false;
  model = std::move(rest);
  return true;
}

}  // namespace

bool Polish(const Index& index, Model& model, std::size_t cause) {
  const Grouping others(index, model.Without(cause).causes);
  for (int step = 0; step < kMaxSteps; ++step) {
    std::optional<Cause> best;
    // Fitting in another order converges to a slightly different score.
    double best_score = others.Score(&model.causes[cause]) + 1e-6;
    for (Pattern& pattern : Neighbourhood(index, model, cause).List(3, true)) {
      Cause neighbour(index, std::move(pattern));
      if (const double score = others.Score(&neighbour); score > best_score) {
        best_score = score;
        best = std::move(neighbour);
      }
    }
    if (!best) return step > 0;
    model.causes[cause] = *std::move(best);
    model.Fit(index);
  }
  return true;
}

void Settle(const Index& index, Model& model, double alpha, const Cause* around) {
  const auto matters = [&](std::size_t i) {
    return around == nullptr || AreRelated(*around, model.causes[i]);
  };
  bool changed = !model.is_crowded();
  for (int pass = 0; changed && pass < kMaxPasses; ++pass) {
    changed = false;
    for (std::size_t i = 0; i < model.causes.size(); ++i)
      changed |= matters(i) && Polish(index, model, i);
    for (std::size_t i = model.causes.size(); i-- > 0;)
      changed |= matters(i) && TryRemoving(index, model, i, alpha);
  }
}

double Evidence(const Index& index, const Model& model, std::size_t cause, double alpha) {
  const Cause& own = model.causes[cause];
  const Rows universe = model.Outside(index, 0, cause);
  const double evidence = Frame(universe.Count()).Surprise(own.cover->Shared(universe)) -
                          own.pattern.Length() + std::log(alpha);
  if (evidence >= 0 || model.causes.size() == 1) return evidence;
  Model rest = model.Without(cause);
  rest.Fit(index);
  return std::max(evidence, model.score - rest.score - kNestedMargin + std::log(alpha));
}

double Lead(const Index& index, const Model& model, std::size_t cause) {
  const Grouping others(index, model.Without(cause).causes);
  const Pattern& own = model.causes[cause].pattern;
  const Rows matching = index.Matching(own.tests);
  double rival = model.score - kMaxLead;
  for (Pattern& pattern : Neighbourhood(index, model, cause).List(6, false)) {
    const Cause neighbour(index, std::move(pattern));
    const double both = Index::Matching(neighbour.pattern.tests, matching).Count().rows();
    if (both < kSimilarCover * (own.matches + neighbour.pattern.matches - both))
      rival = std::max(rival, others.Score(&neighbour));
  }
  return model.score - rival;
}

}  // namespace tracelore::search
