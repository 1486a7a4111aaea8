#include "learn/c45/c45.h"

#include <gmock/gmock.h>

#include "learn/testing.h"

namespace tracelore {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::vector<std::string> FaultRules(const std::function<bool(const Draw&)>& fails) {
  const Table table = PlantedTable(3000, [&](const Draw& d) { return fails(d) ? "fault" : "ok"; });
  return Spelled(C45Learner({}).Learn(table, nullptr)->Rules(table, "fault"));
}

std::vector<std::string> Repeated(const std::string& header,
                                  const std::vector<std::pair<int, std::string>>& rows) {
  std::vector<std::string> lines = {header};
  for (const auto& [count, line] : rows) lines.insert(lines.end(), count, line);
  return lines;
}

TEST(C45, FindsOverlappingCausesWithoutTheirNegations) {
  EXPECT_THAT(
      FaultRules([](const Draw& d) { return (d.a == 1 && d.b == 2) || (d.c == 3 && d.b == 0); }),
      UnorderedElementsAre("a = 1 and b = 2", "b = 0 and c = 3"));
}

TEST(C45, CutsNumbers) {
  EXPECT_THAT(FaultRules([](const Draw& d) { return d.a == 1 && d.n > 70; }),
              ElementsAre("a = 1 and n > 70"));
}

TEST(C45, KeepsANegationThatIsPartOfTheCause) {
  EXPECT_THAT(FaultRules([](const Draw& d) { return d.a == 1 && d.b != 2; }),
              ElementsAre("a = 1 and b != 2"));
}

TEST(C45, MultiwayGivesEachValueABranch) {
  const Table table = PlantedTable(200, [](const Draw& d) { return std::to_string(d.b % 2); });
  EXPECT_EQ(LearnC45(table, {.binary_splits = false}).root().children.size(), 5);
}

TEST(C45, SharesARowWithAnUnknownCellAmongTheBranches) {
  const Table table = TableOf(Repeated("a,label", {{6, "x,ok"}, {2, "y,fault"}, {1, "?,ok"}}));
  const DecisionTree tree = LearnC45(table, {});
  EXPECT_THAT(tree.root().children.at(0).classes, ElementsAre(6.75, 0));
  EXPECT_THAT(tree.root().children.at(1).classes, ElementsAre(0.25, 2));
  EXPECT_EQ(tree.Classify(table, 8), "ok");
}

TEST(C45, AbsenceCanBeACause) {
  const Table table = TableOf(Repeated("#n,label", {{9, "1,ok"}, {9, "2,ok"}, {6, ",fault"}}));
  EXPECT_THAT(Spelled(LearnC45(table, {}).Rules(table, "fault")), ElementsAre("n is absent"));
}

TEST(C45, PrunesASplitThatFitsOnlyNoise) {
  const Table table =
      TableOf(Repeated("a,label", {{20, "x,ok"}, {5, "x,fault"}, {2, "y,ok"}, {3, "y,fault"}}));
  EXPECT_EQ(LearnC45(table, {.prune = false}).LeafCount(), 2);
  EXPECT_EQ(LearnC45(table, {}).LeafCount(), 1);
}

}  // namespace
}  // namespace tracelore
