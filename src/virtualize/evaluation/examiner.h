#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/status.h"
#include "virtualize/engine.h"
#include "virtualize/evaluation/evaluation.h"
#include "virtualize/evaluation/plan.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore {

// Makes the model of one fold.
using Trainer = std::function<StatusOr<std::unique_ptr<Model>>(std::vector<Session> sessions)>;

// For each fold of the plan, learns a model and plays each tested session against a fresh session
// of it, at the recorded times. Up to `threads` folds run at once; only the timing depends on that.
StatusOr<Evaluation> Evaluate(const RoutedTraffic& traffic, const Plan& plan,
                              const EngineOptions& options, std::size_t threads);
// The same for models that come from `train` and not from options.engine.
StatusOr<Evaluation> Evaluate(const RoutedTraffic& traffic, const Plan& plan,
                              const EngineOptions& options, std::size_t threads,
                              const Trainer& train);

}  // namespace tracelore
