#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "learn/learner.h"
#include "learn/ripper/rule_space.h"

namespace tracelore {

struct RipperOptions {
  // The least weight of positive rows that a rule may be grown on. Weka calls it minNo.
  double min_positives = 2;
  int optimisation_passes = 2;
  std::uint64_t seed = 1;
};

// The first rule that matches gives the label.
class RuleList final : public Classifier {
 public:
  RuleList(std::vector<Rule> rules, std::string fallback)
      : rules_(std::move(rules)), fallback_(std::move(fallback)) {}

  const std::vector<Rule>& rules() const { return rules_; }
  const std::string& fallback() const { return fallback_; }

  std::string Classify(const Table& table, RowId row) const override;
  std::vector<Rule> Rules(const Table& table, std::string_view label) const override;

 private:
  std::vector<Rule> rules_;
  std::string fallback_;
};

// `labels` has a cell for each row of the space's table, and a value in at least one.
RuleList LearnRipper(const ripper::RuleSpace& space, const Column& labels,
                     const RipperOptions& options);

class RipperLearner final : public Learner {
 public:
  explicit RipperLearner(const RipperOptions& options) : options_(options) {}

  std::unique_ptr<Classifier> Learn(const Table& table,
                                    const Classifier* /*previous*/) const override {
    return std::make_unique<RuleList>(
        LearnRipper(ripper::RuleSpace(table), table.labels(), options_));
  }

 private:
  RipperOptions options_;
};

}  // namespace tracelore
