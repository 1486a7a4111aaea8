#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "learn/lstm/training_options.h"
#include "traffic/recording.h"
#include "virtualize/description.h"
#include "virtualize/model.h"
#include "virtualize/model_file.h"

namespace tracelore {

struct EngineOptions {
  std::string engine = "state";
  // How many earlier interactions a classifier or network sees. Time and memory grow in proportion.
  std::size_t history = 5;
  // Whether it may relate those to the request, and answer with values from either.
  bool copy = true;
  std::uint64_t seed = 1;
  lstm::TrainingOptions network;
  bool is_one_service = false;  // Whatever hosts the recordings name.
  // Path templates that are taken as given, such as /files/{key*}. A method may stand before each.
  std::vector<std::string> routes;
  // What OpenAPI documents say of the service. No engine sees them.
  std::shared_ptr<const std::vector<Tree>> contracts = std::make_shared<std::vector<Tree>>();
  // Hears what learning does next, as in "finding keys". May be empty.
  std::function<void(std::string_view stage)> progress;

  void Announce(std::string_view stage) const {
    if (progress) progress(stage);
  }
};

// An engine learns the stored form and runs only what it loads from that, so a model behaves the
// same before and after it is saved.
struct Engine {
  std::string_view name;
  // Fills in the program, the bulk and the latency, from at least one exchange.
  Status (*learn)(const std::vector<Session>& sessions, const EngineOptions& options,
                  ModelFile& file);
  StatusOr<std::unique_ptr<Model>> (*load)(const ModelFile& file);
  // Null if the engine's models know no records.
  ModelDescription (*describe)(const ModelFile& file) = nullptr;
  // Learns the parts that a stored model leaves out, so that they can be edited. Null if none are.
  Status (*complete)(ModelFile& file) = nullptr;
  // Why the operations whose names contain `wanted` were learned as they were. Null if it cannot
  // say.
  std::string (*explain)(const std::vector<Session>& sessions, const EngineOptions& options,
                         const ModelFile& file, std::string_view wanted) = nullptr;
  bool is_slow = false;  // One fit takes minutes, on all cores.
};

}  // namespace tracelore
