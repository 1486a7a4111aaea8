#pragma once

#include <vector>

#include "learn/search/model.h"

// On real data many weak effects are significant. These decide which to put first.
namespace tracelore::search {

// Whether the cause began during the sample: it has a start, or what it names had not occurred.
bool IsNew(const Index& index, const Cause& cause);

// The places of the causes, the one with most gain first.
std::vector<std::size_t> ByGain(const Index& index, const Model& model);

// Returns for each cause whether it is minor. Headlines lose the tests that merely modulate their
// rate, so the model no longer fits afterwards.
std::vector<bool> ChooseHeadlines(const Index& index, const std::vector<std::size_t>& by_gain,
                                  Model& model);

}  // namespace tracelore::search
