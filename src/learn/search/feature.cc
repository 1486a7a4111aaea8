#include "learn/search/feature.h"

#include <cmath>
#include <numeric>

namespace tracelore::search {
namespace {

constexpr std::size_t kMaxUnbinnedNumbers = 32;
// In a column with more values than this, the rare ones become unknown.
constexpr std::size_t kMaxPlainValues = 256;
constexpr std::size_t kRare = 3;
constexpr std::size_t kMaxMemberships = 64;
constexpr double kBins = 16;
constexpr double kLeastPricedShare = 1e-7;

using Counts = std::vector<std::uint32_t>;

Counts CountCodes(const Cells& cells, Code code_count, const std::vector<RowId>& rows) {
  Counts counts(code_count);
  cells.Visit([&](const auto& codes) {
    for (const RowId row : rows) ++counts[codes[row]];
  });
  return counts;
}

// A bin holds a sixteenth of the rows, and halves towards each tail, where limits tend to lie.
void Bin(const Counts& rows_by_rank, Feature& feature) {
  const double present =
      std::accumulate(rows_by_rank.begin() + kFirstValue, rows_by_rank.end(), 0.0);
  feature.slot_starts = {kUnknown, kAbsent};
  feature.slot_of_rank = {kUnknown, kAbsent};
  double passed = 0;
  double bin_start = 0;
  for (Rank rank = kFirstValue; rank < rows_by_rank.size(); ++rank) {
    const double width =
        std::max(2.0, std::min({present / kBins, bin_start, (present - bin_start) / 2}));
    if (rank == kFirstValue || passed - bin_start >= width) {
      feature.slot_starts.push_back(rank);
      bin_start = passed;
    }
    feature.slot_of_rank.push_back(static_cast<std::uint32_t>(feature.slot_starts.size() - 1));
    passed += rows_by_rank[rank];
  }
  feature.slot_starts.push_back(static_cast<Rank>(rows_by_rank.size()));
}

void SetOdds(const std::vector<double>& shares, Feature& feature) {
  const double present = 1 - shares[kUnknown] - shares[kAbsent];
  double up_to = 0;
  for (Rank slot = 0; slot < shares.size(); ++slot) {
    feature.odds.emplace_back(shares[slot]);
    if (!feature.is_numeric()) continue;
    up_to += slot >= kFirstValue ? shares[slot] : 0;
    feature.odds_up_to.emplace_back(up_to);
    if (present < 1) feature.odds_above.emplace_back(present - up_to);
  }
}

class FeatureMaker {
 public:
  FeatureMaker(const Column& column, const std::vector<RowId>& faults,
               const std::vector<RowId>& successes)
      : column_(column), faults_(faults), successes_(successes) {}

  std::vector<Feature> Make() {
    if (column_.extras().empty()) {
      Add(column_.cells(),
          column_.is_numeric() ? Feature::Kind::kManyNumbers : Feature::Kind::kText);
    } else if (column_.is_numeric()) {
      Add(Extremes(std::greater()), Feature::Kind::kLargest);
      Add(Extremes(std::less()), Feature::Kind::kSmallest);
    } else {
      for (const Code code : CommonestInFaults()) Add(Membership(code), Feature::Kind::kHasValue);
    }
    return std::move(features_);
  }

 private:
  template <typename Beats>
  Cells Extremes(Beats beats) const {
    Cells cells = column_.cells();
    for (const auto& [row, code] : column_.extras()) {
      if (cells[row] < kFirstValue || beats(column_.number(code), column_.number(cells[row])))
        cells.Set(row, code);
    }
    return cells;
  }

  Cells Membership(Code wanted) const {
    Cells cells;
    cells.Resize(column_.size(), kUnknown);
    for (RowId row = 0; row < column_.size(); ++row) {
      if (column_[row] == wanted) cells.Set(row, wanted);
    }
    for (const auto& [row, code] : column_.extras()) {
      if (code == wanted) cells.Set(row, wanted);
    }
    return cells;
  }

