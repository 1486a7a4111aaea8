// classifier_bench FILE.arff prints, as JSON, how C4.5 and RIPPER do on a classification task:
// the multiway tree's leaves and training accuracy, and RIPPER's accuracy by stratified ten-fold
// cross-validation, averaged over ten seeds.
#include <algorithm>
#include <iostream>
#include <random>

#include "base/json.h"
#include "learn/c45/c45.h"
#include "learn/ripper/ripper.h"
#include "traces/trace_reader.h"

namespace tracelore {
namespace {

constexpr int kFolds = 10;
constexpr int kSeeds = 10;

std::size_t CountCorrect(const Classifier& classifier, const Table& table) {
  return std::ranges::count_if(table.AllRows(), [&](RowId row) {
    return classifier.Classify(table, row) == table.labels().text(table.labels()[row]);
  });
}

std::size_t CrossValidate(const Learner& learner, const Table& table, int seed) {
  std::vector<RowId> rows = table.AllRows();
  std::ranges::shuffle(rows, std::mt19937_64(seed));
  std::ranges::stable_sort(rows, {}, [&](RowId row) { return table.labels()[row]; });
  std::size_t correct = 0;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<RowId> training;
    std::vector<RowId> held_out;
    for (std::size_t i = 0; i < rows.size(); ++i)
      (i % kFolds == fold ? held_out : training).push_back(rows[i]);
    correct +=
        CountCorrect(*learner.Learn(table.Select(training), nullptr), table.Select(held_out));
  }
  return correct;
}

Status Measure(const std::string& path) {
  ASSIGN_OR_RETURN(Input input, Input::Open(path));
  TraceReader reader;
  RETURN_IF_ERROR(reader.Read(input));
  ASSIGN_OR_RETURN(TraceData data, reader.Finish());
  if (data.outcome_column.empty())
    return BadInput(path, "it declares no class", "give an ARFF file");
  Table& table = data.table;
  table.labels() = table.TakeColumns({data.outcome_column}).front();

  const DecisionTree tree = LearnC45(table, {.binary_splits = false});
  double ripper_correct = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    const RipperLearner learner({.seed = static_cast<std::uint64_t>(seed)});
    ripper_correct += static_cast<double>(CrossValidate(learner, table, seed));
  }
  std::cout << ToJson(Tree::Object({{"rows", Tree::Int(table.row_count())},
                                    {"leaves", Tree::Int(tree.LeafCount())},
                                    {"training_correct", Tree::Int(CountCorrect(tree, table))},
                                    {"ripper_correct", Tree::Number(ripper_correct / kSeeds)}}))
            << '\n';
  return OkStatus();
}

}  // namespace
}  // namespace tracelore

int main(int argc, char** argv) {
  const absl::Status status = argc == 2
                                  ? tracelore::Measure(argv[1])
                                  : absl::InvalidArgumentError("usage: classifier_bench FILE.arff");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 2;
}
