#pragma once

#include "state_learner/synthesis/synthesis.h"

namespace tracelore::state {

// Learns the response of every failure and, for each wanted operation, those of its outcomes
// and which one it takes.
void LearnBehaviours(Corpus& corpus, Synthesis& synthesis, const std::vector<bool>& is_wanted);

}  // namespace tracelore::state
