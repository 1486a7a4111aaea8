#include "learn/search/rule_search.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/parallel.h"
#include "learn/range_filter.h"
#include "learn/testing.h"

namespace tracelore {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;
using Standing = FoundRule::Standing;

std::vector<FoundRule> Search(const Table& table) {
  std::vector<const Column*> columns;
  for (const Column& column : table.columns()) columns.push_back(&column);
  RowSet faults(table.row_count());
  for (const RowId row : table.AllRows()) {
    if (table.labels().text(table.labels()[row]) == "fault") faults.Add(row);
  }
  return SearchRules(table, columns, faults, {table.AllRows()}, {});
}

std::vector<std::string> With(Standing standing, const std::vector<FoundRule>& found) {
  std::vector<Rule> rules;
  for (const FoundRule& one : found) {
    if (one.standing == standing) rules.push_back(one.rule);
  }
  return Spelled(rules);
}

// `chance` gives the rate of failure, in percent.
Table Failing(int rows, const std::function<int(const Draw&)>& chance, unsigned seed = 1) {
  std::mt19937 dice(seed + 1000);
  return PlantedTable(
      rows,
      [&](const Draw& d) { return static_cast<int>(dice() % 100) < chance(d) ? "fault" : "ok"; },
      seed);
}

std::vector<std::string> Headlines(const std::function<int(const Draw&)>& chance) {
  return With(Standing::kHeadline, Search(Failing(4000, chance)));
}

TEST(RuleSearch, FindsEachFormOfCondition) {
  EXPECT_THAT(Headlines([](const Draw& d) { return d.a == 1 && d.b != 2 ? 100 : 1; }),
              ElementsAre("a = 1 and b != 2"));
  EXPECT_THAT(Headlines([](const Draw& d) { return d.a % 3 == 1 && d.n < 20 ? 100 : 1; }),
              ElementsAre("a in {1, 4} and n <= 19"));
  EXPECT_THAT(Headlines([](const Draw& d) { return d.n >= 40 && d.n <= 47 ? 100 : 1; }),
              ElementsAre("n <= 47 and n >= 40"));
}

TEST(RuleSearch, KeepsAConditionThatExcludesOnlyHealthyRows) {
  EXPECT_THAT(Headlines([](const Draw& d) { return d.a == 1 && d.b != 2 ? 50 : 1; }),
              ElementsAre("a = 1 and b != 2"));
}

TEST(RuleSearch, SeparatesOverlappingCausesThatFailOnlySometimes) {
  const auto chance = [](const Draw& d) {
    return d.a == 0 && d.b == 0 ? 90 : d.b == 0 && d.c == 3 ? 40 : 1;
  };
  EXPECT_THAT(Headlines(chance), ElementsAre("a = 0 and b = 0", "b = 0 and c = 3"));
  EXPECT_THAT(Headlines([](const Draw& d) { return d.a != 2   ? 0
                                                   : d.c == 1 ? 100
                                                              : 20; }),
              UnorderedElementsAre("a = 2", "a = 2 and c = 1"));
}

TEST(RuleSearch, GivesARepairedCauseAnEndAndANewOneAStart) {
  int row = 0;
  const std::vector<FoundRule> found = Search(Failing(
      4000, [&](const Draw& d) { return (++row < 3000 ? d.a : d.b) == 1 && d.c == 1 ? 100 : 0; }));
  EXPECT_THAT(With(Standing::kEnded, found), ElementsAre("a = 1 and c = 1"));
  ASSERT_THAT(With(Standing::kHeadline, found), ElementsAre("b = 1 and c = 1"));
  EXPECT_NEAR(found.back().rule.lifetime.first.value_or(0), 3000, 150);
}

TEST(RuleSearch, NamesAnEquivalentAttribute) {
  std::vector<std::string> lines = {"zone,region,tier,label"};
  for (int i = 0; i < 300; ++i)
    lines.push_back(Join({std::to_string(i % 5), std::to_string(i % 5 + 10), std::to_string(i % 3),
                          i % 15 == 1 ? "fault" : "ok"},
                         ","));
  const std::vector<FoundRule> found = Search(TableOf(lines));
  EXPECT_THAT(With(Standing::kHeadline, found), ElementsAre("tier = 1 and zone = 1"));
  EXPECT_EQ(ToString(Rule{found.at(0).alternatives.at(0).conditions}), "region = 11");
}

// With few faults, rules are tested at a raised level. The bound on false alarms must still hold.
TEST(RuleSearch, SeldomFindsARuleInCauselessFaults) {
  int alarms = 0;
  for (unsigned seed = 0; seed < 200; ++seed)
    alarms += With(Standing::kHeadline,
                   Search(Failing(
                       seed % 2 == 0 ? 80 : 250, [](const Draw&) { return 3; }, seed)))
                      .empty()
                  ? 0
                  : 1;
  EXPECT_LE(alarms, 2);
}

TEST(RuleSearch, DoesNotDependOnTheThreadCount) {
  const Table table = Failing(30000, [](const Draw& d) { return d.a == 1 && d.n > 90 ? 80 : 30; });
  const auto evidence = [&](std::size_t threads) {
    SetThreadCount(threads);
    return Search(table).at(0).evidence;
  };
  EXPECT_EQ(evidence(1), evidence(5));
  SetThreadCount(0);
}

RC_GTEST_PROP(RangeFilter, AgreesWithItsPlainTwinAndARowScan, ()) {
  const std::uint32_t bound = *rc::gen::element(9U, 256U, 65536U, 4000000000U);
  const auto number = rc::gen::resize(100, rc::gen::inRange(0U, bound));
  const std::uint32_t low = *number;
  const std::uint32_t high = *number + *rc::gen::element(0U, 300U);
  Cells cells;
  for (int rows = *rc::gen::resize(100, rc::gen::inRange(0, 200)); rows > 0; --rows)
    cells.Append(*number);
  RowSet expected(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row] >= low && cells[row] <= high) expected.Add(row);
  }
  for (const auto keep : {KeepInRange, KeepInRangePlainly}) {
    RowSet rows = RowSet::Full(cells.size());
    keep(cells, low, high, rows);
    RC_ASSERT(rows == expected);
  }
}

}  // namespace
}  // namespace tracelore
