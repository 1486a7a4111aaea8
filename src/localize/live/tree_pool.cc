// The pool of decision trees, after section 2.6 of Inzinger et al. (2013).
//   leader: the tree whose rules are announced.
//   rival:  a tree past its training phase, which is scored beside the leader on the same traces.
#include <algorithm>

#include "localize/diagnosis.h"
#include "localize/live/tracker.h"

namespace tracelore {
namespace {

using Stage = PoolTree::Stage;

constexpr std::size_t kLeastInterval = 100;
constexpr std::ptrdiff_t kMaxTraining = 2;
constexpr std::ptrdiff_t kMaxRivals = 2;
constexpr std::ptrdiff_t kMaxRetired = 20;
// A tree that finds no rule ends its training after this part of the window.
constexpr std::size_t kTrainingPart = 4;
// The misclassifications by which one tree must beat another.
constexpr double kMargin = 2;
// A rival that has not won by then is not needed.
constexpr double kTrialFaults = 10;
constexpr std::size_t kCoursePoints = 50;

double Errors(const Confusion& score) { return score.false_positives + score.false_negatives; }

void Add(const Confusion& more, Confusion& score) {
  score.true_positives += more.true_positives;
  score.false_positives += more.false_positives;
  score.false_negatives += more.false_negatives;
}

void NoteScore(PoolTree& tree) {
  if (tree.score.true_positives + Errors(tree.score) == 0) return;
  auto& course = tree.course;
  // The last point moves on until it is far enough from the one before.
  if (course.size() > 1 && (course.back().first - course[course.size() - 2].first) * kCoursePoints <
                               course.back().first - course.front().first)
    course.pop_back();
  course.emplace_back(tree.end, tree.score.F1());
  if (course.size() < 2 * kCoursePoints) return;
  for (std::size_t i = 1; i < kCoursePoints; ++i) course[i] = course[2 * i + 1];
  course.resize(kCoursePoints);
}

class Round {
 public:
  Round(const WatchOptions& options, const StreamContext& context, Judged window,
        std::vector<PoolTree> pool)
      : options_(options), context_(context), window_(std::move(window)), pool_(std::move(pool)) {}

  std::vector<PoolTree> Play() {
    const Table& table = window_.table;
    const std::uint64_t end = table.sequence(table.row_count() - 1) + 1;
    if (Count(Stage::kRetired) == std::ssize(pool_)) Plant(table.sequence(0));
    const auto leader = std::ranges::find(pool_, Stage::kLeading, &PoolTree::stage);
    const Confusion leaders = leader == pool_.end() ? Confusion() : Classify(*leader).first;
    std::uint64_t first_error = end;
    for (PoolTree& tree : pool_) {
      if (tree.stage == Stage::kRetired) continue;
      const auto [score, errors] = Classify(tree);
      if (tree.stage != Stage::kTraining) {
        Add(score, tree.score);
        Add(leaders, tree.leaders_score);
        if (!errors.empty())
          first_error = std::min(first_error, table.sequence(errors.ToVector().front()));
      }
      tree.end = end;
      NoteScore(tree);
      if (!errors.empty()) Train(tree);
      if (tree.stage == Stage::kTraining &&
          (!tree.findings.empty() || end - tree.start >= options_.window / kTrainingPart))
        tree.stage = Stage::kRival;
    }
    if (first_error < end && Count(Stage::kTraining) < kMaxTraining) Plant(first_error);
    Compete();
    for (PoolTree& tree : pool_) {
      if (tree.stage == Stage::kRetired) tree.lines.clear();
    }
    while (Count(Stage::kRetired) > kMaxRetired)
      pool_.erase(std::ranges::find(pool_, Stage::kRetired, &PoolTree::stage));
    return std::move(pool_);
  }

 private:
  std::ptrdiff_t Count(Stage stage) const {
    return std::ranges::count(pool_, stage, &PoolTree::stage);
  }

  void Plant(std::uint64_t start) {
    pool_.push_back({pool_.empty() ? 1 : pool_.back().number + 1, Stage::kTraining, start, start});
  }

  // The traces that it has not seen: its score on them, and those that it gets wrong.
  std::pair<Confusion, RowSet> Classify(const PoolTree& tree) const {
    const Table& table = window_.table;
    const RowSet fresh = RowsDuring({tree.end}, table);
    RowSet predicted(table.row_count());
    for (const Finding& finding : tree.findings) predicted |= window_.Matching(finding.rule);
    predicted &= fresh;
    const RowSet faults = window_.faults & fresh;
    return {{Weight(predicted & faults, table), Weight(predicted - faults, table),
             Weight(faults - predicted, table)},
            (predicted - faults) | (faults - predicted)};
  }

