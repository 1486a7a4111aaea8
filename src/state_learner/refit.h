#pragma once

#include <string>

#include "state_learner/corpus.h"

namespace tracelore::state {

// What the responses are learned from: keys, effects and failures. Fits that agree in it need not
// be finished twice.
std::string StoreOf(const Corpus& fit);

// Gives `edited`, whose store is fitted, its description length. Only the operations that deal with
// a kind which the edit changed are learned again, and the others keep their bits from `finished`.
// The program is therefore incomplete.
void RefitTouched(Corpus& edited, const Corpus& finished);

}  // namespace tracelore::state
