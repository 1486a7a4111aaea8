#pragma once

#include "virtualize/operations/interaction.h"
#include "virtualize/operations/operation.h"

namespace tracelore {

// The operations that the recorded requests belong to, ordered by path. Each request has one.
Router DiscoverOperations(const Dialogues& dialogues);

}  // namespace tracelore
