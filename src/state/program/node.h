#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "state/program/expression.h"

namespace tracelore::state {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

// A program that makes one part of a response. docs/models.md shows how each form is written.
struct Node {
  static constexpr double kDoubted = 0.5;  // As `right`, of a choice that rests on no example.

  enum class Form : std::uint8_t {
    kValue,        // `expr`
    kIf,           // If `expr`, the first child, else the second.
    kFallback,     // `expr`, or the child where that is undefined.
    kObject,       // A child for each key, and any other members of `expr`.
    kArray,        // The children that are defined.
    kQuery,        // The first child for each record of `keys` that passes `tests`, ordered by the
                   // second.
    kMap,          // The child for each element of `expr`.
    kView,         // The view `name` of the record with the `role`.
    kOnly,         // The members of the child that `expr` names, and `keys`.
    kPairs,        // An object from the child's array of keys and values.
    kUnlessEmpty,  // The child, or nothing if that is empty.
    kJoin,         // The child's array as text, with `name` between the items.
  };

  Form form = Form::kValue;
  Expr expr;
  std::vector<NodePtr> children;
  std::vector<Value> keys;
  std::vector<std::size_t>
      turns;                // kObject: the order in which members are made, if not their own.
  std::vector<Value> open;  // kObject: the members that no recorded client set.
  std::vector<Expr> tests;
  Expr skip;
  Expr limit;
  std::string name;
  Role role;
  // The share of the recorded examples here that it gets right.
  double right = 1;
  bool edited = false;  // It comes from an overrides file.
};

inline NodePtr Share(Node node) { return std::make_shared<const Node>(std::move(node)); }
inline NodePtr ValueNode(Expr expr) { return Share(Node{.expr = std::move(expr)}); }

// Whether the node or one below it satisfies `test`. Does not follow views.
template <typename Test>
bool AnyNode(const Node& node, const Test& test) {
  return test(node) || std::ranges::any_of(node.children, [&](const NodePtr& child) {
           return AnyNode(*child, test);
         });
}

// Whether an expression in the node or below it has a part that satisfies `test`.
template <typename Test>
bool AnyExpr(const Node& root, const Test& test) {
  return AnyNode(root, [&](const Node& node) {
    return AnyPart(node.expr, test) || AnyPart(node.skip, test) || AnyPart(node.limit, test) ||
           std::ranges::any_of(node.tests,
                               [&](const Expr& clause) { return AnyPart(clause, test); });
  });
}

using Views = std::map<std::string, NodePtr, std::less<>>;

}  // namespace tracelore::state
