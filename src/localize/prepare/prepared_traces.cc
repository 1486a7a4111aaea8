#include "localize/prepare/prepared_traces.h"

#include "localize/prepare/attribute_names.h"
#include "localize/prepare/derived_columns.h"
#include "localize/prepare/durations.h"
#include "localize/prepare/json_columns.h"
#include "localize/prepare/origins.h"
#include "localize/prepare/outcome.h"
#include "localize/prepare/partition.h"
#include "localize/prepare/repeats.h"
#include "localize/prepare/row_outcomes.h"
#include "localize/prepare/screening.h"
#include "localize/prepare/selection.h"
#include "localize/prepare/timeline.h"
#include "localize/prepare/values.h"
#include "localize/prepare/weights.h"
#include "traces/facts.h"
#include "traces/secrets.h"

namespace tracelore {
namespace {

// A table's own id column, where it has one, identifies its rows better than their lines do.
void AdoptTraceIds(Table& table) {
  const Column* ids = nullptr;
  for (const Column& column : table.columns()) {
    const bool is_better = ids == nullptr || TraceIdRank(column.name()) > TraceIdRank(ids->name());
    if (TraceIdRank(column.name()) > 0 && is_better) ids = &column;
  }
  if (ids == nullptr) return;
  std::optional<Column> real;
  for (RowId row = 0; row < ids->size(); ++row) {
    if ((*ids)[row] < kFirstValue || !IsNullId(ids->text((*ids)[row]))) continue;
    if (!real) real = *ids;
    real->Set(row, kAbsent);
  }
  table.SetTraceIds(real ? *real : *ids);
}

void DecideTypes(PreparedTraces& traces) {
  const bool is_typed_by_people = !traces.source.from_spans();
  for (std::size_t i = 0; i < traces.table.columns().size(); ++i) {
    Column& column = traces.table.column(i);
    DropRareExtras(column);
    if (column.type() != Column::Type::kUndecided) continue;
    DecideType(column, is_typed_by_people, traces.notes);
    if (!column.is_numeric() && is_typed_by_people)
      MergeSpellings(column, traces.faults, traces.notes);
  }
}

}  // namespace

Status MakeRows(TraceData& data, const LocalizeOptions& options, CallHistory* history) {
  if (!data.from_spans()) {
    ExpandJsonColumns(data.table);
    HideSecrets(data.table, options.real_values);
    AdoptTraceIds(data.table);
    KeepLastUpstream(data.table);
    AddTemplates(data.table);
    return OkStatus();
  }
  options.Announce("assembling the traces");
  // What the user names must be whole.
  std::vector<std::string> named = options.keep;
  named.push_back(options.label);
  for (const std::string& test : options.where) named.push_back(TestedAttribute(test));
  const auto is_output = [&](const std::string& column) {
    return NamesOutput(column) && !MatchesAny(column, named);
  };
  Status status = ExtractFacts(
      {options.failure, is_output, history, options.outlined, options.finds_slowdowns()}, data);
  AddTemplates(data.table);
  return status;
}

void DescribeLabelled(const LocalizeOptions& options, PreparedTraces& traces) {
  FindOrigins(options, traces);
  DecideTypes(traces);
  FindRepeatsByClient(traces);
}

void ScreenLabelled(const LocalizeOptions& options, PreparedTraces& traces) {
  ScreenAttributes(options, traces);
  FindRepeatsByContent(traces);
}

double Weight(const RowSet& rows, const Table& table) {
  if (!table.is_weighted()) return static_cast<double>(rows.Count());
  double weight = 0;
  rows.ForEach([&](RowId row) { weight += table.weight(row); });
  return weight;
}

double PreparedTraces::fault_count() const {
  return weights_are_counts ? Weight(faults, table)
                            : static_cast<double>(faults.Count()) + unsampled_faults;
}

std::string PreparedTraces::Unjudged() const {
  if (std::string loss = source.skipped.HeavyLoss(); !loss.empty()) return loss;
  if (!source.gaps.empty()) return source.gaps.front();
  if (outcome.is_unsaid) return "no column says which traces fail";
  return table.row_count() == 0 ? "no trace has an outcome"
                                : HiddenFailures(doubtful, fault_count());
}

std::string PreparedTraces::Identify(RowId row) const {
  const RowInfo info = table.info(row);
  return info.trace_id.empty() ? source.Place(info.line) : std::string(info.trace_id);
}

StatusOr<PreparedTraces> Prepare(TraceData data, LocalizeOptions options) {
  if (const auto percentile = options.failure.slower_than_percentile;
      percentile && data.from_spans())
    options.failure.slower_than = PercentileOfSpans(data.spans, options.failure, *percentile);
  RETURN_IF_ERROR(MakeRows(data, options));
  options.Announce("preparing the attributes");
  PreparedTraces prepared;
  prepared.table = std::exchange(data.table, {});
  prepared.source = std::move(data);
  prepared.notes = prepared.source.notes;
  for (const std::string& gap : prepared.source.gaps) prepared.warnings.push_back(gap + ".");
  Table& table = prepared.table;
  RETURN_IF_ERROR(CheckPatterns(options.ignore, "--ignore", table));
  RETURN_IF_ERROR(CheckPatterns(options.keep, "--keep", table));
  if (!prepared.source.from_spans()) OrderByTime(prepared);
  RETURN_IF_ERROR(SelectTraces(options, prepared));
  RETURN_IF_ERROR(ApplyWeights(options, prepared));
  TimeRows(options, prepared);
  RETURN_IF_ERROR(LabelRows(options, prepared));
  DescribeLabelled(options, prepared);

  prepared.kept = options.keep;
  for (const std::string& partition : options.partitions) {
    ASSIGN_OR_RETURN(prepared.kept.emplace_back(), ApplyPartition(partition, table));
  }
  ScreenLabelled(options, prepared);
  return prepared;
}

}  // namespace tracelore
