#pragma once

#include <vector>

#include "state_learner/contest.h"
#include "state_learner/corpus.h"
#include "virtualize/engine.h"

namespace tracelore::state {

// The two halves of a fit. The first finds the keys, the seeds and the effects.
void FitStore(Corpus& corpus, const EngineOptions& options = {});
void FitResponses(Corpus& corpus, const EngineOptions& options = {});
// How the second half starts.
void ReplayWithDerivedFacts(Corpus& corpus);

// Fills in the program, the bulk and the latency. An operation gets a program unless `choices`
// gives all its answers to examples.
void LearnPrograms(const std::vector<Session>& sessions, const EngineOptions& options,
                   const Structure& structure, const Choices& choices, ModelFile& file);

}  // namespace tracelore::state
