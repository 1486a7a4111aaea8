#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "traffic/recording.h"
#include "virtualize/description.h"
#include "virtualize/model.h"
#include "virtualize/model_file.h"

namespace tracelore {

struct EngineOptions {
  std::string engine = "state";
  // How many earlier interactions a classifier sees. Time and memory grow in proportion.
  std::size_t history = 5;
  // Whether a classifier may answer with a value from the request or the history.
  bool copy = true;
  std::uint64_t seed = 1;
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
  // Fills in the program and the bulk, from at least one exchange.
  void (*learn)(const std::vector<Session>& sessions, const EngineOptions& options,
                ModelFile& file);
  StatusOr<std::unique_ptr<Model>> (*load)(const ModelFile& file);
  // Null if the engine's models know no records.
  ModelDescription (*describe)(const ModelFile& file) = nullptr;
};

extern const Engine kStateEngine;
extern const Engine kCbvEngine;
extern const Engine kReplayEngine;

std::vector<std::string> EngineNames();

// Engines never see a secret or the recorded host.
StatusOr<ModelFile> LearnModel(std::vector<Session> sessions, const EngineOptions& options);
StatusOr<std::unique_ptr<Model>> LoadModel(const ModelFile& file);
ModelDescription DescribeModel(const ModelFile& file);

}  // namespace tracelore
