#include "localize/canary/canary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "learn/search/sample.h"
#include "learn/statistics.h"
#include "localize/canary/arms.h"
#include "localize/canary/strata.h"
#include "localize/prepare/attribute_names.h"
#include "localize/slow/likeness.h"

namespace tracelore {
namespace {

using Measure = CanaryCheck::Measure;
using CheckResult = CanaryCheck::Result;
using slow::Picked;
using Groups = slow::Attributes::Groups;

// The chance that one check calls a harmless release worse: once over all requests, and once more
// over all their kinds.
constexpr double kAlphaOfCheck = 0.002;
// A harm that is beyond chance makes a release worse from this part of the tolerance on.
constexpr double kPartOfFailures = 1.0 / 3;
constexpr double kPartOfTime = 0.5;
// For one kind of request, from so many times the tolerance on.
constexpr double kTimesForSome = 2;
constexpr double kLeastOfKind = 10;
constexpr double kMostUncovered = 0.05;
// With fewer, the spread of times is a guess.
constexpr double kLeastRequests = 30;
// With no fault in n requests, a rate of this many in n is not ruled out.
constexpr double kUnseenFaults = 4;
// In saying how many requests are needed: a harm near the tolerance would ask for any number, so
// this part of it counts as room. And a few more would only give the same verdict again.
constexpr double kLeastRoom = 0.5;
constexpr double kLeastGrowthOfSample = 1.5;
// A stall takes so many times as long as this quantile of like requests. A few hardly move a mean.
constexpr double kStallQuantile = 0.95;
constexpr double kStallFactor = 2;
constexpr double kLeastComparedMs = 0.01;
// An attribute that fewer of the candidate's requests share with the baseline marks the arm.
constexpr double kLeastShared = 0.5;
constexpr double kRestatingRate = 0.95;
// So many faults with no success between their values are no chance.
constexpr double kLeastDeadlyRun = 5;

class Comparison {
 public:
  Comparison(const Arms& arms, const PreparedTraces& traces)
      : arms_(arms), traces_(traces), attributes_(traces) {
    const RowSet population = (arms.candidate | arms.baseline) - traces.repeats.rows;
    rows_ = search::DrawSample(traces.table, RowSet(traces.table.row_count()), population,
                               traces.weights_are_counts)
                .rows;
    for (const Groups* input : attributes_.InputsOf({})) {
      if (IsChosenBefore(*input)) inputs_.push_back(input);
    }
  }

  CanaryCheck Failures(double tolerance) const {
    std::vector<double> values;
    for (const RowId row : rows_) values.push_back(traces_.faults.Has(row) ? 1 : 0);
    return Check({.measure = Measure::kFailures, .tolerance = tolerance}, values,
                 LikeInBaseline(values));
  }

  // None if the traces have no times.
  std::vector<CanaryCheck> Times(double factor, double share) const {
    std::vector<double> logs;
    Timing timing;
    for (const RowId row : rows_) {
      const bool is_timed = !traces_.faults.Has(row) && timing.Unpack(traces_.table.timing(row));
      logs.push_back(is_timed ? std::log(std::max<double>(timing.total, kLeastComparedMs)) : NAN);
    }
    if (std::ranges::all_of(logs, [](double it) { return std::isnan(it); })) return {};
    const std::vector<Picked> groups = LikeInBaseline(logs);
    std::vector<double> stalls = logs;
    for (const Picked& group : groups) {
      std::vector<double> usual;
      for (const std::uint32_t i : group) {
        if (!std::isnan(logs[i]) && !IsCandidate(i)) usual.push_back(logs[i]);
      }
      const double limit =
          usual.empty()
              ? INFINITY
              : std::log(std::max(kStallFactor * std::exp(QuantileOf(usual, kStallQuantile)),
                                  slow::kLeastAddedMs));
      for (const std::uint32_t i : group)
        stalls[i] = std::isnan(logs[i]) ? NAN : logs[i] > limit ? 1 : 0;
    }
    return {Check({.measure = Measure::kTime, .tolerance = std::log(factor)}, logs, groups),
            Check({.measure = Measure::kStalls, .tolerance = share}, stalls, groups)};
  }

