#include "localize/prepare/missing_cells.h"

#include <map>

#include "localize/prepare/attribute_names.h"

namespace tracelore {
namespace {

RowSet Filled(const Column& column) {
  RowSet rows(column.size());
  for (RowId row = 0; row < column.size(); ++row) {
    if (column[row] >= kFirstValue) rows.Add(row);
  }
  return rows;
}

// At least one in twenty.
bool OftenIn(const RowSet& rows, const RowSet& set) {
  return 20 * rows.CountShared(set) > rows.Count();
}

}  // namespace

void InterpretMissingCells(Table& table, const RowSet& faults) {
  const RowSet all = RowSet::Full(table.row_count());
  const RowSet successes = all - faults;
  std::map<std::string_view, RowSet> reached;
  for (const Column& column : table.columns()) {
    reached.try_emplace(ServiceOf(column.name()), table.row_count()).first->second |=
        Filled(column);
  }
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    Column& column = table.column(i);
    const RowSet& ran = reached[ServiceOf(column.name())];
    const RowSet lacking = ran - Filled(column);
    RowSet unknown = faults - ran;
    if (!OftenIn(successes, all - ran)) unknown |= all - ran;
    if (!OftenIn(successes & ran, lacking)) {
      unknown |= lacking;
      const bool is_call = KeyOf(column.name()).starts_with("call.");
      if (!is_call && OftenIn(faults & ran, lacking)) column.set_role(Column::Role::kStandIn);
    }
    unknown.ForEach([&](RowId row) { column.Set(row, kUnknown); });
  }
}

}  // namespace tracelore
