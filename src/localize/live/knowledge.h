#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "learn/c45/decision_tree.h"
#include "learn/statistics.h"
#include "localize/live/ledger.h"
#include "localize/live/memory.h"

namespace tracelore {

struct Totals {
  std::uint64_t traces = 0;
  std::uint64_t spans = 0;
  std::uint64_t faults = 0;
  std::uint64_t judged = 0;  // The traces that were selected and have an outcome.
};

struct PoolTree {
  enum class Stage : std::uint8_t { kTraining, kRival, kLeading, kRetired };

  std::uint64_t number = 0;
  Stage stage = Stage::kTraining;
  std::uint64_t start = 0;  // It learns from this row on.
  std::uint64_t end = 0;    // It has seen the rows before this one.
  // On the traces since its training phase, each classified before it was learned from.
  Confusion score;
  Confusion leaders_score;
  std::vector<Finding> findings;
  std::vector<DecisionTree::Line> lines;                 // None once it is retired.
  std::vector<std::pair<std::uint64_t, double>> course;  // Its F1 after so many traces.
};

// What a learner noticed beside the rules.
struct Asides {
  std::vector<Finding> suspects;
  std::vector<Finding> minor;
  std::vector<SetAside> set_aside;
  std::vector<std::string> warnings;
};

// All that is known of a stream, apart from its open traces.
struct Knowledge {
  Totals totals;
  SeenTraces seen;
  CallHistory calls;
  StreamContext context;
  Memory memory;
  Ledger ledger;
  Ledger slowdowns;
  std::vector<PoolTree> pool;
  Asides asides;
};

}  // namespace tracelore
