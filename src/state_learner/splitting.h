#pragma once

#include <vector>

#include "traffic/recording.h"
#include "virtualize/operations/routed_traffic.h"

namespace tracelore {

// The tests of a suite that ran as one session: the stretches of it that share no record. Each
// starts with the exchanges that made what the whole suite uses, such as a token.
std::vector<Session> SplitIntoTests(const Session& session);

// The sessions, or their tests if they are too few to hold some out and are made of tests.
std::vector<Session> AsTests(std::vector<Session> sessions);

// The same, abridged, with the operations of the whole, which fewer exchanges in a session might
// not give.
RoutedTraffic AsRoutedTests(const std::vector<Session>& sessions,
                            const std::vector<std::string>& routes);

}  // namespace tracelore
