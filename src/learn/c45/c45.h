#pragma once

#include "learn/c45/decision_tree.h"
#include "learn/c45/options.h"
#include "learn/learner.h"

namespace tracelore {

// The table needs a row with a label.
DecisionTree LearnC45(const Table& table, const C45Options& options);

class C45Learner final : public Learner {
 public:
  explicit C45Learner(const C45Options& options) : options_(options) {}

  std::unique_ptr<Classifier> Learn(const Table& table,
                                    const Classifier* /*previous*/) const override {
    return std::make_unique<DecisionTree>(LearnC45(table, options_));
  }

 private:
  C45Options options_;
};

}  // namespace tracelore
