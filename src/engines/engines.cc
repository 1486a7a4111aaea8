#include "engines/engines.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "openapi/documented_model.h"
#include "openapi/reconcile.h"
#include "state_learner/state_engine.h"
#include "traffic/redaction/redaction.h"
#include "virtualize/services.h"
#include "virtualize/translation.h"

namespace tracelore {
namespace {

constexpr std::array kEngines = {&kStateEngine, &kCbvEngine, &kSsbvEngine, &kEfsmEngine,
                                 &kReplayEngine};

StatusOr<const Engine*> FindEngine(std::string_view name, std::string_view where) {
  const auto* found = std::ranges::find(kEngines, name, &Engine::name);
  if (found != kEngines.end()) return *found;
  return BadInput(where, fmt::format("there is no engine '{}'", name),
                  fmt::format("this version has {}", Join(EngineNames(), ", ")));
}

// What holds for all services.
ModelFile CommonPart(std::vector<Session>& sessions, const std::string& engine) {
  Redact(sessions);
  ModelFile file{.engine = engine, .secrets = IndexSecrets(sessions)};
  for (const Session& session : sessions) {
    for (const Exchange& exchange : session.exchanges) {
      file.allows_other_origins |=
          FindHeader(exchange.response.headers, "access-control-allow-origin").has_value();
    }
  }
  return file;
}

}  // namespace

std::vector<std::string> EngineNames() {
  std::vector<std::string> names;
  names.reserve(kEngines.size());
  for (const Engine* engine : kEngines) names.emplace_back(engine->name);
  return names;
}

bool IsSlowToLearn(std::string_view engine) {
  const StatusOr<const Engine*> found = FindEngine(engine, "");
  return found.ok() && (*found)->is_slow;
}

StatusOr<ModelFile> LearnModel(std::vector<Session> sessions, const EngineOptions& options) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(options.engine, "--engine"));
  options.Announce("reading the messages");
  const ModelFile common = CommonPart(sessions, options.engine);
  DetachFromHosts(sessions);
  std::vector<std::vector<std::string>> services = FindServices(sessions);
  for (; options.is_one_service && services.size() > 1; services.pop_back())
    std::ranges::move(services.back(), std::back_inserter(services.front()));
  ModelFile file = common;
  for (const Tree& contract : *options.contracts)
    file.contracts.push_back(Reconciled(contract, sessions));
  if (sessions.empty()) return file;
  for (std::vector<std::string>& origins : services) {
    ModelFile& service = &origins == &services.front() ? file : file.others.emplace_back(common);
    if (services.size() == 1) {
      RETURN_IF_ERROR(engine->learn(sessions, options, service));
    } else {
      EngineOptions own = options;
      if (!own.network.checkpoint.empty())
        own.network.checkpoint += std::to_string(file.others.size() + 1);
      RETURN_IF_ERROR(engine->learn(SessionsAt(sessions, origins), own, service));
    }
    std::erase(origins, "");
    service.origins = std::move(origins);
  }
  return file;
}

StatusOr<std::unique_ptr<Model>> LoadModel(const ModelFile& file) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(file.engine, file.name));
  std::vector<HostedModel> services;
  for (std::size_t i = 0; !file.program.absent() && i <= file.others.size(); ++i) {
    const ModelFile& service = i == 0 ? file : file.others[i - 1];
    ASSIGN_OR_RETURN(std::unique_ptr<Model> model, engine->load(service));
    services.push_back({service.origins, Translated(std::move(model), service)});
  }
  std::unique_ptr<Model> model = Routed(std::move(services));
  for (const Tree& contract : file.contracts) model = Documented(std::move(model), contract);
  return model;
}

Status CompleteModel(ModelFile& file) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(file.engine, file.name));
  if (engine->complete == nullptr || file.program.absent()) return OkStatus();
  for (ModelFile& other : file.others) RETURN_IF_ERROR(engine->complete(other));
  return engine->complete(file);
}

StatusOr<std::string> ExplainModel(std::vector<Session> sessions, const EngineOptions& options,
                                   const ModelFile& file, std::string_view wanted) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(file.engine, file.name));
  if (engine->explain == nullptr) {
    return BadInput("--explain", fmt::format("the engine '{}' cannot explain itself", file.engine),
                    "leave out --engine");
  }
  Redact(sessions);
  DetachFromHosts(sessions);
  std::string text;
  for (std::size_t i = 0; i <= file.others.size(); ++i) {
    const ModelFile& service = i == 0 ? file : file.others[i - 1];
    text += engine->explain(file.others.empty() ? sessions : SessionsAt(sessions, service.origins),
                            options, service, wanted);
  }
  if (!text.empty()) return text;
  return BadInput("--explain", fmt::format("no operation's name contains '{}'", wanted),
                  "the model has " + Join(DescribeModel(file).operations, ", "));
}

ModelDescription DescribeModel(const ModelFile& file) {
  const Engine* engine = FindEngine(file.engine, file.name).value_or(nullptr);
  if (engine == nullptr) return {};
  ModelDescription description;
  for (std::size_t i = 0; i <= file.others.size(); ++i) {
    const ModelFile& service = i == 0 ? file : file.others[i - 1];
    std::ranges::copy(service.program["operations"].keys(),
                      std::back_inserter(description.operations));
    if (engine->describe == nullptr || service.program.absent()) continue;
    ModelDescription part = engine->describe(service);
    std::ranges::move(part.kinds, std::back_inserter(description.kinds));
    std::ranges::move(part.machines, std::back_inserter(description.machines));
    std::ranges::move(part.guesses, std::back_inserter(description.guesses));
  }
  std::ranges::stable_sort(description.guesses, {}, &ModelDescription::Guess::right);
  return description;
}

StatusOr<Evaluation> Evaluate(const RoutedTraffic& traffic, const Plan& plan,
                              const EngineOptions& options, std::size_t threads) {
  // The stages of several fits at once would say nothing.
  EngineOptions quiet = options;
  if (threads > 1) quiet.progress = nullptr;
  quiet.network.checkpoint.clear();
  const auto train = [&](std::vector<Session> sessions) -> StatusOr<std::unique_ptr<Model>> {
    ASSIGN_OR_RETURN(const ModelFile file, LearnModel(std::move(sessions), quiet));
    return LoadModel(file);
  };
  options.Announce("finding the generated fields");
  return Examiner(traffic, plan).Run(options, threads, train);
}

}  // namespace tracelore