  void Train(PoolTree& tree) const {
    Judged own = window_;
    own.Keep(RowsDuring({tree.start}, own.table));
    const Diagnosis diagnosis = DiagnoseByTree(
        PrepareJudged(std::move(own), options_.localize, context_), options_.localize);
    tree.lines = diagnosis.TreeLines();
    tree.findings.clear();
    for (const Finding& finding : diagnosis.findings)
      tree.findings.push_back(InStream(finding, diagnosis.traces.table));
  }

  void Compete() {
    PoolTree* winner = nullptr;
    for (PoolTree& tree : pool_) {
      if (tree.stage != Stage::kRival) continue;
      const double ahead = Errors(tree.leaders_score) - Errors(tree.score);
      if (Count(Stage::kLeading) == 0 ||
          (ahead >= kMargin && tree.score.F1() >= tree.leaders_score.F1())) {
        if (winner == nullptr || tree.score.F1() > winner->score.F1()) winner = &tree;
      } else if (ahead <= -kMargin || tree.score.true_positives >= kTrialFaults ||
                 Count(Stage::kRival) > kMaxRivals) {
        tree.stage = Stage::kRetired;
      }
    }
    if (winner == nullptr) return;
    for (PoolTree& tree : pool_) {
      if (tree.stage == Stage::kLeading) tree.stage = Stage::kRetired;
      if (tree.stage == Stage::kRival) tree.leaders_score = tree.score;
    }
    winner->stage = Stage::kLeading;
  }

  const WatchOptions& options_;
  const StreamContext& context_;
  Judged window_;
  std::vector<PoolTree> pool_;
};

class TreePool final : public Tracker {
 public:
  TreePool(const WatchOptions& options, Knowledge& knowledge)
      : options_(options), known_(knowledge) {}

  void Observe(const std::shared_ptr<const Judged>& judged, RowId first, RowId end,
               Time now) override {
    fresh_ += end - first;
    for (TrackedRule& rule : known_.ledger.rules) {
      if (!rule.is_live()) continue;
      RowSet matching = judged->Matching(rule.rule());
      matching.KeepBetween(first, end);
      rule.Follow(judged->table, judged->faults, matching.ToVector(), now);
    }
  }

  void Tick(Time /*now*/, bool /*is_idle*/) override {}

  bool WantsLook(Lane lane, bool is_idle) const override {
    const std::size_t interval = options_.interval > 0 ? options_.interval : kLeastInterval;
    return lane == Lane::kQuick && fresh_ >= (is_idle ? 1 : interval) &&
           known_.memory.tiers[0].seen() > 0;
  }

  Look StartLook(Lane /*lane*/, bool /*is_idle*/) override {
    fresh_ = 0;
    const std::uint64_t end = known_.totals.judged;
    return [this, first = end - std::min<std::uint64_t>(end, options_.window),
            recollection = known_.memory.Recall(0), pool = known_.pool, context = known_.context] {
      Judged window = recollection.Unpack(first);
      return [this, next = window.table.row_count() == 0
                               ? pool
                               : Round(options_, context, std::move(window), pool).Play()](
                 Time now) { Publish(next, now); };
    };
  }

 private:
  void Publish(const std::vector<PoolTree>& pool, Time now) {
    known_.pool = pool;
    const auto leader = std::ranges::find(pool, Stage::kLeading, &PoolTree::stage);
    if (leader == pool.end()) return;
    Ledger& ledger = known_.ledger;
    for (TrackedRule& rule : ledger.rules) {
      const auto is_it = [&](const Finding& finding) {
        return AreAlike(finding.rule, rule.rule());
      };
      if (rule.is_live() && std::ranges::none_of(leader->findings, is_it))
        ledger.Resolve(rule, TrackedRule::End::kSuperseded, now);
    }
    for (const Finding& finding : leader->findings) {
      const TrackedRule* like = ledger.Like(finding.rule);
      if (like != nullptr && like->is_live()) continue;
      ledger.Announce({.finding = finding,
                       .first_fault = finding.first_fault.row,
                       .last_fault = finding.last_fault.row,
                       .last_match = finding.last_fault.row,
                       .faults = finding.inside.faults,
                       .matches = finding.inside.traces},
                      now);
    }
  }

  const WatchOptions& options_;
  Knowledge& known_;
  std::size_t fresh_ = 0;
};

}  // namespace

std::unique_ptr<Tracker> TrackByTrees(const WatchOptions& options, Knowledge& knowledge) {
  return std::make_unique<TreePool>(options, knowledge);
}

}  // namespace tracelore
