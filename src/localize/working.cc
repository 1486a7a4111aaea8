#include "localize/working.h"

#include <map>

namespace tracelore {
namespace {

constexpr double kLeastWorkingTraces = 3;
// A working combination fails at most this share as often as the rule.
constexpr double kMuchRarer = 0.25;
// And nobody would call it working past this rate, unless other traffic fares no better.
constexpr double kTolerableRate = 0.05;
constexpr double kNoWorse = 1.25;

std::optional<Condition> Opposite(Condition condition) {
  static const std::map<Op, Op> opposites = {{Op::kBelow, Op::kAtLeast},
                                             {Op::kAtLeast, Op::kBelow},
                                             {Op::kAtMost, Op::kAbove},
                                             {Op::kAbove, Op::kAtMost}};
  if (!condition.is_comparison()) return std::nullopt;
  condition.op = opposites.at(condition.op);
  return condition;
}

// The value of the rows that is most surely healthy.
std::optional<Condition> HealthiestValue(const Column& column, const RowSet& rows,
                                         const PreparedTraces& traces) {
  std::vector<FailureRate> rates(column.code_count());
  rows.ForEach([&](RowId row) {
    rates[column[row]].traces += traces.table.weight(row);
    if (traces.faults.Has(row)) rates[column[row]].faults += traces.table.weight(row);
  });
  Code best = kUnknown;
  const auto doubt = [&](Code code) { return (rates[code].faults + 2) / (rates[code].traces + 2); };
  rates[kUnknown] = {};
  for (Code code = kAbsent; code < rates.size(); ++code)
    best = doubt(code) < doubt(best) ? code : best;
  if (best == kUnknown) return std::nullopt;
  return best == kAbsent ? Condition{column.name(), Op::kAbsent}
                         : Condition{column.name(), Op::kEquals, {column.text(best)}};
}

}  // namespace

Health HealthOf(const FailureRate& failures, double rule_rate, double usual) {
  const double tolerable = std::max(kTolerableRate, kNoWorse * usual);
  if (failures.rate() > kMuchRarer * rule_rate ||
      (failures.rate() > tolerable && failures.low > usual))
    return Health::kFails;
  return failures.traces < kLeastWorkingTraces || failures.rate() > tolerable ? Health::kTooFew
                                                                              : Health::kWorks;
}

RowSet RowsBeside(const Rule& rule, const PreparedTraces& traces) {
  return RowsDuring(rule.lifetime, traces.table);
}

double UsualRate(const Rule& rule, const PreparedTraces& traces) {
  return RateAmong(RowsBeside(rule, traces) - Cover(Rule{rule.conditions}, traces.table), traces)
      .rate();
}

std::vector<WorkingCombination> NearestWorking(const Finding& finding,
                                               const PreparedTraces& traces) {
  const Table& table = traces.table;
  const std::vector<Condition>& conditions = finding.rule.conditions;
  std::vector<RowSet> covers;
  covers.reserve(conditions.size());
  for (const Condition& condition : conditions) covers.push_back(Cover(condition, table));

  const double usual = UsualRate(finding.rule, traces);
  std::vector<WorkingCombination> working;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    RowSet others = RowsBeside(finding.rule, traces) - covers[i];
    for (std::size_t j = 0; j < conditions.size(); ++j) others &= j == i ? others : covers[j];
    std::optional<Condition> change = Opposite(conditions[i]);
    if (!change) change = HealthiestValue(*table.Find(conditions[i].attribute), others, traces);
    if (!change) continue;
    const FailureRate failures = RateAmong(others & Cover(*change, table), traces);
    if (HealthOf(failures, finding.rule.rate, usual) != Health::kWorks) continue;
    working.push_back({conditions, *change, failures});
    working.back().conditions[i] = *change;
  }
  return working;
}

}  // namespace tracelore
