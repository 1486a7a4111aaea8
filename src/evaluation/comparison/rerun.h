#pragma once

#include "traffic/recording.h"

namespace tracelore::comparison {

// Whether two recordings of a test differ only in what the service or the client generated: ids,
// tokens, random names, and times that moved with the run. In doubt, they differ.
bool IsSameRun(Session old, Session fresh);

}  // namespace tracelore::comparison
