#include "state_learner/contest.h"

#include <algorithm>
#include <array>

#include <ranges>
#include "evaluation/evaluation.h"
#include "evaluation/message_parts.h"
#include "evaluation/plan.h"
#include "evaluation/referee.h"
#include "evaluation/scripts.h"
#include "state/state_session.h"
#include "state_learner/programs.h"
#include "traffic/rpc/codec.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore::state {
namespace {

using examples::Closeness;

// Of an answer's score: for the status, for the share of right fields, and for being exact.
constexpr double kStatusPoints = 0.25;
constexpr double kFieldPoints = 0.35;
constexpr double kExactPoints = 0.4;
// The whole service's mean lead counts for each operation as this many answers do.
constexpr double kServiceWeight = 10;
// The same for a mean of no lead, so that a few answers do not speak for the service.
constexpr double kNeutralAnswers = 3;
// What a program must win by, by closeness. A test that was recorded should get its recording.
constexpr std::array<double, 5> kHeadStart = {0, 1.5, 1, -0.2, -0.2};
// Fewer answers than this that are far from their examples say little about which way is better.
constexpr double kLeastFarAnswers = 15;
// Programs that lead by so much on far answers get renamed tests right as well, and names that
// are alike by chance do not mislead them.
constexpr double kClearLeadOfPrograms = 0.05;
// Where the contest could learn only from a sample, the final programs will be better by about so
// many points.
constexpr double kGainOfMoreSessions = 1;
// With fewer tests than this, it cannot be told how they cover the service.
constexpr std::size_t kLeastTests = 8;
// From fewer runs of remote calls than this, a program has to win. With no paths to go by, it
// explains its few answers by chance.
constexpr std::size_t kLeastRunsOfPrograms = 3;
// In a suite, each test is about another feature: it uses a small share of the operations, and some
// operations have only one test. The contest can hold out only the tests that are like others,
// which flatters programs by about so many points.
constexpr double kMostOperationsOfTest = 0.3;
constexpr double kLeastLoneOperations = 0.1;
constexpr double kHeadStartInSuite = 4;
// Where many tests use each operation, programs nearly always do better in the end, also when the
// few answers of a contest say otherwise.
constexpr double kHeadStartIfThorough = -1.5;

enum class Coverage : std::uint8_t { kUnclear, kSuite, kThorough };

struct ContestStanding {
  double answers = 0;
  double lead = 0;  // Of examples over programs, in points.
};

using Standings = std::array<ContestStanding, kHeadStart.size()>;  // By closeness.

double Points(const std::vector<evaluation::Output>& outputs) {
  if (!std::ranges::find(outputs, "status", &evaluation::Output::path)->right) return 0;
  const std::size_t right = std::ranges::count(outputs, true, &evaluation::Output::right);
  return kStatusPoints + kFieldPoints * tracelore::Share(right, outputs.size()) +
         (right == outputs.size() ? kExactPoints : 0);
}

// What all operations together have shown, and how the recordings look.
struct Background {
  Standings service;
  Coverage coverage = Coverage::kUnclear;
  bool is_sampled = false;
  bool has_few_runs = false;

