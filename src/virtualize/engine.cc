#include "virtualize/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "traffic/redaction/redaction.h"
#include "virtualize/translation.h"

namespace tracelore {
namespace {

constexpr std::array kEngines = {&kStateEngine, &kCbvEngine, &kReplayEngine};

StatusOr<const Engine*> FindEngine(std::string_view name, std::string_view where) {
  const auto* found = std::ranges::find(kEngines, name, &Engine::name);
  if (found != kEngines.end()) return *found;
  return BadInput(where, fmt::format("there is no engine '{}'", name),
                  fmt::format("this version has {}", Join(EngineNames(), ", ")));
}

}  // namespace

std::vector<std::string> EngineNames() {
  std::vector<std::string> names;
  names.reserve(kEngines.size());
  for (const Engine* engine : kEngines) names.emplace_back(engine->name);
  return names;
}

StatusOr<ModelFile> LearnModel(std::vector<Session> sessions, const EngineOptions& options) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(options.engine, "--engine"));
  options.Announce("reading the messages");
  ModelFile file{.engine = options.engine, .secrets = Redact(sessions)};
  DetachFromHosts(sessions);
  engine->learn(sessions, options, file);
  return file;
}

StatusOr<std::unique_ptr<Model>> LoadModel(const ModelFile& file) {
  ASSIGN_OR_RETURN(const Engine* engine, FindEngine(file.engine, file.name));
  ASSIGN_OR_RETURN(std::unique_ptr<Model> model, engine->load(file));
  return Translated(std::move(model), file.secrets);
}

ModelDescription DescribeModel(const ModelFile& file) {
  const Engine* engine = FindEngine(file.engine, file.name).value_or(nullptr);
  return engine != nullptr && engine->describe != nullptr ? engine->describe(file)
                                                          : ModelDescription();
}

}  // namespace tracelore
