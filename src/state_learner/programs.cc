#include "state_learner/programs.h"

#include <set>

#include "state/service.h"
#include "state_learner/structure/current.h"
#include "state_learner/structure/effects.h"
#include "state_learner/structure/renames.h"
#include "state_learner/structure/seeds.h"
#include "state_learner/structure/shapes.h"
#include "state_learner/synthesis/derived.h"
#include "state_learner/synthesis/life_cycles.h"
#include "state_learner/synthesis/outcomes.h"
#include "state_learner/synthesis/static_reads.h"
#include "traffic/session_lines.h"

namespace tracelore::state {
namespace {

void CollectViews(const Node& root, const Views& views, std::set<std::string>& used) {
  AnyNode(root, [&](const Node& node) {
    if (node.form == Node::Form::kView && used.insert(node.name).second)
      CollectViews(*views.at(node.name), views, used);
    return false;
  });
}

// A model holds programs only where they win.
void DropUnusedParts(Program& program, bool needs_programs) {
  std::set<std::string> views;
  for (Behaviour& behaviour : program.behaviours) {
    const bool is_used = behaviour.examples_up_to < examples::Closeness::kNear;
    if (!is_used) behaviour.outcome = nullptr;
    for (auto& [name, outcome] : behaviour.outcomes) {
      if (!is_used) outcome.response = nullptr;
      if (outcome.response) CollectViews(*outcome.response, program.views, views);
    }
  }
  for (const auto& [name, failure] : program.failures)
    CollectViews(*failure.response, program.views, views);
  std::erase_if(program.views, [&](const auto& view) { return !views.contains(view.first); });
  if (needs_programs) return;
  program.derived.clear();
  program.schema.seeds.clear();
}

}  // namespace

void FitStore(Corpus& corpus, const EngineOptions& options) {
  FindShapes(corpus);
  options.Announce("finding keys and records");
  Origins origins = FindDomains(corpus);
  FindSeeds(corpus, origins);
  DropIdleDomains(corpus, origins);
  FindCurrentRecords(corpus, origins);
  options.Announce("finding what each operation changes");
  FindEffects(corpus, origins);
  FindRenames(corpus);
}

void ReplayWithDerivedFacts(Corpus& corpus) {
  corpus.Replay();
  LearnDerivedFacts(corpus);
  if (!corpus.program.derived.empty()) corpus.Replay();
}

void FitResponses(Corpus& corpus, const EngineOptions& options) {
  options.Announce("finding derived facts");
  ReplayWithDerivedFacts(corpus);
  options.Announce("learning the responses");
  Synthesis synthesis(corpus);
  LearnBehaviours(corpus, synthesis, std::vector<bool>(corpus.operations().size(), true));
  FindStaticReads(corpus);
}

namespace {

void FitPrograms(const std::vector<Session>& sessions, const EngineOptions& options,
                 const Structure& structure, const Choices& choices, ModelFile& file) {
  const Evidence evidence(sessions, options.routes);
  Corpus corpus(evidence, structure);
  FitStore(corpus, options);
  bool needs_programs = false;
  for (std::size_t i = 0; i < corpus.operations().size(); ++i) {
    const examples::Closeness reach = choices.For(corpus.operations()[i].name());
    corpus.program.behaviours[i].examples_up_to = reach;
    needs_programs |= reach < examples::Closeness::kNear;
  }
  needs_programs ? FitResponses(corpus, options) : ReplayWithDerivedFacts(corpus);
  Tree life_cycles = FindLifeCycles(corpus);
  DropUnusedParts(corpus.program, needs_programs);

  for (std::size_t i = 0; i < corpus.by_operation.size(); ++i) {
    std::vector<Duration> durations;
    for (const Step* step : corpus.by_operation[i]) durations.push_back(step->duration);
    file.latency[corpus.program.schema.router.operations()[i].name()] =
        Summarise(std::move(durations));
  }
  file.program = ToTree(corpus.program);
  if (life_cycles.size() > 0) file.program.Add("life_cycles", std::move(life_cycles));
}

}  // namespace

void LearnPrograms(const std::vector<Session>& sessions, const EngineOptions& options,
                   const Structure& structure, const Choices& choices, ModelFile& file) {
  // One after the other, since each holds a copy of all bodies.
  FitPrograms(sessions, options, structure, choices, file);
  file.bulk = ToSessionLines(sessions);
  file.program.Add("recorded", BulkDigest(file.bulk));
}

}  // namespace tracelore::state
