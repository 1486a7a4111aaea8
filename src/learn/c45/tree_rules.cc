// Rules from a tree, after Algorithm 1 of Inzinger et al. (2013).
//   held:    a condition that is true on the way to a leaf.
//   refuted: the test of a binary split whose other branch the way takes.
// A leaf's rule keeps only what held: a refuted test usually just carves out another cause. Rules
// that another one covers are removed.
//
// Two steps are ours. Where the cause is "anything but x", the paper's rule would blame rows that
// mostly succeed, so refuted tests are put back until the rule is nearly as sharp as its leaf. And
// a threshold can hold on either branch, so a condition is dropped if the rows that it excludes
// have the label about as often as the leaf.
#include <algorithm>

#include "learn/c45/decision_tree.h"

namespace tracelore {
namespace {

using Node = DecisionTree::Node;

constexpr double kSharpEnough = 0.9;

class RuleCollector {
 public:
  RuleCollector(const DecisionTree& tree, const Table& table, std::string_view label)
      : tree_(tree),
        table_(table),
        label_(label),
        code_(table.labels().Find(label).value_or(kUnknown)) {}

  void Visit(const Node& node) {
    if (node.children.empty() && node.Weight() > 0 && tree_.label(node) == label_) AddRule(node);
    for (const Node& child : node.children) {
      std::vector<Condition>& path = child.is_rest ? refuted_ : held_;
      path.push_back(child.condition);
      Visit(child);
      path.pop_back();
    }
  }

  std::vector<Rule> TakeUncovered() {
    std::vector<Rule> kept;
    for (Rule& rule : rules_) {
      if (std::ranges::any_of(kept, [&](const Rule& k) { return Subsumes(k, rule); })) continue;
      std::erase_if(kept, [&](const Rule& k) { return Subsumes(rule, k); });
      kept.push_back(std::move(rule));
    }
    return kept;
  }

 private:
  double Rate(const RowSet& rows) const {
    double weight = 0;
    double labelled = 0;
    rows.ForEach([&](RowId row) {
      weight += table_.weight(row);
      if (table_.labels()[row] == code_) labelled += table_.weight(row);
    });
    return weight > 0 ? labelled / weight : 0;
  }

  void DropIdleConditions(Rule& rule, RowSet& cover, double wanted) const {
    for (std::size_t i = 0; i < rule.conditions.size() && rule.conditions.size() > 1;) {
      Rule shorter = rule;
      shorter.conditions.erase(shorter.conditions.begin() + static_cast<std::ptrdiff_t>(i));
      const RowSet excluded = Cover(shorter, table_) - cover;
      if (excluded.empty() ? rule.conditions[i].is_comparison() : Rate(excluded) >= wanted) {
        rule = std::move(shorter);
        cover |= excluded;
      } else {
        ++i;
      }
    }
  }

  void AddRule(const Node& leaf) {
    Rule rule{.conditions = held_, .label = label_};
    RowSet cover = Cover(rule, table_);
    const double wanted = kSharpEnough * (1 - leaf.Errors() / leaf.Weight());
    while (Rate(cover) < wanted || rule.conditions.empty()) {
      const Condition* best = nullptr;
      double best_rate = Rate(cover);
      for (const Condition& condition : refuted_) {
        const double rate = Rate(cover & Cover(condition, table_));
        if (rate <= best_rate) continue;
        best = &condition;
        best_rate = rate;
      }
      if (best == nullptr) break;
      rule.conditions.push_back(*best);
      cover &= Cover(*best, table_);
    }
    if (rule.conditions.empty()) return;
    Simplify(rule.conditions);
    DropIdleConditions(rule, cover, wanted);
    rule.rate = Rate(cover);
    rule.id = NewRuleId(rule.conditions);
    rules_.push_back(std::move(rule));
  }

  const DecisionTree& tree_;
  const Table& table_;
  std::string label_;
  Code code_;
  std::vector<Condition> held_;
  std::vector<Condition> refuted_;
  std::vector<Rule> rules_;
};

}  // namespace

std::vector<Rule> DecisionTree::Rules(const Table& table, std::string_view label) const {
  RuleCollector collector(*this, table, label);
  collector.Visit(root_);
  return collector.TakeUncovered();
}

}  // namespace tracelore
