#include "report/tree_report.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "report/rules_file.h"

namespace tracelore {
namespace {

using Node = DecisionTree::Node;

std::string WeightText(double weight) {
  return fmt::format("{:.12g}", std::round(100 * weight) / 100);
}

std::string LeafText(const DecisionTree& tree, const Node& leaf) {
  const std::string errors = WeightText(leaf.Errors());
  return fmt::format("{} ({}{})", tree.label(leaf), WeightText(leaf.Weight()),
                     errors == "0" ? "" : "/" + errors);
}

void AppendText(const DecisionTree& tree, const Node& node, const std::string& indent,
                std::string& text) {
  for (const Node& child : node.children) {
    const std::string leaf = child.children.empty() ? ": " + LeafText(tree, child) : "";
    text += indent + Printable(ToString(child.condition) + leaf) + "\n";
    AppendText(tree, child, indent + "|   ", text);
  }
}

std::string DotString(std::string_view text) {
  return '"' +
         ReplaceAll(ReplaceAll(ReplaceAll(Printable(text), "\\", "\\\\"), "\"", "\\\""), "&",
                    "&amp;") +
         '"';
}

// Returns the number that it gives the node.
int AppendDot(const DecisionTree& tree, const Node& node, int& numbered, std::string& dot) {
  const int number = numbered++;
  if (node.children.empty()) {
    dot += fmt::format("  n{} [shape=box, label={}];\n", number, DotString(LeafText(tree, node)));
    return number;
  }
  const std::string& attribute = node.children.front().condition.attribute;
  dot += fmt::format("  n{} [label={}];\n", number, DotString(attribute));
  for (const Node& child : node.children) {
    const int target = AppendDot(tree, child, numbered, dot);
    dot += fmt::format("  n{} -> n{} [label={}];\n", number, target,
                       DotString(ToString(child.condition).substr(attribute.size() + 1)));
  }
  return number;
}

}  // namespace

std::string TreeText(const DecisionTree& tree, const Table& table) {
  std::string text =
      tree.root().children.empty() ? Printable(LeafText(tree, tree.root())) + "\n" : "";
  AppendText(tree, tree.root(), "", text);
  std::size_t right = 0;
  for (RowId row = 0; row < table.row_count(); ++row) {
    if (tree.Classify(table, row) == table.labels().text(table.labels()[row])) ++right;
  }
  return text + fmt::format("\nLeaves: {}. Training rows classified correctly: {} of {}.\n",
                            tree.LeafCount(), right, table.row_count());
}

Tree TreeJson(const std::vector<DecisionTree::Line>& lines) {
  Tree list = Tree::Array();
  for (const DecisionTree::Line& line : lines) {
    list.Push(
        Tree::Object({{"depth", Tree::Int(line.depth)},
                      {"condition", line.depth == 0 ? Tree::Null()
                                                    : ConditionsJson({line.condition}).items()[0]},
                      {"leaf", Tree::Bool(line.is_leaf)},
                      {"label", line.label},
                      {"traces", Tree::Number(line.weight)},
                      {"errors", Tree::Number(line.errors)}}));
  }
  return list;
}

std::string TreeDot(const DecisionTree& tree) {
  std::string dot = "digraph tree {\n";
  int numbered = 0;
  AppendDot(tree, tree.root(), numbered, dot);
  return dot + "}\n";
}

}  // namespace tracelore