  std::vector<Code> CommonestInFaults() const {
    Counts counts = CountCodes(column_.cells(), column_.code_count(), faults_);
    for (const RowId row : faults_) {
      for (const Column::Extra& extra : column_.ExtrasOf(row)) ++counts[extra.code];
    }
    std::vector<Code> codes;
    for (Code code = kFirstValue; code < counts.size(); ++code) {
      if (counts[code] >= 2) codes.push_back(code);
    }
    std::ranges::stable_sort(codes, std::greater(), [&](Code code) { return counts[code]; });
    codes.resize(std::min(codes.size(), kMaxMemberships));
    return codes;
  }

  std::vector<Code> Ranked(const Counts& rows, bool is_numeric) const {
    std::vector<Code> codes;
    for (Code code = kFirstValue; code < rows.size(); ++code) {
      if (rows[code] > 0) codes.push_back(code);
    }
    if (is_numeric) {
      std::ranges::sort(codes, {}, [&](Code code) { return column_.number(code); });
    } else if (codes.size() > kMaxPlainValues) {
      std::erase_if(codes, [&](Code code) { return rows[code] < kRare; });
    }
    codes.insert(codes.begin(), {kUnknown, kAbsent});
    return codes;
  }

  void Add(const Cells& cells, Feature::Kind kind) {
    const Counts successes = CountCodes(cells, column_.code_count(), successes_);
    Counts rows = CountCodes(cells, column_.code_count(), faults_);
    std::ranges::transform(rows, successes, rows.begin(), std::plus());
    Feature feature{.column = &column_, .kind = kind};
    feature.code_of_rank = Ranked(rows, feature.is_numeric());
    const std::size_t values = feature.code_of_rank.size() - kFirstValue;
    if (values == 0 || std::ranges::max(rows) == faults_.size() + successes_.size()) return;
    feature.choices = static_cast<double>(
        kind == Feature::Kind::kHasValue ? column_.code_count() - kFirstValue : values);

    std::vector<Rank> rank_of_code(rows.size(), kUnknown);
    Counts rows_by_rank;
    for (const Code code : feature.code_of_rank) {
      rank_of_code[code] = static_cast<Rank>(rows_by_rank.size());
      rows_by_rank.push_back(rows[code]);
    }
    if (feature.is_numeric() && values > kMaxUnbinnedNumbers) {
      Bin(rows_by_rank, feature);
    } else {
      if (kind == Feature::Kind::kManyNumbers) feature.kind = Feature::Kind::kFewNumbers;
      feature.slot_starts.resize(rows_by_rank.size() + 1);
      std::iota(feature.slot_starts.begin(), feature.slot_starts.end(), 0);
    }
    std::vector<double> shares(feature.slot_count());
    for (Code code = 0; code < successes.size(); ++code) {
      const Rank rank = rank_of_code[code];
      shares[feature.slot_of_rank.empty() ? rank : feature.slot_of_rank[rank]] +=
          successes[code] / (static_cast<double>(successes_.size()) + 1e-9);
    }
    SetOdds(shares, feature);
    feature.faults.AppendFrom(cells, faults_, rank_of_code);
    feature.successes.AppendFrom(cells, successes_, rank_of_code);
    features_.push_back(std::move(feature));
  }

  const Column& column_;
  const std::vector<RowId>& faults_;
  const std::vector<RowId>& successes_;
  std::vector<Feature> features_;
};

}  // namespace

Feature::Odds::Odds(double share)
    : inside(static_cast<float>(-std::log(std::max(share, kLeastPricedShare)))),
      outside(static_cast<float>(-std::log(std::max(1 - share, kLeastPricedShare)))) {}

std::vector<Feature> MakeFeatures(const Column& column, const std::vector<RowId>& faults,
                                  const std::vector<RowId>& successes) {
  return FeatureMaker(column, faults, successes).Make();
}

}  // namespace tracelore::search
