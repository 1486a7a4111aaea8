#include "localize/prepare/json_columns.h"

#include "base/limits.h"
#include "traces/json_fields.h"

namespace tracelore {
namespace {

bool HoldsJson(const Column& column) {
  std::size_t objects = 0;
  for (Code code = kFirstValue; code < column.code_count(); ++code)
    objects += MayHoldJsonFields(column.text(code)) ? 1 : 0;
  return 2 * objects > column.code_count() - kFirstValue;
}

// False if no value has a field.
bool Expand(const Column& source, Table& table) {
  // Each distinct value is parsed once.
  std::vector<std::vector<std::pair<std::size_t, Code>>> fields(source.code_count());
  const std::size_t first_new = table.columns().size();
  for (Code code = kFirstValue; code < source.code_count(); ++code) {
    ForEachJsonField(source.name(), source.text(code),
                     [&](std::string_view name, std::string_view value) {
                       if (value.empty() ||
                           (table.columns().size() >= limits::kMaxColumns && !table.IndexOf(name)))
                         return;
                       const std::size_t index = table.AddColumn(name, kAbsent);
                       if (index >= first_new)
                         fields[code].emplace_back(index, table.column(index).Encode(value));
                     });
  }
  for (RowId row = 0; row < table.row_count(); ++row) {
    for (const auto& [index, code] : fields[source[row]]) table.column(index).AddValue(row, code);
  }
  return table.columns().size() > first_new;
}

}  // namespace

void ExpandJsonColumns(Table& table) {
  std::vector<std::string> names;
  for (const Column& column : table.columns()) {
    if (HoldsJson(column)) names.push_back(column.name());
  }
  for (Column& column : table.TakeColumns(names)) {
    if (!Expand(column, table)) table.PutColumn(std::move(column));
  }
}

}  // namespace tracelore