  const ContestStanding& At(Closeness closeness) const {
    return service[static_cast<std::size_t>(closeness)];
  }
  // Few answers are far from their examples in one way, so this is over both.
  ContestStanding Far() const {
    const ContestStanding& alike = At(Closeness::kAlike);
    return {alike.answers + service.back().answers, alike.lead + service.back().lead};
  }
};

double HeadStart(Closeness closeness, const Background& background) {
  const double usual = kHeadStart[static_cast<std::size_t>(closeness)];
  const ContestStanding far = background.Far();
  if (background.coverage == Coverage::kSuite) return kHeadStartInSuite;
  // A program that was learned from runs of one test has seen nothing vary.
  const bool are_all_alike = far.answers == 0 && background.At(Closeness::kRenamed).answers > 0;
  if (far.answers < kLeastFarAnswers)
    return closeness == Closeness::kAlike || are_all_alike || background.has_few_runs
               ? std::abs(usual)
               : usual;
  if (background.coverage == Coverage::kThorough && closeness >= Closeness::kAlike)
    return kHeadStartIfThorough;
  const bool do_programs_lead = far.lead < -kClearLeadOfPrograms * far.answers;
  if (!do_programs_lead || closeness == Closeness::kRepeated) return usual;
  return kHeadStart.back() - (background.is_sampled ? kGainOfMoreSessions : 0);
}

Closeness Choose(const Standings& own, const Background& background) {
  Closeness choice = Closeness::kSame;
  double total = 0;
  double best = 0;
  for (std::size_t i = 1; i < own.size(); ++i) {
    const auto closeness = static_cast<Closeness>(i);
    const ContestStanding all =
        closeness >= Closeness::kAlike ? background.Far() : background.At(closeness);
    total += own[i].lead + HeadStart(closeness, background) +
             kServiceWeight * all.lead / (all.answers + kNeutralAnswers);
    if (total <= best) continue;
    best = total;
    choice = closeness;
  }
  return choice;
}

Coverage CoverageOf(const RoutedTraffic& traffic) {
  std::map<std::string, std::size_t> users;
  std::size_t used = 0;
  for (const SessionSummary& test : Summarise(traffic)) {
    used += test.operations.size();
    for (const std::string& operation : test.operations) ++users[operation];
  }
  const std::size_t tests = traffic.sessions().size();
  const std::size_t lone = std::ranges::count(users | std::views::values, 1);
  if (tests < kLeastTests) return Coverage::kUnclear;
  if (tracelore::Share(lone, users.size()) < kLeastLoneOperations) return Coverage::kThorough;
  return tracelore::Share(used, tests * users.size()) <= kMostOperationsOfTest ? Coverage::kSuite
                                                                               : Coverage::kUnclear;
}

class Contest {
 public:
  Contest(const RoutedTraffic& traffic, const Plan& plan)
      : traffic_(traffic),
        plan_(plan),
        reader_(traffic.sessions(), traffic.repeated()),
        scripts_(evaluation::WriteScripts(traffic, plan, reader_)) {}

  void Play(const Plan::Fold& fold, const Structure& structure, const EngineOptions& options) {
    ModelFile file;
    LearnPrograms(plan_.LearnedSessions(fold, traffic_), options, structure, {}, file);
    const StatusOr<std::unique_ptr<Service>> service = Service::Load(file);
    if (!service.ok() || !(*service)->has_programs) return;
    for (const std::size_t test : fold.tested)
      Play(scripts_[test], StateSession(**service, options.seed));
  }

  Choices Decide(std::size_t runs) const {
    const bool is_sampled =
        !plan_.folds.empty() && 2 * plan_.folds.front().learned.size() < traffic_.sessions().size();
    const Background background{
        service_, CoverageOf(traffic_), is_sampled,
        runs < kLeastRunsOfPrograms &&
            rpc::IsPlainCall(traffic_.sessions().front().exchanges.front().request.headers)};
    Choices choices{.otherwise = Choose({}, background)};
    for (const auto& [operation, standings] : by_operation_)
      choices.by_operation[traffic_.operations()[operation]] = Choose(standings, background);
    return choices;
  }

 private:
  // Each is judged in the state that the recording leads to, so that one miss costs one answer.
  void Play(const evaluation::Script& script, StateSession&& session) {
    evaluation::Referee referee(script);
    for (const evaluation::Cue& cue : script.cues) {
      const Exchange& exchange = *cue.exchange;
      const auto rivals = session.Rehearse({exchange.request, exchange.time}, exchange.response);
      if (rivals) {
        const auto points = [&](const Response& response) {
          const Tree parts = reader_.Parts(response);
          return Points(evaluation::Referee(referee).Compare(cue, parts));
        };
        const double by_example = points(rivals->by_example);
        const bool falls_back = rivals->by_program.basis == Basis::kUnknown;
        const double lead = falls_back ? 0 : by_example - points(rivals->by_program.response);
        for (Standings* standings : {&service_, &by_operation_[cue.operation]}) {
          ContestStanding& standing = (*standings)[static_cast<std::size_t>(rivals->closeness)];
          ++standing.answers;
          standing.lead += lead;
        }
      }
      referee.Compare(cue, cue.response);
    }
  }

  const RoutedTraffic& traffic_;
  const Plan& plan_;
  evaluation::ResponseReader reader_;
  std::vector<evaluation::Script> scripts_;
  Standings service_;
  std::map<std::size_t, Standings> by_operation_;
};

}  // namespace

Choices HoldContest(const RoutedTraffic& traffic, std::size_t runs, const Structure& structure,
                    const EngineOptions& options) {
  const Plan plan = QuickCheck(Summarise(traffic));
  Contest contest(traffic, plan);
  for (const Plan::Fold& fold : plan.folds) contest.Play(fold, structure, options);
  return contest.Decide(runs);
}

}  // namespace tracelore::state
