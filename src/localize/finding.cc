#include "localize/finding.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "learn/statistics.h"

namespace tracelore {
namespace {

constexpr std::size_t kMessages = 5;

}  // namespace

std::vector<std::pair<std::string, std::size_t>> CommonMessages(const std::vector<RowId>& faults,
                                                                const Column& messages) {
  static const RE2 variable(R"([[:xdigit:]]*\d[[:xdigit:]]*)");
  if (messages.size() == 0) return {};
  std::map<Code, std::size_t> by_code;
  for (const RowId row : faults) ++by_code[messages[row]];
  using Tally = std::pair<std::size_t, std::pair<std::size_t, Code>>;
  std::map<std::string, Tally> by_wording;
  for (const auto& [code, count] : by_code) {
    if (code < kFirstValue) continue;
    std::string wording = messages.text(code);
    if (!wording.starts_with("status code")) RE2::GlobalReplace(&wording, variable, "0");
    auto& [total, commonest] = by_wording[wording];
    total += count;
    commonest = std::max(commonest, {count, code});
  }
  std::vector<Tally> tallies;
  for (const auto& [wording, tally] : by_wording) tallies.push_back(tally);
  std::ranges::sort(tallies, std::greater());
  std::vector<std::pair<std::string, std::size_t>> common;
  for (const auto& [total, commonest] : tallies | std::views::take(kMessages))
    common.emplace_back(messages.text(commonest.second), total);
  return common;
}

FailureRate RateAmong(const RowSet& rows, const PreparedTraces& traces) {
  const Table& table = traces.table;
  FailureRate rate{Weight(rows, table), Weight(rows & traces.faults, table)};
  double trials = rate.traces;
  if (table.is_weighted() && !traces.weights_are_counts && trials > 0) {
    // Kish's effective size of a weighted sample.
    double squares = 0;
    rows.ForEach([&](RowId row) { squares += table.weight(row) * table.weight(row); });
    trials *= trials / squares;
  }
  std::tie(rate.low, rate.high) = WilsonInterval(rate.rate(), trials);
  // Where the sample has no such success, up to three times its spacing may have been missed.
  if (rate.traces > 0)
    rate.low = std::min(rate.low, rate.faults / (rate.traces + 3 * (traces.success_thinning - 1)));
  return rate;
}

Moment MomentOf(RowId row, const PreparedTraces& traces) {
  return {row, traces.table.time(row), traces.Identify(row)};
}

RowSet RowsDuring(const Lifetime& lifetime, const Table& table) {
  const auto rows = std::views::iota(RowId{0}, static_cast<RowId>(table.row_count()));
  const auto sequence = [&](RowId row) { return table.sequence(row); };
  RowSet during = RowSet::Full(table.row_count());
  during.KeepBetween(
      std::ranges::lower_bound(rows, lifetime.first.value_or(0), {}, sequence) - rows.begin(),
      std::ranges::upper_bound(rows, lifetime.last.value_or(~std::uint64_t{0}), {}, sequence) -
          rows.begin());
  return during;
}

std::optional<Finding> Substantiate(Rule rule, const RowSet& among, const PreparedTraces& traces) {
  const Table& table = traces.table;
  const RowSet at_risk = among & RowsDuring(rule.lifetime, table);
  const RowSet inside = at_risk & Cover(Rule{rule.conditions}, table);
  const std::vector<RowId> failed = (inside & traces.faults).ToVector();
  if (failed.empty()) return std::nullopt;
  Finding finding{.rule = std::move(rule),
                  .inside = RateAmong(inside, traces),
                  .outside = RateAmong(at_risk - inside, traces),
                  .first_fault = MomentOf(failed.front(), traces),
                  .last_fault = MomentOf(failed.back(), traces)};
  finding.rule.rate = finding.inside.rate();
  finding.share = finding.inside.faults / Weight(traces.faults, table);
  for (auto row = failed.rbegin();
       row != failed.rend() && finding.examples.size() < Finding::kMostExamples; ++row)
    finding.examples.push_back(traces.Identify(*row));
  if (const auto common = CommonMessages(failed, traces.messages); !common.empty()) {
    finding.message = common[0].first;
    finding.message_share =
        static_cast<double>(common[0].second) / static_cast<double>(failed.size());
  }
  return finding;
}

}  // namespace tracelore
