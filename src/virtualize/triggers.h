#pragma once

#include <set>
#include <string>
#include <vector>

#include "virtualize/protocols.h"

namespace tracelore {

// Finds the write that each recorded callback followed, and the request that gave its URL.
std::vector<Protocols::Trigger> FindTriggers(const std::vector<Session>& sessions);

// The values that stand under a name such as `id`.
std::set<std::string> IdsIn(const Tree& tree);
bool HoldsAnyOf(const Tree& tree, const std::set<std::string>& values);

}  // namespace tracelore
