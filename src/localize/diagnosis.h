#pragma once

#include <memory>
#include <vector>

#include "learn/c45/decision_tree.h"
#include "learn/learner.h"
#include "learn/statistics.h"
#include "localize/differences.h"
#include "localize/finding.h"
#include "localize/prepare/prepared_traces.h"
#include "localize/slow/slowdowns.h"

namespace tracelore {

constexpr const char* kIncompleteRules =
    "The search stopped at its limit of rules, so some causes are missing.";

// No healthy system lets more of its requests fail.
constexpr double kUnhealthyShare = 0.25;

// Hardly a request survives a rule of this rate.
constexpr double kDeadly = 0.95;
// How often a method may set a symptom aside and learn again.
constexpr std::size_t kMaxSymptomTrials = 8;

struct Diagnosis {
  PreparedTraces traces;
  std::vector<Finding> outages;   // Ongoing, and without conditions.
  std::vector<Finding> findings;  // What is new or worse comes first.
  std::vector<Finding> minor;     // Significant, but weak beside the findings.
  std::vector<Finding> ended;     // Rules that no longer hold, and bursts that are over.
  std::vector<Finding> suspects;  // Rules that chance could have produced.
  Slowdowns slowdowns;
  std::vector<Spread> differences;  // If there is no finding, or on request.
  RowSet explained;                 // The traces that outages, findings and ended rules match.
  bool is_incomplete = false;       // The search stopped at its limit of rules.
  // What the tree learned from versions and inputs. Null without both faults and successes.
  std::unique_ptr<Classifier> classifier;

  bool has_findings() const { return !outages.empty() || !findings.empty(); }
  // Whether, an unhealthy share fails outside what the rules explain.
  bool fails_widely() const {
    const RowSet rest = RowSet::Full(traces.table.row_count()) - explained;
    return Weight(rest & traces.faults, traces.table) >
           kUnhealthyShare * Weight(rest, traces.table);
  }
  // None unless a tree was learned.
  std::vector<DecisionTree::Line> TreeLines() const {
    const auto* tree = dynamic_cast<const DecisionTree*>(classifier.get());
    return tree != nullptr ? tree->Lines() : std::vector<DecisionTree::Line>();
  }
  // Of `explained`, on the traces given.
  Confusion confusion() const {
    return {.true_positives = Weight(explained & traces.faults, traces.table),
            .false_positives = Weight(explained - traces.faults, traces.table),
            .false_negatives = Weight(traces.faults - explained, traces.table)};
  }
};

Diagnosis DiagnoseBySearch(PreparedTraces traces, const LocalizeOptions& options);
Diagnosis DiagnoseByTree(PreparedTraces traces, const LocalizeOptions& options);

}  // namespace tracelore
