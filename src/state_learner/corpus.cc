#include "state_learner/corpus.h"

#include <numeric>

#include "state/operation_words.h"
#include "state/store/failure.h"

namespace tracelore::state {

Corpus::Corpus(const Evidence& evidence, Structure structure)
    : evidence(evidence),
      structure(std::move(structure)),
      pool(&evidence.pool()),
      program{evidence.schema(), evidence.repeated()},
      by_operation(operations().size()),
      rival_effects(operations().size()),
      program_bits(operations().size()),
      unexplained_bits(operations().size()) {
  for (const std::vector<Observation>& test : evidence.sessions()) {
    if (sessions.empty() || !this->structure.shares_server) sessions.emplace_back();
    for (const Observation& seen : test)
      Classify(sessions.back().emplace_back(Step{seen, sessions.size() - 1}));
  }
  if (this->structure.shares_server) {
    std::ranges::stable_sort(sessions.front(), {},
                             [](const Step& step) { return step.request.time->number; });
  }
  for (std::vector<Step>& steps : sessions) {
    for (Step& step : steps) by_operation[step.request.operation].push_back(&step);
  }
}

double Corpus::description_length() const {
  return std::reduce(program_bits.begin(), program_bits.end()) +
         std::reduce(unexplained_bits.begin(), unexplained_bits.end());
}

Intent Corpus::IntentOf(const Operation& operation) const {
  const auto decided = structure.intents.find(operation.name());
  return decided != structure.intents.end() ? decided->second : state::IntentOf(operation);
}

void Corpus::Classify(Step& step) const {
  const Operation& operation = operations()[step.request.operation];
  const bool reads = structure.intents.contains(operation.name())
                         ? IntentOf(operation) == Intent::kRead
                         : OnlyReads(operation);
  step.is_safe = step.selects_fields ? !step.is_mutation : reads && step.status != 201;
  const Value body = BodyOf(step.response);
  const Value mark =
      structure.success && body != nullptr ? body->Member(structure.success->member) : nullptr;
  step.failed = IsFailure(step.status, step.response) ||
                (mark != nullptr && mark->text != structure.success->value);
}

void Corpus::Rebind() {
  for (std::vector<Step>& steps : sessions) {
    for (Step& step : steps) BindReferences(pool, program.schema, step.request);
  }
}

void Corpus::Replay() {
  stores_.clear();
  const auto seeded = [&] {
    return Store(pool, program.schema, MakeDeriver(program.derived), /*keeps_all=*/true);
  };
  const Store start = seeded();
  for (std::size_t session = 0; session < sessions.size(); ++session) {
    // A store reads the seeds only as it starts.
    const auto older = older_seeds.find(session);
    if (older != older_seeds.end()) program.schema.seeds.swap(older->second);
    Store& store = stores_.emplace_back(older != older_seeds.end() ? seeded() : start);
    if (older != older_seeds.end()) program.schema.seeds.swap(older->second);
    for (Step& step : sessions[session]) {
      step.after = step.before = store.Look(pool, step.request);
      if (step.failed) continue;
      const Outcome& outcome = program.behaviours[step.request.operation].outcomes.at(step.outcome);
      step.after = store.Apply(pool, step.request, outcome.effects, step.before);
      step.sightings = store.Observe(pool, step.request, step.response, step.after);
    }
  }
}

}  // namespace tracelore::state
