#include <gmock/gmock.h>

#include "learn/c45/c45.h"
#include "learn/testing.h"
#include "report/style.h"
#include "report/tree_report.h"

namespace tracelore {
namespace {

TEST(Percent, NeverRoundsToAllOrNothing) {
  EXPECT_EQ(Percent(0), "0%");
  EXPECT_EQ(Percent(0.00002), "0.002%");
  EXPECT_EQ(Percent(0.256), "25.6%");
  EXPECT_EQ(Percent(0.9997), "99.97%");
}

TEST(TreeReport, ShowsLeavesAndKeepsValuesAsText) {
  const Table table =
      TableOf({"a,label", "\"];,bad", "\"];,bad", "\"];,bad", "y,ok", "y,ok", "y,ok", "y,bad"});
  const DecisionTree tree = LearnC45(table, {});
  EXPECT_EQ(TreeText(tree, table),
            "a = \"];: bad (3)\na = y: ok (4/1)\n\nLeaves: 2. Training rows classified correctly: "
            "6 of 7.\n");
  EXPECT_THAT(TreeDot(tree), testing::HasSubstr(R"(n0 -> n1 [label="= \"];"];)"));
}

}  // namespace
}  // namespace tracelore
