#include "state_learner/search.h"

#include <fmt/core.h>

#include <numeric>
#include <set>

#include "base/parallel.h"
#include "base/url.h"
#include "evaluation/examiner.h"
#include "state/program_session.h"
#include "state_learner/edits.h"
#include "state_learner/prior.h"
#include "state_learner/programs.h"
#include "state_learner/refit.h"
#include "traffic/message/message.h"

namespace tracelore::state {
namespace {

// The sample that each edit is fitted to.
constexpr std::size_t kMostSessions = 24;
constexpr std::size_t kMostExchanges = 400;
constexpr std::size_t kFolds = 3;
constexpr int kMostFits = 6;  // Later edits have seldom won.
// Smaller gains in accuracy come and go by chance.
constexpr double kLeastGain = 0.015;

class FitSession final : public ModelSession {
 public:
  FitSession(const Program& program, ProgramSession session)
      : program_(program), session_(std::move(session)) {}

  Answer Respond(const tracelore::Call& call) override {
    const Request& request = call.request;
    Tree tree = RequestTree(request, program_.repeated);
    const auto operation =
        program_.schema.router.Route(request.method, PathSegments(request.path()), tree);
    return operation ? session_.Generate(call, *operation, std::move(tree))
                     : Answer{{501}, Basis::kUnknown};
  }
  std::unique_ptr<ModelSession> Clone() const override {
    return std::make_unique<FitSession>(program_, session_.Clone());
  }

 private:
  const Program& program_;
  ProgramSession session_;
};

// Programs that answer as they were fitted, without being stored first.
class FitModel final : public Model {
 public:
  FitModel(const Evidence& evidence, const Structure& structure) : fit_(evidence, structure) {
    FitStore(fit_);
    FitResponses(fit_);
    seeded_.emplace(ProgramSession::Seeded(fit_.program, fit_.pool));
  }

  std::unique_ptr<ModelSession> Open(std::uint64_t seed) const override {
    return std::make_unique<FitSession>(fit_.program,
                                        ProgramSession(fit_.program, fit_.pool, *seeded_, seed));
  }

 private:
  Corpus fit_;
  std::optional<Store> seeded_;
};

// The first sessions, since later ones may rest on what those left.
Plan::Fold Sample(const RoutedTraffic& tests) {
  const std::vector<Session>& sessions = tests.sessions();
  std::vector<std::size_t> order(sessions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(sessions[i].exchanges.empty() ? Time() : sessions[i].exchanges.front().time,
                     ContentHash(sessions[i]));
  });
  Plan::Fold sample;
  std::size_t next = 0;
  for (std::vector<std::size_t>* part : {&sample.learned, &sample.tested}) {
    for (std::size_t exchanges = 0;
         next < order.size() && part->size() < kMostSessions && exchanges < kMostExchanges;
         ++next) {
      part->push_back(order[next]);
      exchanges += sessions[order[next]].exchanges.size();
    }
  }
  return sample;
}

// The sessions that the sample left over, if they are enough, or else folds of both.
Plan HeldOut(const Plan::Fold& sample) {
  Plan plan{.max_exchanges = kMostExchanges};
  if (2 * sample.tested.size() >= sample.learned.size()) {
    plan.folds = {sample};
    return plan;
  }
  const std::vector<std::size_t>& all = sample.learned;
  plan.folds.resize(all.size() < 2 ? 0 : std::min(kFolds, all.size()));
  for (std::size_t fold = 0; fold < plan.folds.size(); ++fold) {
    for (std::size_t i = 0; i < all.size(); ++i)
      (i % plan.folds.size() == fold ? plan.folds[fold].tested : plan.folds[fold].learned)
          .push_back(all[i]);
  }
  return plan;
}

class Searcher {
 public:
  Searcher(const RoutedTraffic& tests, const EngineOptions& options)
      : tests_(tests),
        options_(options),
        sample_(Sample(tests)),
        plan_(HeldOut(sample_)),
        evidence_(plan_.LearnedSessions(sample_, tests), options.routes) {}

