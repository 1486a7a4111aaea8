#pragma once

#include <vector>

#include "evaluation/message_parts.h"
#include "evaluation/plan.h"
#include "evaluation/script.h"

namespace tracelore::evaluation {

// One for each session, with its generated values marked; empty where the plan does not use it.
std::vector<Script> WriteScripts(const RoutedTraffic& traffic, const Plan& plan,
                                 const ResponseReader& reader);
// All of them, to be set against another run of the service, which was set up at another time.
std::vector<Script> WriteScriptsForOtherRun(const RoutedTraffic& traffic,
                                            const ResponseReader& reader);

}  // namespace tracelore::evaluation
