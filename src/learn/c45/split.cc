// Choice of a test in C4.5, after Quinlan (1993) and, for numbers, Quinlan (1996).
//   known: the weight of the cases whose cell is not unknown.
//   gain:  bits of class entropy that a split removes for each case, scaled by the known share.
//   ratio: gain over the entropy of the branches themselves, with the unknown cases as one more.
#include "learn/c45/split.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tracelore::c45 {
namespace {

constexpr double kTolerance = 1e-6;
// Keeps a split whose gain is the average but for rounding.
constexpr double kGainSlack = 1e-3;

using Branches = std::vector<Distribution>;

double WeightedLog(double weight) { return weight < kTolerance ? 0 : weight * std::log2(weight); }

// The entropy in bits, times the total weight.
double Information(const Distribution& distribution) {
  double bits = WeightedLog(Total(distribution));
  for (const double weight : distribution) bits -= WeightedLog(weight);
  return bits;
}

Distribution Merge(const Branches& branches) {
  Distribution merged(branches.front().size());
  for (const Distribution& branch : branches) {
    std::ranges::transform(merged, branch, merged.begin(), std::plus());
  }
  return merged;
}

double Gain(const Branches& branches, double information_before, double total) {
  double saved = information_before;
  for (const Distribution& branch : branches) saved -= Information(branch);
  return saved < kTolerance ? 0 : saved / total;
}

double Ratio(double gain, const Branches& branches, double total) {
  Distribution sizes;
  for (const Distribution& branch : branches) sizes.push_back(Total(branch));
  sizes.push_back(total - Total(sizes));
  const double bits = Information(sizes);
  return bits < kTolerance ? 0 : gain * total / bits;
}

bool TwoReach(const Branches& branches, double weight) {
  return std::ranges::count_if(branches, [&](const Distribution& branch) {
           return Total(branch) >= weight - kTolerance;
         }) >= 2;
}

// Quinlan states a threshold as a value that occurs in the data.
double LargestValueUpTo(const Column& column, double low, double middle) {
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    if (column.number(code) <= middle) low = std::max(low, column.number(code));
  }
  return low;
}

}  // namespace

double Total(const Distribution& distribution) {
  return std::accumulate(distribution.begin(), distribution.end(), 0.0);
}

Distribution Tally(const Cases& cases, const Column& labels) {
  Distribution distribution(labels.code_count() - kFirstValue);
  for (const Case& c : cases) distribution[labels[c.row] - kFirstValue] += c.weight;
  return distribution;
}

std::optional<std::size_t> Split::Branch(const Column& cells, RowId row) const {
  const Code code = cells[row];
  if (code == kUnknown) return std::nullopt;
  if (form == Form::kOneValue) return code == value ? 0 : 1;
  if (code == kAbsent) return branch_count - 1;
  if (form == Form::kEachValue) return code - kFirstValue;
  return cells.number(code) <= threshold ? 0 : 1;
}

std::vector<Cases> Partition(const Split& split, const Cases& cases, const Table& table) {
  std::vector<Cases> parts(split.branch_count);
  Distribution weights(split.branch_count);
  Cases unknown;
  for (const Case& c : cases) {
    if (const auto branch = split.Branch(table.columns()[split.column], c.row)) {
      parts[*branch].push_back(c);
      weights[*branch] += c.weight;
    } else {
      unknown.push_back(c);
    }
  }
  const double known = Total(weights);
  for (std::size_t branch = 0; branch < parts.size(); ++branch) {
    const double share =
        known > 0 ? weights[branch] / known : 1 / static_cast<double>(parts.size());
    if (share == 0) continue;
    for (const Case& c : unknown) parts[branch].push_back({c.row, c.weight * share});
  }
  return parts;
}

SplitChooser::SplitChooser(const Table& table, const C45Options& options)
    : table_(table), options_(options), class_count_(table.labels().code_count() - kFirstValue) {
  for (const Column& column : table.columns()) {
    has_absent_.push_back(column.Counts()[kAbsent] > 0);
    all_have_many_values_ = all_have_many_values_ && HasManyValues(column);
  }
}

// Such a column has a high gain by chance, so it is left out of the average.
bool SplitChooser::HasManyValues(const Column& column) const {
  return !column.is_numeric() &&
         column.code_count() - kFirstValue >= 0.3 * static_cast<double>(table_.row_count());
}

