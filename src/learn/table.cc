#include "learn/table.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tracelore {

std::vector<RowId> Table::AllRows() const {
  std::vector<RowId> rows(row_count());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void Table::Counter::Add(RowId row, std::uint64_t number) {
  if (jumps_.empty() || number != jumps_.back().second + (row - jumps_.back().first))
    jumps_.emplace_back(row, number);
}

std::uint64_t Table::Counter::operator[](RowId row) const {
  const auto& [first, number] = *std::prev(
      std::ranges::upper_bound(jumps_, row, {}, [](const auto& jump) { return jump.first; }));
  return number + (row - first);
}

void Table::Texts::Add(RowId row, std::string_view text) {
  if (text.empty()) return;
  ends_.resize(row, bytes_.size());
  bytes_ += text;
  ends_.push_back(bytes_.size());
}

std::string_view Table::Texts::operator[](RowId row) const {
  if (row >= ends_.size()) return {};
  const std::size_t start = row == 0 ? 0 : ends_[row - 1];
  return std::string_view(bytes_).substr(start, ends_[row] - start);
}

RowId Table::AddRow(const RowInfo& info, Code filler) {
  const auto row = static_cast<RowId>(row_count());
  for (Column& column : columns_) column.Append(filler);
  labels_.Append(kUnknown);
  sequences_.Add(row, info.sequence);
  lines_.Add(row, info.line);
  if (info.weight != 1) {
    weights_.resize(row, 1);
    weights_.push_back(info.weight);
  }
  if (info.time != Time()) {
    times_.resize(row);
    times_.push_back(info.time);
  }
  trace_ids_.Add(row, info.trace_id);
  timings_.Add(row, info.timing);
  if (!info.origin.empty()) {
    origins_.Resize(row, kAbsent);
    origins_.Append(origins_.Encode(info.origin));
  }
  return row;
}

void Table::CompleteRows(std::size_t count, std::uint64_t first_line) {
  const auto first = static_cast<RowId>(row_count());
  sequences_.Add(first, first);
  lines_.Add(first, first_line);
  labels_.Resize(first + count, kUnknown);
  for (Column& column : columns_) column.Resize(row_count(), kUnknown);
}

RowInfo Table::info(RowId row) const {
  RowInfo info{.weight = weight(row),
               .sequence = sequences_[row],
               .time = time(row),
               .trace_id = trace_ids_[row],
               .line = lines_[row],
               .timing = timings_[row]};
  if (row < origins_.size() && origins_[row] != kAbsent) info.origin = origins_.text(origins_[row]);
  return info;
}

void Table::SetTraceIds(const Column& ids) {
  trace_ids_ = {};
  for (RowId row = 0; row < row_count(); ++row) {
    if (ids[row] >= kFirstValue) trace_ids_.Add(row, ids.text(ids[row]));
  }
}

void Table::SetSequences(const std::vector<std::uint64_t>& sequences) {
  sequences_ = {};
  for (RowId row = 0; row < row_count(); ++row) sequences_.Add(row, sequences[row]);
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
