#include "learn/c45/decision_tree.h"

#include <algorithm>
#include <numeric>

namespace tracelore {
namespace {

using Node = DecisionTree::Node;

std::size_t CountLeaves(const Node& node) {
  std::size_t leaves = node.children.empty() ? 1 : 0;
  for (const Node& child : node.children) leaves += CountLeaves(child);
  return leaves;
}

// Null if the cell is unknown, or holds a value that training did not show.
const Node* Follow(const Node& node, const Table& table, RowId row) {
  const Column* column = table.Find(node.children.front().condition.attribute);
  if (column == nullptr || (*column)[row] == kUnknown) return nullptr;
  const auto child = std::ranges::find_if(node.children, [&](const Node& candidate) {
    return candidate.is_rest || candidate.condition.Accepts(*column, (*column)[row]);
  });
  return child == node.children.end() ? nullptr : &*child;
}

void Vote(const Node& node, const Table& table, RowId row, double share,
          std::vector<double>& votes) {
  const double weight = node.Weight();
  if (!node.children.empty()) {
    const Node* next = Follow(node, table, row);
    if (next == nullptr) {
      for (const Node& child : node.children) {
        if (child.Weight() > 0) Vote(child, table, row, share * child.Weight() / weight, votes);
      }
      return;
    }
    if (next->Weight() > 0) {
      Vote(*next, table, row, share, votes);
      return;
    }
  }
  for (std::size_t i = 0; i < votes.size(); ++i) votes[i] += share * node.classes[i] / weight;
}

}  // namespace

double Node::Weight() const { return std::accumulate(classes.begin(), classes.end(), 0.0); }

std::size_t DecisionTree::LeafCount() const { return CountLeaves(root_); }

std::string DecisionTree::Classify(const Table& table, RowId row) const {
  std::vector<double> votes(labels_.size());
  Vote(root_, table, row, 1, votes);
  return labels_[std::ranges::max_element(votes) - votes.begin()];
}

}  // namespace tracelore
