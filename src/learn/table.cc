#include "learn/table.h"

#include <numeric>
#include <utility>

namespace tracelore {

std::vector<RowId> Table::AllRows() const {
  std::vector<RowId> rows(row_count());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

RowId Table::AddRow(const RowInfo& info, Code filler) {
  for (Column& column : columns_) column.Append(filler);
  labels_.Append(kUnknown);
  weights_.push_back(info.weight);
  sequences_.push_back(info.sequence);
  times_.push_back(info.time);
  trace_ids_ += info.trace_id;
  trace_id_ends_.push_back(trace_ids_.size());
  origins_.Append(info.origin.empty() ? kAbsent : origins_.Encode(info.origin));
  return static_cast<RowId>(row_count() - 1);
}

RowInfo Table::info(RowId row) const {
  const std::size_t start = row == 0 ? 0 : trace_id_ends_[row - 1];
  const Code origin = origins_[row];
  return {.weight = weights_[row],
          .sequence = sequences_[row],
          .time = times_[row],
          .trace_id = std::string_view(trace_ids_).substr(start, trace_id_ends_[row] - start),
          .origin = origin == kAbsent ? std::string_view() : origins_.text(origin)};
}

void Table::SetTraceIds(const Column& ids) {
  trace_ids_.clear();
  for (RowId row = 0; row < row_count(); ++row) {
    if (ids[row] >= kFirstValue) trace_ids_ += ids.text(ids[row]);
    trace_id_ends_[row] = trace_ids_.size();
  }
}

const Column* Table::Find(std::string_view name) const {
  const std::optional<std::size_t> index = IndexOf(name);
  return index ? &columns_[*index] : nullptr;
}

std::size_t Table::AddColumn(std::string_view name, Code filler) {
  const std::size_t index = names_.Add(name);
  if (index == columns_.size())
    columns_.emplace_back(std::string(name)).Resize(row_count(), filler);
  return index;
}

void Table::PutColumn(Column column) {
  const std::size_t index = names_.Add(column.name());
  if (index == columns_.size()) columns_.emplace_back();
  columns_[index] = std::move(column);
}

std::vector<Column> Table::TakeColumns(const std::vector<std::string>& names) {
  StringPool wanted;
  for (const std::string& name : names) wanted.Add(name);
  std::vector<Column> taken;
  names_ = StringPool();
  for (Column& column : std::exchange(columns_, {})) {
    if (wanted.Find(column.name())) {
      taken.push_back(std::move(column));
    } else {
      PutColumn(std::move(column));
    }
  }
  return taken;
}

Table Table::Select(const std::vector<RowId>& rows) const {
  Table selected;
  for (const RowId row : rows) selected.AddRow(info(row));
  for (const Column& column : columns_) selected.PutColumn(column.Select(rows));
  selected.labels_ = labels_.Select(rows);
  return selected;
}

}  // namespace tracelore
