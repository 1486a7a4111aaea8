#include "localize/prepare/prepared_traces.h"

#include "localize/prepare/attribute_names.h"
#include "localize/prepare/missing_cells.h"
#include "localize/prepare/outcome.h"
#include "localize/prepare/partition.h"
#include "localize/prepare/screening.h"
#include "localize/prepare/values.h"

namespace tracelore {
namespace {

// A table's own id column, where it has one, identifies its rows better than their lines do.
void AdoptTraceIds(Table& table) {
  const Column* ids = nullptr;
  for (const Column& column : table.columns()) {
    const bool is_better = ids == nullptr || TraceIdRank(column.name()) > TraceIdRank(ids->name());
    if (TraceIdRank(column.name()) > 0 && is_better) ids = &column;
  }
  if (ids != nullptr) table.SetTraceIds(*ids);
}

}  // namespace

std::string PreparedTraces::Identify(RowId row) const {
  const RowInfo info = table.info(row);
  return info.trace_id.empty() ? source.Place(info.sequence) : std::string(info.trace_id);
}

StatusOr<PreparedTraces> Prepare(TraceData data, const LocalizeOptions& options) {
  PreparedTraces prepared;
  prepared.table = std::exchange(data.table, {});
  prepared.source = std::move(data);
  prepared.trace_count = prepared.table.row_count();
  RETURN_IF_ERROR(CheckPatterns(options.ignore, "--ignore", prepared.table));
  RETURN_IF_ERROR(CheckPatterns(options.keep, "--keep", prepared.table));
  RETURN_IF_ERROR(LabelRows(options, prepared));

  Table& table = prepared.table;
  if (prepared.source.from_spans()) {
    InterpretMissingCells(table, prepared.faults);
  } else {
    AdoptTraceIds(table);
  }
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    Column& column = table.column(i);
    if (column.type() != Column::Type::kUndecided) continue;
    DecideType(column, !prepared.source.from_spans(), prepared.notes);
    if (!column.is_numeric() && !prepared.source.from_spans()) {
      MergeSpellings(column, prepared.faults, prepared.notes);
    }
  }
  std::vector<std::string> keep = options.keep;
  for (const std::string& partition : options.partitions) {
    ASSIGN_OR_RETURN(keep.emplace_back(), ApplyPartition(partition, table));
  }
  ScreenAttributes(options.ignore, keep, prepared);
  return prepared;
}

}  // namespace tracelore
