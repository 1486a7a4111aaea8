#include "learn/search/beam.h"

#include <cmath>
#include <set>

#include "base/parallel.h"
#include "learn/search/extend.h"

namespace tracelore::search {
namespace {

// The nodes of a batch see the same best score and floor, whichever thread visits them. Batches
// grow, since both rise quickly at first.
constexpr std::size_t kFirstBatch = 4;
constexpr std::size_t kLargestBatch = 256;
// Cells of faults in a batch that make threads worth starting.
constexpr double kParallelCells = 100'000;
// Finding a node's rows costs about as much as counting so many faults.
constexpr double kFaultsPerVisit = 200;
// Up to this many cells, counting all successes costs little.
constexpr double kSmallUniverseCells = 20'000;

// By how much an estimated score may be off.
constexpr double kEstimateSlack = 4;

class Beam {
 public:
  explicit Beam(std::size_t width) : width_(width) {}

  double floor() const { return floor_; }

  void Add(const Pattern& parent, Offer offer) {
    if (offer.score <= floor_) return;
    Pattern pattern = parent.With(std::move(offer.test));
    if (seen_.insert(pattern.SortedTests()).second)
      nodes_.push_back({std::move(pattern), offer.tally, offer.score});
  }

  // Best first.
  std::vector<Candidate>& Trim() {
    std::ranges::stable_sort(nodes_, std::greater(), &Candidate::score);
    if (nodes_.size() >= width_) {
      nodes_.resize(width_);
      floor_ = nodes_.back().score;
    }
    return nodes_;
  }

 private:
  std::size_t width_;
  double floor_ = -1e18;
  std::vector<Candidate> nodes_;
  std::set<std::vector<Test>> seen_;
};

class Search {
 public:
  Search(const Index& index, const Pattern& root, const Rows& universe, double bar)
      : index_(index), frame_(universe.Count()), within_(universe), best_{.score = bar} {
    index.KeepWithin(root.period, within_);
    for (const Feature& feature : index.features())
      cheapest_test_ = std::min(cheapest_test_, feature.prior_cost + kAtomMargin);
    screens_ =
        within_.Count().rows() * static_cast<double>(index.features().size()) > kSmallUniverseCells;
  }

  std::optional<Candidate> From(const Pattern& root, BeamWidth width) {
    LazyCover cover(root, within_);
    if (!CouldWin(root, cover.fault_count(), cheapest_test_)) return std::nullopt;
    std::vector<Offer> offers =
        Extend(index_, cover, frame_, {.needs_gain = false, .successes = width.root_successes});
    const auto is_narrow = [](const Offer& offer) { return offer.test.feature->is_narrow(); };
    const auto narrow = std::ranges::count_if(offers, is_narrow);
    KeepBest(offers, width.first);
    has_all_narrow_singles_ = std::ranges::count_if(offers, is_narrow) == narrow;
    std::vector<Candidate> level;
    for (Offer& offer : offers)
      level.push_back({root.With(std::move(offer.test)), offer.tally, offer.score});
    while (!level.empty()) level = Descend(level, width.later);
    return best_.pattern.tests.empty() ? std::nullopt : std::optional(best_);
  }

 private:
  bool CouldWin(const Pattern& pattern, double faults, double more_penalty) const {
    return frame_.Gain({faults, 0}) - pattern.Penalty() - more_penalty > best_.score;
  }

  // Makes the node's score exact if it could be the best, and returns its extensions.
  std::vector<Offer> Visit(Candidate& node, double floor, std::size_t width) const {
    const double estimate = std::exchange(node.score, -HUGE_VAL);
    if (!CouldWin(node.pattern, node.tally.faults, 0)) return {};
    LazyCover cover(node.pattern, within_);
    if (estimate > best_.score - kEstimateSlack) {
      node.tally = cover.Count();
      node.score = frame_.Gain(node.tally) - node.pattern.Penalty();
    }
    if (node.pattern.tests.size() >= kMaxTests || node.tally.successes == 0 ||
        !CouldWin(node.pattern, node.tally.faults, cheapest_test_))
      return {};
    Effort effort{.floor = floor};
    if (screens_) effort.screen = node.tally;
    // A pair of narrow features is then reached from the earlier.
    if (screens_ && has_all_narrow_singles_ && node.pattern.tests.size() == 1 &&
        node.pattern.tests[0].feature->is_narrow() &&
        node.pattern.tests[0].form == Test::Form::kAmong && node.score < best_.score)
      effort.first_feature = node.pattern.tests[0].feature - index_.features().data();
    std::vector<Offer> offers = Extend(index_, cover, frame_, effort);
    KeepBest(offers, width);
    return offers;
  }

  std::vector<Candidate> Descend(std::span<Candidate> level, std::size_t width) {
    Beam next(width);
    for (std::size_t size = kFirstBatch; !level.empty(); size = std::min(2 * size, kLargestBatch)) {
      const std::span<Candidate> batch = level.first(std::min(size, level.size()));
      level = level.subspan(batch.size());
      std::vector<std::vector<Offer>> offers(batch.size());
      const auto visit = [&](std::size_t i) { offers[i] = Visit(batch[i], next.floor(), width); };
      double faults = 0;
      for (const Candidate& node : batch) faults += node.tally.faults + kFaultsPerVisit;
      if (faults * static_cast<double>(index_.features().size()) > kParallelCells) {
        ParallelFor(batch.size(), visit);
      } else {
        for (std::size_t i = 0; i < batch.size(); ++i) visit(i);
      }
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (batch[i].score > best_.score) best_ = batch[i];
        for (Offer& offer : offers[i]) next.Add(batch[i].pattern, std::move(offer));
      }
      next.Trim();
    }
    return std::move(next.Trim());
  }

  const Index& index_;
  Frame frame_;
  Rows within_;
  Candidate best_;
  double cheapest_test_ = 1e9;
  bool screens_;
  bool has_all_narrow_singles_ = false;
};

}  // namespace

std::optional<Candidate> BeamSearch(const Index& index, const Pattern& root, const Rows& universe,
                                    double bar, BeamWidth width) {
  return Search(index, root, universe, bar).From(root, width);
}

}  // namespace tracelore::search