 private:
  bool IsCandidate(std::uint32_t i) const { return arms_.candidate.Has(rows_[i]); }

  // The size of an error page shares its group of values with successes, so groups do not show it.
  double FaultsInDeadlyRanges(const Column& column) const {
    std::map<double, Moments> by_number;
    for (const RowId row : rows_) {
      by_number[column[row] < kFirstValue ? -INFINITY : column.number(column[row])].Add(
          traces_.faults.Has(row) ? 1 : 0);
    }
    by_number[INFINITY].Add(0);
    double faults = 0;
    double run = 0;
    for (const auto& [number, rows] : by_number) {
      if (rows.mean() >= kRestatingRate) {
        run += rows.sum;
      } else {
        faults += run >= kLeastDeadlyRun ? run : 0;
        run = 0;
      }
    }
    return faults;
  }

  // Not what the release or a failure brings with it, which would explain the harm away.
  bool IsChosenBefore(const Groups& input) const {
    const std::string& name = input.column->name();
    if (name == arms_.attribute || NamesAnswer(name)) return false;
    std::vector<Stratum> groups(input.count);
    double unknown = 0;
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      const bool fails = traces_.faults.Has(rows_[i]);
      (IsCandidate(i) ? groups[input[rows_[i]]].candidate : groups[input[rows_[i]]].baseline)
          .Add(fails ? 1 : 0);
      unknown += fails && (*input.column)[rows_[i]] == kUnknown ? 1 : 0;
    }
    double candidates = 0;
    double shared = 0;
    double faults = 0;
    double restated = 0;
    for (const auto& [baseline, candidate] : groups) {
      const double failed = baseline.sum + candidate.sum;
      candidates += candidate.count;
      shared += baseline.count > 0 ? candidate.count : 0;
      faults += failed;
      restated += failed >= kRestatingRate * (baseline.count + candidate.count) ? failed : 0;
    }
    if (input.column->is_numeric()) restated = FaultsInDeadlyRanges(*input.column);
    return unknown <= (1 - kRestatingRate) * faults &&
           (NamesRequest(name) || (shared >= kLeastShared * candidates && 2 * restated <= faults));
  }

  std::vector<Picked> LikeInBaseline(std::vector<double> values) const {
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      if (IsCandidate(i)) values[i] = NAN;
    }
    return slow::LikeRequests(inputs_, rows_, values);
  }

