#include "learn/search/grow.h"

#include <cmath>
#include <ranges>
#include <set>

#include "learn/search/beam.h"
#include "learn/search/boundaries.h"
#include "learn/search/headlines.h"
#include "learn/search/refine.h"
#include "learn/search/rule_search.h"

namespace tracelore::search {
namespace {

// Past this many, a cause is added only if it fails at least half of the time.
constexpr std::size_t kMaxWeakCauses = 30;
constexpr std::size_t kMaxQuickCauses = 3;
constexpr BeamWidth kNarrow{12, 4, kQuick.root_successes};
constexpr double kStrong = 0.5;
constexpr std::size_t kRoundsForCause = 2;
constexpr double kShortestSuffix = 100;
// Refinement can make up for this many nats.
constexpr double kHopeful = 6;
// A near miss is at most this many nats short of being as surprising as it is long.
constexpr double kNearMiss = 3;
// Up to this many pairs of cells of faults, the exhaustive search is as good as instant.
constexpr double kCheapPairs = 500'000;
constexpr double kStandingOut = 3;
constexpr double kDeadly = 0.9;
constexpr double kProgress = 1e-3;

class Grower {
 public:
  Grower(const Index& index, double alpha, bool is_quick)
      : index_(index), alpha_(alpha), is_quick_(is_quick) {
    grown_.model.Fit(index);
  }

  // Tries ever dearer ways to find a cause. Returns whether one did.
  bool Step() {
    const auto features = static_cast<double>(index_.features().size());
    const bool is_cheap = index_.total().faults * features * features < kCheapPairs;
    best_.reset();
    grown_.near_miss.reset();
    SearchUncovered(is_quick_ ? kNarrow : is_cheap ? kExhaustive : kQuick);
    SearchChanges();
    if (!best_ && !is_cheap && !is_quick_) SearchUncovered(kExhaustive);
    if (!best_) SearchInside();
    if (!best_) return false;
    const Cause added = best_->causes.empty() ? model().causes.back() : best_->causes.back();
    Settle(index_, *best_, alpha_, &added);
    if (best_->score <= model().score + kProgress) return false;
    grown_.model = *std::move(best_);
    return true;
  }

  const Model& model() const { return grown_.model; }
  Grown Finish() {
    if (model().causes.size() > 1) Settle(index_, grown_.model, alpha_);
    return std::move(grown_);
  }

 private:
  // All rows, then the last quarter, sixteenth and so on, so that a new cause stands out.
  std::vector<Period> Suffixes() const {
    std::vector<Period> suffixes(1);
    const double rows = index_.total().rows();
    const auto faults = std::views::iota(0U, static_cast<std::uint32_t>(index_.total().faults));
    for (int level = 1; index_.is_ordered() && std::ldexp(rows, -2 * level) >= kShortestSuffix;
         ++level) {
      const auto first = std::ranges::partition_point(faults, [&](std::uint32_t fault) {
        return fault + index_.SuccessesBefore(fault) < rows - std::ldexp(rows, -2 * level);
      });
      if (first != faults.end() && *first != suffixes.back().first) suffixes.push_back({*first});
    }
    return suffixes;
  }

  void SearchUncovered(BeamWidth width) {
    const Rows uncovered = model().Outside(index_);
    double bar = -kHopeful;
    for (const Period& suffix : Suffixes()) {
      const std::optional<Candidate> found =
          BeamSearch(index_, {.period = suffix}, uncovered, bar, width);
      if (!found) continue;
      Attempt(found->pattern, false);
      bar = std::max(bar, found->score - kHopeful);
    }
  }

  // A burst of any requests, or a time when a known cause was worse.
  void SearchChanges() {
    const auto attempt_period = [&](const Pattern& pattern, const Rows& universe) {
      const Pattern timed = WithBestPeriod(index_, pattern, universe, Frame(universe.Count()));
      if (timed.period.ends() > 0 && timed.period != pattern.period) Attempt(timed, false);
    };
    attempt_period({}, model().Outside(index_));
    for (std::size_t i = 0; i < model().causes.size(); ++i) {
      const Cause& cause = model().causes[i];
      if (cause.tally.successes > 0) attempt_period(cause.pattern, Inside(i));
    }
  }

