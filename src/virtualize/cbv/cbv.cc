// Classification-based virtualization, after Enişer and Sen (2018).
//   window: a request with the k interactions before it, one-hot encoded.
//   output: the status, or one node of the response tree. Each has a RIPPER classifier of its own.
// Classifiers are learned for each operation, and those of a response for each status, so that the
// parts of one answer agree. A class is a constant or, beyond the paper, a copy of an input.
#include <map>

#include "traffic/message/message.h"
#include "virtualize/cbv/cbv_model.h"
#include "virtualize/cbv/output_learner.h"
#include "virtualize/engine.h"
#include "virtualize/operations/discovery.h"

namespace tracelore {
namespace cbv {
namespace {

struct Examples {
  std::vector<Window> windows;
  std::vector<const Interaction*> interactions;
};

Tree LearnOperation(const Examples& examples, const EngineOptions& options) {
  std::map<int, Tree> statuses;
  std::vector<OutputLearner::Target> status_targets;
  std::map<int, std::vector<OutputLearner::Target>> response_targets;
  for (RowId row = 0; row < examples.interactions.size(); ++row) {
    const Interaction& interaction = *examples.interactions[row];
    const int status = interaction.status();
    status_targets.push_back({row, &statuses.try_emplace(status, Tree::Int(status)).first->second});
    response_targets[status].push_back({row, &interaction.response});
  }

  OutputLearner learner(examples.windows, options);
  Tree behaviour = Tree::Object({{"examples", Tree::Int(examples.windows.size())},
                                 {"status", ToTree(learner.LearnConstants(status_targets))}});
  Tree responses = Tree::Object();
  for (const auto& [status, targets] : response_targets) {
    responses.Add(std::to_string(status), ToTree(learner.Learn(targets)));
  }
  behaviour.Add("responses", std::move(responses));
  if (Tree seen = learner.SeenValues(); seen.size() > 0) behaviour.Add("seen", std::move(seen));
  return behaviour;
}

void Learn(const std::vector<Session>& sessions, const EngineOptions& options, ModelFile& file) {
  const RepeatedElements repeated = FindRepeatedElements(sessions);
  Dialogues dialogues = ParseSessions(sessions, repeated);
  const Router router = DiscoverOperations(dialogues);

  std::vector<std::vector<Inputs>> inputs(dialogues.size());
  std::vector<Examples> examples(router.operations().size());
  for (std::size_t session = 0; session < dialogues.size(); ++session) {
    std::vector<Inputs>& steps = inputs[session];
    steps.reserve(dialogues[session].size());  // Windows point into it.
    for (Interaction& interaction : dialogues[session]) {
      const auto index =
          router.Route(interaction.method(), interaction.segments, interaction.request);
      if (!index) continue;
      const auto history = std::span(steps).last(std::min(options.history, steps.size()));
      steps.push_back(RequestInputs(interaction.request));
      AddOutcome(router.operations()[*index].name(), interaction.status(), interaction.response,
                 steps.back());
      examples[*index].windows.push_back({steps.back(), history});
      examples[*index].interactions.push_back(&interaction);
    }
  }

  Tree operations = Tree::Object();
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (examples[i].windows.empty()) continue;
    options.Announce("learning " + router.operations()[i].name());
    operations.Add(router.operations()[i].name(), LearnOperation(examples[i], options));
  }
  file.program = Tree::Object({{"history", Tree::Int(options.history)},
                               {"repeated", Tree::Strings({repeated.begin(), repeated.end()})}});
  file.program.Add("operations", std::move(operations));
}

}  // namespace
}  // namespace cbv

const Engine kCbvEngine{"cbv", cbv::Learn, cbv::Load};

}  // namespace tracelore