  // For each value of `key`, the strata of the requests that have it.
  template <typename Key>
  std::map<std::size_t, std::vector<Stratum>> StrataBy(const std::vector<double>& values,
                                                       const std::vector<Picked>& groups,
                                                       Key key) const {
    std::map<std::size_t, std::vector<Stratum>> parts;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (const std::uint32_t i : groups[group]) {
        if (std::isnan(values[i])) continue;
        Stratum& stratum = parts.try_emplace(key(rows_[i]), groups.size()).first->second[group];
        (IsCandidate(i) ? stratum.candidate : stratum.baseline).Add(values[i]);
      }
    }
    return parts;
  }

  static Harm HarmOf(Measure measure, const std::vector<Stratum>& strata) {
    return measure == Measure::kTime ? HarmInLogs(strata) : HarmInShares(strata);
  }

  static double Candidates(const std::vector<Stratum>& strata) {
    double count = 0;
    for (const Stratum& stratum : strata) count += stratum.candidate.count;
    return count;
  }

  // The kind of request that is harmed most surely, if the others are harmed much less.
  void FindHarmedKind(const std::vector<double>& values, const std::vector<Picked>& groups,
                      CanaryCheck& check) const {
    double tests = 0;
    Harm worst;
    const Groups* worst_input = nullptr;
    std::size_t worst_group = 0;
    for (const Groups* input : inputs_) {
      if (input->column->is_numeric()) continue;
      for (const auto& [group, strata] :
           StrataBy(values, groups, [&](RowId row) { return (*input)[row]; })) {
        if (group == 0 || Candidates(strata) < kLeastOfKind) continue;
        ++tests;
        const Harm harm = HarmOf(check.measure, strata);
        if (harm.deviations > worst.deviations &&
            harm.difference >= kTimesForSome * check.tolerance)
          std::tie(worst, worst_input, worst_group) = std::tuple(harm, input, group);
      }
    }
    if (worst_input == nullptr || worst.deviations < NormalUpperQuantile(kAlphaOfCheck / tests))
      return;
    check.result = CheckResult::kWorse;
    auto parts = StrataBy(values, groups,
                          [&](RowId row) { return (*worst_input)[row] == worst_group ? 1 : 0; });
    if (Candidates(parts[0]) == 0 || 2 * HarmOf(check.measure, parts[0]).at_most > worst.difference)
      return;
    const Column& column = *worst_input->column;
    const auto code = static_cast<Code>(std::ranges::find(worst_input->by_code, worst_group) -
                                        worst_input->by_code.begin());
    check.only_for = {column.name(), Op::kEquals, {column.text(code)}};
    std::tie(check.baseline_there, check.candidate_there) =
        std::pair(worst.baseline, worst.baseline + worst.difference);
  }

  CanaryCheck Check(CanaryCheck check, const std::vector<double>& values,
                    const std::vector<Picked>& groups) const {
    const bool is_time = check.measure == Measure::kTime;
    const std::vector<Stratum> strata = StrataBy(values, groups, [](RowId) { return 0; })[0];
    const Harm harm = HarmOf(check.measure, strata);
    const double count = Candidates(strata);
    check.baseline = harm.baseline;
    check.candidate = harm.baseline + harm.difference;
    check.at_most = harm.at_most;
    const bool is_enough =
        count >= (is_time ? kLeastRequests : std::max(kLeastRequests, 1 / check.tolerance)) &&
        harm.uncovered <= kMostUncovered;
    if (is_enough && harm.at_most < check.tolerance) check.result = CheckResult::kPass;
    if (harm.deviations >= NormalUpperQuantile(kAlphaOfCheck) &&
        harm.difference >= check.tolerance * (check.measure == Measure::kFailures ? kPartOfFailures
                                                                                  : kPartOfTime) &&
        (check.measure == Measure::kFailures || check.result != CheckResult::kPass))
      check.result = CheckResult::kWorse;
    FindHarmedKind(values, groups, check);
    if (check.result == CheckResult::kUnknown) {
      const double left =
          std::max(check.tolerance - std::max(0.0, harm.difference), kLeastRoom * check.tolerance);
      check.needed =
          std::ceil(std::max({RequestsNeeded(harm, left), kLeastGrowthOfSample * count,
                              is_time ? kLeastRequests : kUnseenFaults / check.tolerance}));
    }
    if (!is_time) return check;
    for (double* figure : {&check.baseline, &check.candidate, &check.at_most, &check.tolerance,
                           &check.baseline_there, &check.candidate_there})
      *figure = std::exp(*figure);
    return check;
  }

  const Arms& arms_;
  const PreparedTraces& traces_;
  slow::Attributes attributes_;
  std::vector<RowId> rows_;
  slow::Inputs inputs_;
};

}  // namespace

StatusOr<CanaryVerdict> JudgeCanary(const CanaryQuestion& question, PreparedTraces& traces) {
  CanaryVerdict verdict;
  ASSIGN_OR_RETURN(const Arms arms, FindArms(question, traces, verdict));
  verdict.candidate_requests = Weight(arms.candidate, traces.table);
  verdict.baseline_requests = Weight(arms.baseline, traces.table);
  const Comparison judge(arms, traces);
  verdict.checks =
      judge.Times(1 + question.slowness_percent / 100, 2 * question.failure_points / 100);
  if (verdict.checks.empty())
    verdict.notes.emplace_back("Slowness was not judged, since no successful request was timed.");
  verdict.checks.insert(verdict.checks.begin(), judge.Failures(question.failure_points / 100));
  verdict.result = std::ranges::max(verdict.checks, {}, &CanaryCheck::result).result;
  return verdict;
}

}  // namespace tracelore
