#include "localize/slow/evidence.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "learn/statistics.h"
#include "localize/outages.h"

namespace tracelore::slow {
namespace {

constexpr std::size_t kBins = 24;
constexpr double kDrawnTail = 0.005;  // Beyond it, traces go into the outer bins.
constexpr std::size_t kLeastForFast = 10;
constexpr std::size_t kMostFast = 3;
constexpr std::size_t kLeastOfOperation = 3;
// It has a start if so many traces passed the place before its first, and this share of all.
constexpr std::size_t kLeastBeforeStart = 20;
constexpr double kShareBeforeStart = 0.05;
constexpr std::array kCutShares = {0.5, 0.75, 0.9, 0.95, 0.98, 0.995};

class Writer {
 public:
  Writer(const Contrast& contrast, const PreparedTraces& traces)
      : contrast_(contrast), times_(*contrast.times), traces_(traces) {}

  Finding Run(const AllTimes& all, const Attributes& attributes) {
    ChooseThreshold();
    const Picked slow =
        Where(contrast_.inside, [&](const Timed& it) { return it.ratio > slowness_.cut; });
    const Picked& shown = slow.empty() ? contrast_.slow : slow;
    Finding finding{.rule = contrast_.rule,
                    .inside = Rate(contrast_.inside),
                    .outside = Rate(contrast_.like),
                    .first_fault = MomentOf(times_.traces[shown.front()].row, traces_),
                    .last_fault = MomentOf(times_.traces[shown.back()].row, traces_)};
    finding.rule.rate = finding.inside.rate();
    finding.rule.id = NewRuleId(finding.rule.conditions, "slow " + finding.rule.origin);
    const std::size_t earlier = contrast_.inside.front();
    if (earlier >= kLeastBeforeStart &&
        static_cast<double>(earlier) >
            kShareBeforeStart * static_cast<double>(times_.traces.size()))
      finding.kind = Finding::Kind::kNew;
    if (finding.rule.lifetime.first) finding.kind = Finding::Kind::kNew;
    for (const std::uint32_t i :
         shown | std::views::reverse | std::views::take(Finding::kMostExamples))
      finding.examples.push_back(traces_.Identify(times_.traces[i].row));
    for (const Condition& condition : finding.rule.conditions) {
      if (attributes.IsDeployed(condition)) AddFast(condition, finding);
    }
    if (contrast_.is_across_time && finding.kind == Finding::Kind::kNew &&
        finding.working.empty() && traces_.source.from_spans())
      finding.rollouts = RolloutsBefore(finding, traces_);

    slowness_.percentile = static_cast<int>(std::lround(100 * contrast_.share));
    slowness_.harm = contrast_.harm();
    slowness_.added_ms = contrast_.added_ms;
    if (contrast_.share > 0.5)
      slowness_.delayed =
          std::max(1 - contrast_.share,
                   (finding.inside.rate() - finding.outside.rate()) / (1 - finding.outside.rate()));
    DescribeOperation(Commonest(shown, &Timed::step));
    DescribeRequests(Commonest(shown, &Timed::request), all);
    slowness_.fast_example = FastExample(times_.traces[shown.back()]);
    finding.slowness = std::move(slowness_);
    return finding;
  }

 private:
  template <typename Test>
  Picked Where(Picked picked, Test test) const {
    std::erase_if(picked, [&](std::uint32_t i) { return !test(times_.traces[i]); });
    return picked;
  }

  FailureRate Rate(const Picked& picked) const {
    FailureRate rate{
        WeightOf(times_, picked),
        WeightOf(times_, Where(picked, [&](const Timed& it) { return it.ratio > slowness_.cut; }))};
    std::tie(rate.low, rate.high) = WilsonInterval(rate.rate(), static_cast<double>(picked.size()));
    return rate;
  }

  // The one that tells the two sides apart best.
  void ChooseThreshold() {
    const auto quantile = [&](const Picked& picked, double share) {
      return QuantileAmong(times_, picked, &Timed::ratio, share);
    };
    std::vector<double> cuts = {std::sqrt(quantile(contrast_.like, contrast_.share) *
                                          quantile(contrast_.inside, contrast_.share))};
    for (const double share : kCutShares) {
      if (share >= contrast_.share) cuts.push_back(quantile(contrast_.like, share));
    }
    std::pair<double, double> best(-1, 0);
    for (const double cut : cuts) {
      slowness_.cut = cut;
      best = std::max(best, {Rate(contrast_.inside).rate() - Rate(contrast_.like).rate(), cut});
    }
    slowness_.cut = best.second;
  }

  StepId Commonest(const Picked& picked, StepId Timed::*field) const {
    std::map<StepId, double> weights;
    for (const std::uint32_t i : picked)
      weights[times_.traces[i].*field] += times_.traces[i].weight;
    return std::ranges::max_element(weights, {}, [](const auto& it) { return it.second; })->first;
  }

