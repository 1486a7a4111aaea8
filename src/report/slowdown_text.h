#pragma once

#include <string>
#include <vector>

#include "localize/finding.h"

// Slowdowns in words. Each finding here has its slowness.
namespace tracelore {

std::string SlowdownTitle(const Finding& finding);
// What grew, by how much, when, and for which requests, in one sentence.
std::string SlowdownSentence(const Finding& finding);
std::vector<std::string> SlowdownDetails(const Finding& finding);

// "480 ms", "2.5 s".
std::string Lasting(double milliseconds);

}  // namespace tracelore
