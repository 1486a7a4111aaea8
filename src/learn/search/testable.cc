#include "learn/search/testable.h"

#include <cmath>

#include "base/mix.h"

namespace tracelore::search {
namespace {

// With more faults than this, most rules are testable.
constexpr double kMaxFaults = 12;
constexpr double kLeastTestableShare = 0.1;
constexpr double kUncommon = 0.25;
constexpr int kDrawsPerLength = 200;

// Draws tests as the prior does, but only equalities and single bounds.
class TestDraw {
 public:
  explicit TestDraw(const Index& index) : features_(index.features()) {
    double sum = 0;
    for (const Feature& feature : features_)
      cumulative_.push_back(sum += std::exp(-feature.prior_cost));
  }

  Test Next() {
    const double point = std::ldexp(static_cast<double>(Random() >> 11), -53) * cumulative_.back();
    const Feature& feature =
        features_[std::ranges::lower_bound(cumulative_, point) - cumulative_.begin()];
    const auto rank = static_cast<Rank>(kFirstValue + Random() % (feature.last_rank() - 1));
    if (feature.has_equality()) return {&feature, Test::Form::kAmong, {rank}};
    if (Random() % 2 == 0) return {&feature, Test::Form::kRange, {kFirstValue, rank}};
    return {&feature, Test::Form::kRange, {rank, feature.last_rank()}};
  }

 private:
  std::uint64_t Random() { return Mix(++draws_); }

  const std::vector<Feature>& features_;
  std::vector<double> cumulative_;
  std::uint64_t draws_ = 0;
};

}  // namespace

double TestingLevel(const Index& index, double alpha) {
  const Tally total = index.total();
  if (total.faults > kMaxFaults || index.features().empty()) return alpha;
  const Frame frame(total);
  TestDraw draw(index);
  double share = 0;
  for (int i = 0; i < kDrawsPerLength; ++i) {
    Pattern pattern;
    Rows rows = index.all();
    for (int length = 1; length <= static_cast<int>(kMaxTests); ++length) {
      pattern.tests.push_back(draw.Next());
      rows = Index::Matching({pattern.tests.back()}, std::move(rows));
      const double covered = rows.Count().rows();
      const double faults = std::min(covered, total.faults);
      const bool is_testable = frame.Surprise({faults, covered - faults}) >=
                               pattern.Length() - std::log(alpha / kLeastTestableShare);
      share += is_testable ? std::ldexp(1.0 / kDrawsPerLength, -length) : 0;
    }
  }
  return alpha / std::max(share, kLeastTestableShare);
}

bool FaultsShareMore(const Index& index, const Cause& cause) {
  const std::vector<RowId> faults = cause.cover->faults.ToVector();
  return std::ranges::any_of(index.features(), [&](const Feature& feature) {
    const Rank rank = feature.faults[faults.front()];
    return feature.has_equality() && !cause.pattern.Uses(&feature) && rank >= kFirstValue &&
           feature.odds[rank].inside > -std::log(kUncommon) &&
           std::ranges::all_of(faults, [&](RowId fault) { return feature.faults[fault] == rank; });
  });
}

}  // namespace tracelore::search
