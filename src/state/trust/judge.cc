#include "state/trust/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "traffic/control.h"

namespace tracelore::state {
namespace {

// A few held-out answers say little, so each rate leans on that of the group around it as on this
// many answers.
constexpr double kPriorAnswers = 3;
constexpr double kUnknownRate = 0.5;
// Among thousands of answers, no more than about one error in a thousand can be ruled out.
constexpr double kLeastRate = 0.001;
// A doubtful write counts for this much less with each later one, since tests move on to other
// records.
constexpr double kFadingOfDoubt = 0.8;
// The weights were fitted on services with at least so many held-out answers.
constexpr double kLeastTestedOfService = 25;
// A doubt of the way that made an answer stands until so many held-out answers were like it.
constexpr double kLeastTestedAgainstDoubt = 10;
// So many held-out answers show that a status is mostly missed.
constexpr double kLeastTestedOfMisses = 5;
// More of these say nothing new.
constexpr double kMostWrites = 8;
constexpr double kMostLead = 40;

// What is known about an answer. Each is a number, and most are logarithms.
struct Signs {
  double base = 1;
  double service_exact = 0;
  double operation_exact = 0;
  double status_exact = 0;
  double status_sound = 0;
  double recorded = 0;
  double clean_run = 0;
  double own_doubt = 0;
  double state_doubt = 0;
  double writes = 0;
  double reads = 0;
  double fails = 0;
  double size = 0;
  double tests = 0;
  double distance = 0;
  double lead = 0;
  double only_texts_differ = 0;
  double only_names_differ = 0;
  double nothing_differs = 0;
};

struct Weight {
  const char* name;
  double Signs::*sign;
  double for_programs;
  double for_examples;
};

#include "state/trust/weights.inc"

double Leaning(double right, double tested, double prior) {
  return (right + kPriorAnswers * prior) / (tested + kPriorAnswers);
}

double LogOdds(double rate) {
  const double bounded = std::clamp(rate, kLeastRate, 1 - kLeastRate);
  return std::log(bounded / (1 - bounded));
}

void WeighScores(const Score& service, const OperationScores& scores, int status, Signs& evidence) {
  const Score operation = scores.Total();
  const Score own = scores.Of(status);
  const auto rates = [&](double Score::*right) {
    const double of_service = Leaning(service.*right, service.tested, kUnknownRate);
    const double of_operation = Leaning(operation.*right, operation.tested, of_service);
    return std::array{of_service, of_operation, Leaning(own.*right, own.tested, of_operation)};
  };
  const std::array exact = rates(&Score::exact);
  evidence.service_exact = LogOdds(exact[0]);
  evidence.operation_exact = LogOdds(exact[1]);
  evidence.status_exact = LogOdds(exact[2]);
  evidence.status_sound = LogOdds(rates(&Score::sound)[2]);
  evidence.recorded = std::log1p(own.recorded);
  evidence.clean_run = own.exact == own.tested ? std::log1p(own.tested) : 0;
}

}  // namespace

void Judge::NoteWrite(double chance_of_error) {
  writes_ = std::min(writes_ + 1, kMostWrites);
  has_left_recordings_ |= chance_of_error > 0;
  state_doubt_ = std::max(chance_of_error, kFadingOfDoubt * state_doubt_);
}

bool Judge::can_measure() const { return service_.tested >= kLeastTestedOfService; }

void Judge::Mark(const Grounds& grounds, bool shows_evidence, Answer& answer) {
  if (!can_measure()) return;
  const Response& response = answer.response;
  Signs evidence{.own_doubt = answer.basis == Basis::kGuessed ? 1.0 : 0.0,
                 .state_doubt = state_doubt_,
                 .writes = std::log1p(writes_),
                 .reads = grounds.reads ? 1.0 : 0.0,
                 .fails = response.status >= 400 ? 1.0 : 0.0,
                 .size = std::log1p(static_cast<double>(response.body.size())),
                 .tests = std::log1p(grounds.tests)};
  WeighScores(service_, grounds.scores, response.status, evidence);
  if (const examples::Likeness* example = grounds.example) {
    evidence.distance = std::log1p(example->cost);
    evidence.lead = std::log1p(std::min<double>(example->lead, kMostLead));
    evidence.only_texts_differ = example->closeness <= examples::Closeness::kAlike ? 1 : 0;
    evidence.only_names_differ = example->closeness <= examples::Closeness::kRenamed ? 1 : 0;
    evidence.nothing_differs = example->is_literal ? 1 : 0;
  }

  double sum = 0;
  for (const Weight& weight : kWeights)
    sum += evidence.*weight.sign *
           (grounds.example != nullptr ? weight.for_examples : weight.for_programs);
  const double chance = 1 / (1 + std::exp(-sum));
  const bool is_in_doubt = answer.basis == Basis::kGuessed &&
                           grounds.scores.Of(response.status).tested < kLeastTestedAgainstDoubt;
  // The regression has seen too few such programs to weigh them.
  const Score own = grounds.scores.Of(response.status);
  const bool mostly_misses = grounds.example == nullptr && own.tested >= kLeastTestedOfMisses &&
                             2 * own.exact <= own.tested;
  const bool may_be_learned = !is_in_doubt && !mostly_misses && !grounds.scores.is_erratic;
  if (chance < kLeastChance || !may_be_learned) {
    answer.basis = Basis::kGuessed;
  } else if (answer.basis == Basis::kGuessed) {
    answer.basis = Basis::kLearned;
  }
  if (!grounds.reads && response.status < 400) NoteWrite(1 - chance);

  if (answer.basis == Basis::kGuessed) {
    for (const std::string& field : grounds.scores.missed_fields) {
      if (std::ranges::count(answer.doubts, field) == 0) answer.doubts.push_back(field);
    }
  }
  if (!shows_evidence) return;
  std::string shown =
      fmt::format("chance={:.3f} may_be_learned={:d} way={}", chance, may_be_learned,
                  grounds.example != nullptr ? "example" : "program");
  for (const Weight& weight : kWeights)
    shown += fmt::format(" {}={:.3g}", weight.name, evidence.*weight.sign);
  answer.response.headers.push_back({std::string(kEvidenceHeader), std::move(shown)});
}

}  // namespace tracelore::state