  Search Run() {
    std::unique_ptr<Corpus> best = Fit({}, nullptr);
    std::vector<Edit> edits = ProposeEdits(*best);
    std::set<std::pair<std::string, std::string>> tried;
    for (std::size_t next = 0; next < edits.size() && fits_ < kMostFits;) {
      const Edit edit = edits[next++];
      if (!tried.emplace(edit.operation, edit.claim).second) continue;
      std::unique_ptr<Corpus> better = Try(edit, *best);
      if (better == nullptr) continue;
      best = std::move(better);
      edits = ProposeEdits(*best);
      next = 0;
    }
    return {best->structure, std::move(trials_)};
  }

 private:
  // Null if an earlier fit was the same. Without a fit to start from, all is learned.
  std::unique_ptr<Corpus> Fit(const Structure& structure, const Corpus* unedited) {
    auto fit = std::make_unique<Corpus>(evidence_, structure);
    FitStore(*fit);
    if (!stores_.insert(StoreOf(*fit)).second) return nullptr;
    ++fits_;
    unedited != nullptr ? RefitTouched(*fit, *unedited) : FitResponses(*fit);
    return fit;
  }

  // What the second structure gains over the first, which is the best so far.
  double Gain(const std::array<const Structure*, 2>& structures) {
    if (!examiner_) {
      examiner_.emplace(tests_, plan_);
      for (const Plan::Fold& fold : plan_.folds)
        fold_evidence_.emplace_back(plan_.LearnedSessions(fold, tests_), options_.routes);
    }
    std::array<double, 2> accuracies = {accuracy_.value_or(0), 0};
    ParallelFor(accuracy_ ? 1 : 2,
                [&](std::size_t i) { accuracies.at(1 - i) = Accuracy(*structures.at(1 - i)); });
    accuracy_ = accuracies[0];
    return accuracies[1] - accuracies[0];
  }

  double Accuracy(const Structure& structure) const {
    std::size_t fold = 0;
    const auto train = [&](const std::vector<Session>&) -> StatusOr<std::unique_ptr<Model>> {
      return std::make_unique<FitModel>(fold_evidence_[fold++], structure);
    };
    const Evaluation evaluation = examiner_->Run(options_, 1, train).value_or(Evaluation());
    return (evaluation.overall.exact_share() + evaluation.subset_match) / 2;
  }

  // Null unless it is kept.
  std::unique_ptr<Corpus> Try(const Edit& edit, const Corpus& best) {
    Structure structure = best.structure;
    edit.apply(structure);
    std::unique_ptr<Corpus> fit = Fit(structure, &best);
    if (fit == nullptr) return nullptr;
    Trial& trial = trials_.emplace_back(
        Trial{edit.operation, edit.claim, best.description_length() - fit->description_length()});
    if (std::round(trial.saved_bits) < (edit.is_evident ? 0 : prior.edit)) return nullptr;
    // A test that is held out would lack what the others left for it.
    if (structure.shares_server) {
      trial.is_kept = edit.is_evident;
      return trial.is_kept ? std::move(fit) : nullptr;
    }
    trial.gain = Gain({&best.structure, &structure});
    trial.is_kept = *trial.gain >= (edit.is_evident ? 0 : kLeastGain);
    if (!trial.is_kept) return nullptr;
    accuracy_ = accuracy_.value_or(0) + *trial.gain;
    return fit;
  }

  const RoutedTraffic& tests_;
  const EngineOptions& options_;
  const Plan::Fold sample_;
  const Plan plan_;
  const Evidence evidence_;
  std::deque<Evidence> fold_evidence_;
  std::optional<Examiner> examiner_;
  std::optional<double> accuracy_;  // Of the best structure.
  std::set<std::string> stores_;
  int fits_ = 0;
  std::vector<Trial> trials_;
};

}  // namespace

Search SearchStructure(const RoutedTraffic& tests, const EngineOptions& options) {
  return Searcher(tests, options).Run();
}

}  // namespace tracelore::state
