#include "localize/outages.h"

#include <algorithm>

namespace tracelore {
namespace {

constexpr std::size_t kMaxRollouts = 3;
// A value is new if this many of its rows would have been expected before its first.
constexpr double kMissedRows = 10;
constexpr Code kMaxReleases = 50;
constexpr double kLeastFaultsOfRest = 5;
constexpr double kMostFail = 0.5;

void AddRollouts(const Column& column, RowId earliest, RowId latest, const PreparedTraces& traces,
                 std::vector<Rollout>& rollouts) {
  std::vector<RowId> first_rows(column.code_count(), ~RowId{0});
  for (RowId row = latest + 1; row-- > 0;) first_rows[column[row]] = row;
  const std::vector<std::size_t> counts = column.Counts();
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const RowId first = first_rows[code];
    if (first < earliest || first > latest) continue;
    if (static_cast<double>(counts[code] * first) >
        kMissedRows * static_cast<double>(column.size() - first))
      rollouts.push_back(
          {{column.name(), Op::kEquals, {column.text(code)}}, MomentOf(first, traces)});
  }
}

}  // namespace

std::vector<Rollout> VersionRollouts(const PreparedTraces& traces) {
  std::vector<Rollout> rollouts;
  for (const Column& column : traces.table.columns()) {
    if (column.role() == Column::Role::kVersion && column.size() > 0)
      AddRollouts(column, 0, column.size() - 1, traces, rollouts);
  }
  std::ranges::stable_sort(rollouts, {}, [](const Rollout& it) { return it.first_seen.row; });
  return rollouts;
}

std::vector<Rollout> RolloutsBefore(const Finding& outage, const PreparedTraces& traces) {
  const std::vector<Column>& columns = traces.table.columns();
  const auto rows = static_cast<RowId>(traces.table.row_count());
  const RowId start = outage.first_fault.row;
  const RowId reach = std::max(rows - start, rows / 10);
  const bool has_versions = traces.source.from_spans() ||
                            std::ranges::count(columns, Column::Role::kVersion, &Column::role) > 0;
  std::vector<Rollout> rollouts;
  for (const Column& column : columns) {
    const bool may_be_release = has_versions
                                    ? column.role() == Column::Role::kVersion
                                    : !column.is_numeric() && column.code_count() <= kMaxReleases;
    if (may_be_release)
      AddRollouts(column, start - std::min(start, reach), start + (rows - start) / 20, traces,
                  rollouts);
  }
  std::ranges::stable_sort(rollouts, {}, [&](const Rollout& rollout) {
    return std::max(start, rollout.first_seen.row) - std::min(start, rollout.first_seen.row);
  });
  rollouts.resize(std::min(rollouts.size(), kMaxRollouts));
  return rollouts;
}

std::optional<Finding> StandingOutage(const Origin& origin, const RowSet& explained,
                                      const PreparedTraces& traces) {
  const FailureRate rest = RateAmong(origin.at_risk - explained, traces);
  const bool is_down = rest.low >= kMostFail || rest.faults == rest.traces;
  if (!is_down || rest.faults < kLeastFaultsOfRest ||
      2 * rest.faults < Weight(origin.faults, traces.table))
    return std::nullopt;
  std::optional<Finding> outage = Substantiate({.origin = origin.service}, origin.at_risk, traces);
  outage->kind = Finding::Kind::kOutage;
  const RowSet avoiding = RowSet::Full(traces.table.row_count()) - origin.at_risk;
  outage->outside = RateAmong(avoiding, traces);
  if (!(avoiding - traces.faults).empty())
    outage->rule.conditions = {{origin.service + ":service.name", Op::kEquals, {origin.service}}};
  outage->rule.id = NewRuleId(outage->rule.conditions);
  return outage;
}

}  // namespace tracelore