  std::string OperationOf(StepId id) const {
    const auto step = traces_.source.steps.by_id.find(id);
    return step == traces_.source.steps.by_id.end() ? "" : step->second.operation;
  }

  std::vector<float> Amounts(const Picked& picked) const {
    std::vector<float> amounts;
    for (const std::uint32_t i : picked)
      amounts.push_back(times_.traces[i].amount / times_.traces[i].count);
    return amounts;
  }

  void DescribeOperation(StepId step) {
    const auto is_there = [&](const Timed& it) { return it.step == step; };
    std::vector<float> before = Amounts(Where(contrast_.like, is_there));
    std::vector<float> after = Amounts(Where(contrast_.inside, is_there));
    if (std::min(before.size(), after.size()) >= kLeastOfOperation) {
      slowness_.operation = OperationOf(step);
    } else {
      std::tie(before, after) = std::pair(Amounts(contrast_.like), Amounts(contrast_.inside));
    }
    slowness_.from = QuantileOf(before, contrast_.share);
    slowness_.to = QuantileOf(after, contrast_.share);
    const auto floored = [&](double amount) { return Floored(times_.place.kind, amount, 1); };
    const double first =
        floored(std::min(QuantileOf(before, kDrawnTail), QuantileOf(after, kDrawnTail)));
    const double last = std::max<double>(
        {QuantileOf(before, 1 - kDrawnTail), QuantileOf(after, 1 - kDrawnTail), 2 * first});
    slowness_.first_bound = first;
    slowness_.bin_factor = std::pow(last / first, 1.0 / kBins);
    for (const auto& [amounts, shares] :
         {std::pair(&before, &slowness_.before), {&after, &slowness_.after}}) {
      shares->resize(kBins);
      for (const float amount : *amounts) {
        const double bin = std::log(floored(amount) / first) / std::log(slowness_.bin_factor);
        (*shares)[static_cast<std::size_t>(std::clamp<double>(bin, 0, kBins - 1))] +=
            1 / static_cast<double>(amounts->size());
      }
    }
  }

  void DescribeRequests(StepId request, const AllTimes& all) {
    const RowId first = times_.traces[contrast_.inside.front()].row;
    const RowId last = times_.traces[contrast_.inside.back()].row;
    double requests = 0;
    for (const Timed& timed : all.requests)
      requests +=
          timed.request == request && first <= timed.row && timed.row <= last ? timed.weight : 0;
    const double matching = WeightOf(
        times_, Where(contrast_.inside, [&](const Timed& it) { return it.request == request; }));
    slowness_.request = OperationOf(request);
    slowness_.request_share = std::min(1.0, slowness_.delayed * matching / requests);
  }

  // The latest like trace that was fast, if possible of the same request and operation.
  std::string FastExample(const Timed& slow) const {
    const auto merit = [&](std::uint32_t i) {
      const Timed& it = times_.traces[i];
      return std::tuple(it.ratio <= slowness_.cut, it.request == slow.request, it.step == slow.step,
                        it.total < slow.total, i);
    };
    return traces_.Identify(times_.traces[std::ranges::max(contrast_.like, {}, merit)].row);
  }

  void AddFast(const Condition& condition, Finding& finding) const {
    const Column& column = *traces_.table.Find(condition.attribute);
    std::map<Code, Picked> by_value;
    for (const std::uint32_t i : contrast_.like) {
      const RowId row = times_.traces[i].row;
      const auto holds = [&](const Condition& other) {
        return (other == condition) != Matches(Rule{{other}}, traces_.table, row);
      };
      const bool is_since = !finding.rule.lifetime.first || i > contrast_.inside.front() ||
                            column.role() == Column::Role::kVersion;
      if (is_since && std::ranges::all_of(finding.rule.conditions, holds))
        by_value[column[row]].push_back(i);
    }
    for (const auto& [code, picked] : by_value) {
      const FailureRate rate = Rate(picked);
      if (picked.size() < kLeastForFast || 2 * rate.rate() > finding.inside.rate() ||
          finding.working.size() == kMostFast)
        continue;
      const Condition change{column.name(), Op::kEquals, {column.text(code)}};
      WorkingCombination& fast =
          finding.working.emplace_back(WorkingCombination{finding.rule.conditions, change, rate});
      std::ranges::replace(fast.conditions, condition, change);
    }
  }

  const Contrast& contrast_;
  const PlaceTimes& times_;
  const PreparedTraces& traces_;
  Slowness slowness_{.place = times_.place, .norms = times_.norms};
};

}  // namespace

Finding AsFinding(const Contrast& contrast, const AllTimes& all, const Attributes& attributes,
                  const PreparedTraces& traces) {
  return Writer(contrast, traces).Run(all, attributes);
}

}  // namespace tracelore::slow
