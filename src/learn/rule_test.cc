#include "learn/rule.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "learn/statistics.h"
#include "learn/testing.h"

namespace tracelore {
namespace {

using testing::ElementsAre;

Condition RandomCondition() {
  const auto below = [](int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); };
  Condition condition{*rc::gen::element("a", "n"), static_cast<Op>(below(8))};
  if (condition.is_comparison()) condition.bound = below(6);
  if (condition.op <= Op::kIn) condition.values = {std::to_string(below(5))};
  if (condition.op == Op::kIn) condition.values.push_back(std::to_string(below(5)));
  return condition;
}

const Table& SampleTable() {
  static const Table table = PlantedTable(700, [](const Draw&) { return "x"; });
  return table;
}

RC_GTEST_PROP(Cover, AgreesWithARowScan, ()) {
  const Rule rule{.conditions = {RandomCondition(), RandomCondition()},
                  .lifetime = {.first = 70, .last = 600}};
  const RowSet cover = Cover(rule, SampleTable());
  for (const RowId row : SampleTable().AllRows())
    RC_ASSERT(cover.Has(row) == Matches(rule, SampleTable(), row));
}

RC_GTEST_PROP(Simplify, KeepsTheCover, ()) {
  const Rule rule{{RandomCondition(), RandomCondition(), RandomCondition()}};
  Rule simple = rule;
  Simplify(simple.conditions);
  RC_ASSERT(Cover(simple, SampleTable()) == Cover(rule, SampleTable()));
}

TEST(Condition, AbsentSatisfiesOnlyAbsentAndUnknownNothing) {
  const Table table = TableOf({"a,label", "x,l", "y,l", ",l", "?,l"});
  EXPECT_THAT(Cover(Condition{"a", Op::kDiffers, {"x"}}, table).ToVector(), ElementsAre(1));
  EXPECT_THAT(Cover(Condition{"a", Op::kAbsent}, table).ToVector(), ElementsAre(2));
}

TEST(NewRuleId, IgnoresTheOrderOfConditions) {
  const Condition a{"a", Op::kEquals, {"1"}};
  const Condition b{"b", Op::kAbove, {}, 2};
  EXPECT_EQ(NewRuleId({a, b}), NewRuleId({b, a}));
  EXPECT_NE(NewRuleId({a, b}), NewRuleId({a}));
}

TEST(Table, SelectKeepsWhatRowsCarry) {
  Table table = TableOf({"a,label", "x,l"});
  const RowId row =
      table.AddRow({.weight = 3, .sequence = 9, .trace_id = "t", .origin = "cart"}, kAbsent);
  const Table selected = table.Select({row});
  EXPECT_EQ(selected.info(0).weight, 3);
  EXPECT_EQ(selected.info(0).trace_id, "t");
  EXPECT_EQ(selected.info(0).origin, "cart");
  EXPECT_EQ(selected.columns()[0][0], kAbsent);
  EXPECT_FALSE(selected.columns()[0].Find("x"));
}

TEST(LogFisherTail, MatchesTheTeaTastingExperiment) {
  EXPECT_NEAR(std::exp(LogFisherTail(4, 4, 4, 8)), 1.0 / 70, 1e-12);
  EXPECT_NEAR(std::exp(LogFisherTail(3, 4, 4, 8)), 17.0 / 70, 1e-12);
  EXPECT_EQ(LogFisherTail(0, 4, 4, 8), 0);
}

}  // namespace
}  // namespace tracelore
