#pragma once

#include <string>
#include <vector>

#include "localize/finding.h"

// Findings in words, for any medium. Nothing here escapes the user's text.
namespace tracelore {

// The conditions, or what kind of outage it is.
std::string FindingTitle(const Finding& finding);
// What an on-call engineer needs, a sentence or two each.
std::vector<std::string> FindingDetails(const Finding& finding);
// The title and the counts on one line.
std::string FindingSummary(const Finding& finding);

// Its time, or else its trace.
std::string When(const Moment& moment);
std::string RolloutText(const Rollout& rollout);

}  // namespace tracelore
