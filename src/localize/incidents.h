#pragma once

#include "localize/diagnosis.h"

namespace tracelore {

// Where real traffic makes every slice of a cause significant, gives the cause one headline. What
// changed and what was always so are treated apart.
void FoldIncidents(Diagnosis& diagnosis);

}  // namespace tracelore