std::optional<Split> SplitChooser::Choose(const Cases& cases) const {
  const Distribution classes = Tally(cases, table_.labels());
  const double total = Total(classes);
  if (total < 2 * options_.min_leaf_weight - kTolerance) return std::nullopt;
  if (total - std::ranges::max(classes) < kTolerance) return std::nullopt;

  std::vector<Candidate> candidates;
  double gain_sum = 0;
  int averaged = 0;
  for (std::size_t i = 0; i < table_.columns().size(); ++i) {
    const Column& column = table_.columns()[i];
    const std::optional<Candidate> candidate =
        column.is_numeric() ? SplitNumber(i, cases, total) : SplitText(i, cases, total);
    if (!candidate) continue;
    candidates.push_back(*candidate);
    if (all_have_many_values_ || !HasManyValues(column)) {
      gain_sum += candidate->gain;
      ++averaged;
    }
  }
  if (averaged == 0) return std::nullopt;

  std::optional<Split> best;
  double best_ratio = 0;
  for (const Candidate& candidate : candidates) {
    if (candidate.gain >= gain_sum / averaged - kGainSlack &&
        candidate.ratio > best_ratio + kTolerance) {
      best = candidate.split;
      best_ratio = candidate.ratio;
    }
  }
  return best;
}

std::optional<SplitChooser::Candidate> SplitChooser::SplitText(std::size_t column,
                                                               const Cases& cases,
                                                               double total) const {
  const Column& cells = table_.columns()[column];
  const std::size_t value_count = cells.code_count() - kFirstValue;
  const Split each{.column = column, .branch_count = value_count + (has_absent_[column] ? 1 : 0)};
  if (each.branch_count < 2) return std::nullopt;
  Branches by_value(each.branch_count, Distribution(class_count_));
  for (const Case& c : cases) {
    if (const auto branch = each.Branch(cells, c.row)) {
      by_value[*branch][table_.labels()[c.row] - kFirstValue] += c.weight;
    }
  }
  const Distribution known = Merge(by_value);
  const double information = Information(known);
  if (!options_.binary_splits) {
    if (!TwoReach(by_value, options_.min_leaf_weight)) return std::nullopt;
    const double gain = Gain(by_value, information, total);
    return Candidate{each, gain, Ratio(gain, by_value, total)};
  }

  std::optional<Candidate> best;
  Branches sides(2, known);
  for (std::size_t i = 0; i < by_value.size(); ++i) {
    sides[0] = by_value[i];
    std::ranges::transform(known, sides[0], sides[1].begin(), std::minus());
    if (!TwoReach(sides, options_.min_leaf_weight)) continue;
    const double gain = Gain(sides, information, total);
    const double ratio = Ratio(gain, sides, total);
    if (best && ratio <= best->ratio + kTolerance) continue;
    const Code value = i < value_count ? kFirstValue + static_cast<Code>(i) : kAbsent;
    best = {{.column = column, .form = Split::Form::kOneValue, .value = value}, gain, ratio};
  }
  return best;
}

std::optional<SplitChooser::Candidate> SplitChooser::SplitNumber(std::size_t column,
                                                                 const Cases& cases,
                                                                 double total) const {
  struct Point {
    double number;
    double weight;
    Code label;
  };
  const Column& cells = table_.columns()[column];
  Branches sides(has_absent_[column] ? 3 : 2, Distribution(class_count_));
  std::vector<Point> points;
  for (const Case& c : cases) {
    const Code code = cells[c.row];
    if (code == kUnknown) continue;
    const Code label = table_.labels()[c.row] - kFirstValue;
    sides[code == kAbsent ? 2 : 1][label] += c.weight;
    if (code != kAbsent) points.push_back({cells.number(code), c.weight, label});
  }
  std::ranges::stable_sort(points, {}, &Point::number);

  const Distribution known = Merge(sides);
  const double information = Information(known);
  const double min_side =
      std::max(options_.min_leaf_weight,
               std::min(25.0, 0.1 * Total(known) / static_cast<double>(class_count_)));
  int cuts = 0;
  double best_gain = 0;
  std::size_t best_cut = 0;
  Branches best_sides;
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    sides[0][points[i].label] += points[i].weight;
    sides[1][points[i].label] -= points[i].weight;
    if (points[i].number == points[i + 1].number) continue;
    if (std::min(Total(sides[0]), Total(sides[1])) < min_side - kTolerance) continue;
    ++cuts;
    const double gain = Gain(sides, information, total);
    if (gain > best_gain + kTolerance) {
      best_gain = gain;
      best_cut = i;
      best_sides = sides;
    }
  }
  // Naming one of the cuts costs bits too.
  const double gain = cuts == 0 ? 0 : best_gain - std::log2(cuts) / total;
  if (gain < kTolerance) return std::nullopt;

  const double low = points[best_cut].number;
  const double high = points[best_cut + 1].number;
  const double middle = std::midpoint(low, high);
  const Split split{.column = column,
                    .form = Split::Form::kThreshold,
                    .threshold = middle < high ? LargestValueUpTo(cells, low, middle) : low,
                    .branch_count = sides.size()};
  return Candidate{split, gain, Ratio(gain, best_sides, total)};
}

}  // namespace tracelore::c45