  // An impure cause may blur sharper ones, or hide a new one among its own faults.
  void SearchInside() {
    for (std::size_t i = 0; i < model().causes.size() && !best_; ++i) {
      const Pattern& own = model().causes[i].pattern;
      const Rows inside = Inside(i);
      const Tally tally = inside.Count();
      if (tally.successes == 0 || searched_.contains({own.SortedTests(), tally.rows()})) continue;
      for (const Period& suffix : Suffixes()) {
        if (suffix.first && own.period.ends() > 0) break;
        // Without the cause's tests, so that one value of its set can stand out.
        const Pattern root{.period = suffix};
        const std::optional<Candidate> found = BeamSearch(index_, root, inside, -kHopeful / 2,
                                                          is_quick_      ? kNarrow
                                                          : suffix.first ? kQuick
                                                                         : kExhaustive);
        if (found) Attempt(Narrowed(own, found->pattern), true);
      }
      if (!best_) searched_.emplace(own.SortedTests(), tally.rows());
    }
  }

  static Pattern Narrowed(const Pattern& outer, Pattern inner) {
    for (const Test& test : outer.tests) {
      if (!inner.Uses(test.feature) && inner.tests.size() < kMaxTests) inner.tests.push_back(test);
    }
    if (inner.period.ends() == 0) inner.period = outer.period;
    return inner;
  }

  // The rows of a cause that no deadlier one covers.
  Rows Inside(std::size_t cause) const {
    const Cause& own = model().causes[cause];
    return index_.Cover(own.pattern, model().Outside(index_, own.rate, cause));
  }

  // Whether it is new, or fails much more often than most causes so far.
  bool StandsOut(const Cause& cause) const {
    const auto weaker = std::ranges::count_if(
        model().causes, [&](const Cause& other) { return kStandingOut * other.rate < cause.rate; });
    return cause.tally.faults > 0 && (IsNew(index_, cause) || cause.rate > kDeadly ||
                                      4 * weaker > 3 * std::ssize(model().causes));
  }

  void Attempt(Pattern pattern, bool may_replace) {
    Model trial = model();
    const std::size_t added = trial.causes.size();
    trial.causes.emplace_back(index_, std::move(pattern));
    trial.Fit(index_);
    if (model().is_crowded() && !StandsOut(trial.causes.back())) return;
    if (added >= kMaxWeakCauses && trial.causes.back().rate < kStrong &&
        !IsNew(index_, trial.causes.back()))
      return;
    Polish(index_, trial, added);
    const Cause cause = trial.causes.back();
    const double evidence = Evidence(index_, trial, added, alpha_);
    if (evidence < 0) {
      const bool is_close =
          evidence - std::log(alpha_) > -kNearMiss && !cause.pattern.tests.empty() &&
          !cause.pattern.period.last && cause.rate > trial.background &&
          2 * cause.cover->Shared(model().Outside(index_)).faults > cause.tally.faults;
      if (is_close && (!grown_.near_miss || evidence > near_miss_evidence_)) {
        grown_.near_miss = cause;
        near_miss_evidence_ = evidence;
      }
      return;
    }
    if (may_replace) Settle(index_, trial, alpha_, &cause);
    if (trial.score > (best_ ? best_->score : model().score) + kProgress) best_ = std::move(trial);
  }

  const Index& index_;
  double alpha_;
  bool is_quick_;
  Grown grown_;
  std::optional<Model> best_;
  double near_miss_evidence_ = 0;
  std::set<std::pair<std::vector<Test>, double>> searched_;
};

}  // namespace

Grown Grow(const Index& index, double alpha, bool is_quick,
           const std::function<void(std::size_t)>& progress) {
  Grower grower(index, alpha, is_quick);
  for (std::size_t round = 0;
       grower.model().causes.size() < (is_quick ? kMaxQuickCauses : kMaxRules) &&
       round < kRoundsForCause * std::max(kMaxWeakCauses, grower.model().causes.size()) &&
       grower.Step();
       ++round) {
    if (progress) progress(grower.model().causes.size());
  }
  return grower.Finish();
}

}  // namespace tracelore::search
