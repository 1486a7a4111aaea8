#include "state_learner/state_engine.h"

#include <future>
#include "state/describe.h"
#include "state/state_model.h"
#include "state_learner/audit.h"
#include "state_learner/contest.h"
#include "state_learner/explanation.h"
#include "state_learner/programs.h"
#include "state_learner/search.h"
#include "state_learner/splitting.h"
#include "traffic/session_lines.h"

// The state engine answers in two ways. It adapts the nearest recorded exchange to the live
// records, and it learns a program over a store of records:
//
//   response    = program(request, state)
//   state after = effect(request, response, state before)
//
// Each operation takes the way that did better on held-out tests. The effect reads the response, so
// the same update runs on recorded and on generated traffic. docs/state-engine.md tells the rest.

namespace tracelore {
namespace state {
namespace {

Status Learn(const std::vector<Session>& sessions, const EngineOptions& options, ModelFile& file) {
  EngineOptions quiet = options;
  quiet.progress = nullptr;
  const RoutedTraffic tests = AsRoutedTests(sessions, options.routes);
  if (tests.sessions().size() != sessions.size()) quiet.routes = tests.operations();
  options.Announce("searching for the structure");
  const Structure structure = SearchStructure(tests, quiet).structure;
  options.Announce("comparing examples with programs");
  const Choices choices = HoldContest(tests, sessions.size(), structure, quiet);
  auto scores = std::async(std::launch::async,
                           [&] { return ScoreOperations(tests, structure, choices, quiet); });
  LearnPrograms(sessions, options, structure, choices, file);
  options.Announce("scoring each operation");
  file.program.Add("scores", ToTree(scores.get()));
  return OkStatus();
}

Status Complete(ModelFile& file) {
  Tree* operations = file.program.Find("operations");
  const auto lacks_program = [](const Tree& operation) { return operation["outcome"].absent(); };
  if (operations == nullptr || std::ranges::none_of(operations->items(), lacks_program))
    return OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Session> sessions,
                   FromSessionLines(file.bulk, file.name, file.bulk_line));
  EngineOptions options;
  for (const std::string& name : operations->keys()) options.routes.push_back(name);
  ModelFile whole;
  LearnPrograms(sessions, options,
                SearchStructure(AsRoutedTests(sessions, options.routes), options).structure, {},
                whole);
  for (std::size_t i = 0; i < operations->size(); ++i) {
    Tree& operation = operations->items()[i];
    const Tree& learned = whole.program["operations"][operations->keys()[i]];
    if (!lacks_program(operation) || learned.absent()) continue;
    operation.Set("outcome", learned["outcome"]);
    operation.Set("outcomes", learned["outcomes"]);
  }
  for (const char* name : {"views", "derived", "failures", "seeds"}) {
    Tree section = whole.program[name];
    const Tree& kept = file.program[name];
    for (std::size_t i = 0; i < kept.keys().size() && section.is_object(); ++i)
      section.Set(kept.keys()[i], kept.items()[i]);
    if (section.is_object()) file.program.Set(name, std::move(section));
  }
  return OkStatus();
}

}  // namespace
}  // namespace state

const Engine kStateEngine{"state",         state::Learn,    state::Load,
                          state::Describe, state::Complete, state::Explain};

}  // namespace tracelore
