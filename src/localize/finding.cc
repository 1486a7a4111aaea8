#include "localize/finding.h"

#include <algorithm>
#include <cmath>

#include "learn/statistics.h"

namespace tracelore {
namespace {

// Bounds the chance of any significant rule where faults are independent and have no cause.
constexpr double kAlpha = 0.01;
constexpr std::size_t kExamples = 3;

// ln of the number of rules as complex as this one.
double LogRivals(const Rule& rule, const Table& table) {
  double rivals = -std::lgamma(static_cast<double>(rule.conditions.size()) + 1);
  for (const Condition& condition : rule.conditions) {
    const double values = table.Find(condition.attribute)->code_count() - kFirstValue;
    rivals += std::log(static_cast<double>(table.columns().size()) * std::max(values, 2.0));
  }
  return rivals;
}

double LogChance(const RowSet& cover, const RowSet& faults, const RowSet& among) {
  const auto count = [&](const RowSet& rows) {
    return static_cast<double>(rows.CountShared(among));
  };
  return LogFisherTail(count(cover & faults), count(cover), count(faults), count(among));
}

}  // namespace

double Weight(const RowSet& rows, const Table& table) {
  double weight = 0;
  rows.ForEach([&](RowId row) { weight += table.weight(row); });
  return weight;
}

std::vector<Finding> Weigh(std::vector<Rule> rules, const PreparedTraces& traces,
                           RowSet unexplained) {
  const Table& table = traces.table;
  const RowSet all = RowSet::Full(table.row_count());
  std::vector<Finding> findings;
  for (Rule& rule : rules) {
    const RowSet cover = Cover(rule, table);
    Finding finding{.rule = std::move(rule),
                    .traces = Weight(cover, table),
                    .faults = Weight(cover & traces.faults, table)};
    if (finding.faults == 0) continue;
    finding.rule.rate = finding.faults / finding.traces;
    if (const double others = Weight(all - cover, table); others > 0) {
      finding.rate_elsewhere = Weight(traces.faults - cover, table) / others;
    }
    const std::vector<RowId> failed = (cover & traces.faults).ToVector();
    for (auto row = failed.rbegin(); row != failed.rend() && finding.examples.size() < kExamples;
         ++row) {
      finding.examples.push_back(traces.Identify(*row));
    }
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::faults);

  for (Finding& finding : findings) {
    const RowSet cover = Cover(finding.rule, table);
    finding.significant = LogChance(cover, traces.faults, unexplained) <=
                          std::log(kAlpha) - LogRivals(finding.rule, table);
    if (finding.significant) unexplained -= cover;
  }
  return findings;
}

}  // namespace tracelore
