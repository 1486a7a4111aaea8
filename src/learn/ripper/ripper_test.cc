#include "learn/ripper/ripper.h"

#include <gmock/gmock.h>

#include "learn/testing.h"

namespace tracelore {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

TEST(Ripper, RecoversPlantedRulesUnderNoise) {
  std::mt19937 noise(3);
  const Table table = PlantedTable(4000, [&](const Draw& d) {
    return (d.a == 1 && d.b == 2) || (d.c == 3 && d.n >= 60) || noise() % 100 == 0 ? "rare"
                                                                                   : "usual";
  });
  EXPECT_THAT(Spelled(RipperLearner({}).Learn(table, nullptr)->Rules(table, "rare")),
              UnorderedElementsAre("a = 1 and b = 2", "c = 3 and n >= 60"));
}

TEST(Ripper, ClassifiesUnseenRowsOfSeveralClasses) {
  const auto label = [](const Draw& d) { return d.a == 0 ? "x" : d.n < 30 ? "y" : "z"; };
  const auto classifier = RipperLearner({}).Learn(PlantedTable(2000, label), nullptr);
  const Table unseen = PlantedTable(200, label, 2);
  for (const RowId row : unseen.AllRows()) {
    EXPECT_EQ(classifier->Classify(unseen, row), unseen.labels().text(unseen.labels()[row]));
  }
}

TEST(Ripper, LearnsNothingFromNoise) {
  std::mt19937 noise(5);
  const Table table =
      PlantedTable(1500, [&](const Draw&) { return noise() % 5 == 0 ? "rare" : "usual"; });
  EXPECT_THAT(RipperLearner({.min_positives = 1}).Learn(table, nullptr)->Rules(table, "rare"),
              IsEmpty());
}

TEST(Ripper, MinPositivesDecidesWhetherOneRowMakesARule) {
  std::vector<std::string> lines(60, "x,usual");
  lines.front() = "a,label";
  lines.back() = "y,rare";
  const Table table = TableOf(lines);
  EXPECT_THAT(
      Spelled(RipperLearner({.min_positives = 1}).Learn(table, nullptr)->Rules(table, "rare")),
      ElementsAre("a = y"));
  EXPECT_THAT(RipperLearner({.min_positives = 2}).Learn(table, nullptr)->Rules(table, "rare"),
              IsEmpty());
}

}  // namespace
}  // namespace tracelore
