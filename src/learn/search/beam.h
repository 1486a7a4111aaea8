#pragma once

#include <optional>

#include "learn/search/index.h"

namespace tracelore::search {

struct Candidate {
  Pattern pattern;
  Tally tally;
  double score = 0;  // Gain less penalty.
};

struct BeamWidth {
  std::size_t first;  // How many single tests are extended.
  std::size_t later;
  std::size_t root_successes;  // How many are counted to rank the single tests.
};
constexpr BeamWidth kExhaustive{4000, 100, 10'000};
constexpr BeamWidth kQuick{24, 8, 2000};

// The best extension of `root` by one or more tests, judged on `universe`, if any beats `bar`.
std::optional<Candidate> BeamSearch(const Index& index, const Pattern& root, const Rows& universe,
                                    double bar, BeamWidth width);

}  // namespace tracelore::search
