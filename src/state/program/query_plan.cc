#include "state/program/query_plan.h"

namespace tracelore::state {
namespace {

bool DependsOnRecord(const Expr& expr) {
  return AnyPart(expr, [](const Expr& part) {
    const Role& role = part.variable.role;
    return role.is(Role::kIt) || role.is(Role::kLinked) || role.is(Role::kOut);
  });
}

bool IsOwn(const Expr& expr, std::string_view field) {
  return expr.variable.role.is(Role::kIt) && expr.variable.section == Section::kOwn &&
         expr.variable.field->text == field;
}

bool SaysAlive(const Expr& test) {
  return test.Calls("not") && test.arguments[0].Calls("has") &&
         IsOwn(test.arguments[0].arguments[0], "missing");
}

// What is left of the test for this request. Null if every record passes.
const Expr* Residue(const Expr& test, const std::function<Value(const Expr&)>& compute) {
  if (!DependsOnRecord(test)) return IsTrue(compute(test)) ? nullptr : &test;
  if (!test.Calls("or")) return &test;
  const auto holds = [&](const Expr& part) {
    return !DependsOnRecord(part) && IsTrue(compute(part));
  };
  if (std::ranges::any_of(test.arguments, holds)) return nullptr;
  return std::ranges::count_if(test.arguments, DependsOnRecord) == 1
             ? &*std::ranges::find_if(test.arguments, DependsOnRecord)
             : &test;
}

}  // namespace

QueryPlan PlanQuery(const Node& query, const History& history,
                    const std::function<Value(const Expr&)>& compute) {
  QueryPlan plan{history.OfKind(query.keys.front())};
  for (const Expr& whole : query.tests) {
    const Expr* const test = Residue(whole, compute);
    if (test == nullptr || SaysAlive(*test)) continue;
    plan.lists_all = false;
    for (std::size_t side = 0; side < 2 && test->Calls("=="); ++side) {
      const Variable& field = test->arguments[side].variable;
      const Expr& operand = test->arguments[1 - side];
      if (!field.role.is(Role::kIt) || field.starts_at_zero() || DependsOnRecord(operand)) continue;
      const Value wanted = compute(operand);
      const auto holders = wanted == nullptr
                               ? std::span<const RecordId>()
                               : history.WithValue(field.section, field.field, wanted);
      if (holders.size() < plan.candidates.size()) plan.candidates = holders;
    }
  }
  plan.lists_all &= std::ranges::any_of(query.tests, SaysAlive);
  const Node& order = *query.children[1];
  plan.is_reversed = order.expr.Calls("descending");
  plan.is_ordered = order.form == Node::Form::kValue &&
                    IsOwn(plan.is_reversed ? order.expr.arguments[0] : order.expr, "order");
  plan.is_reversed &= plan.is_ordered;
  return plan;
}

}  // namespace tracelore::state
