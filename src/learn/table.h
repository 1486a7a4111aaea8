#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/string_pool.h"
#include "learn/column.h"

namespace tracelore {

// What a row carries beside its cells.
struct RowInfo {
  double weight = 1;           // How many requests the row stands for.
  std::uint64_t sequence = 0;  // Its place in the order of arrival.
  Time time;                   // The epoch if unknown.
  std::string_view trace_id;
  std::string_view origin;  // Where it failed, if that is known.
};

// Examples to learn from: attribute columns, and a label for each row. Rows can be appended at
// any time; codes keep their meaning.
class Table {
 public:
  std::size_t row_count() const { return weights_.size(); }
  std::vector<RowId> AllRows() const;

  // Appends a row whose cells are all `filler`, and whose label is unknown.
  RowId AddRow(const RowInfo& info = {}, Code filler = kUnknown);
  // The views dangle once the table changes.
  RowInfo info(RowId row) const;
  double weight(RowId row) const { return weights_[row]; }
  void SetTraceIds(const Column& ids);

  const std::vector<Column>& columns() const { return columns_; }
  Column& column(std::size_t index) { return columns_[index]; }
  std::optional<std::size_t> IndexOf(std::string_view name) const { return names_.Find(name); }
  const Column* Find(std::string_view name) const;
  // The index of the column. A new one holds `filler` in the rows so far.
  std::size_t AddColumn(std::string_view name, Code filler = kUnknown);
  // Adds or replaces a column that has a cell for every row.
  void PutColumn(Column column);
  // Removes the named columns, and returns them in the table's order.
  std::vector<Column> TakeColumns(const std::vector<std::string>& names);

  const Column& labels() const { return labels_; }
  Column& labels() { return labels_; }

  Table Select(const std::vector<RowId>& rows) const;

 private:
  std::vector<Column> columns_;
  StringPool names_;
  Column labels_;

  std::vector<double> weights_;
  std::vector<std::uint64_t> sequences_;
  std::vector<Time> times_;
  std::string trace_ids_;  // Back to back, since nearly all differ.
  std::vector<std::size_t> trace_id_ends_;
  Column origins_;
};

}  // namespace tracelore
