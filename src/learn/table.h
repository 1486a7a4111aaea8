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
  std::uint64_t sequence = 0;  // Its place in the order of arrival. Rows may share one.
  Time time;                   // The epoch if unknown.
  std::string_view trace_id;
  std::string_view origin;  // Where it failed, if that is known.
  std::uint64_t line = 0;   // Where a table holds it, counting on through all files.
  std::string_view timing;  // Where its time went, packed; empty if that is unknown.
};

// Examples to learn from: attribute columns, and a label for each row. Rows can be appended at
// any time; codes keep their meaning.
class Table {
 public:
  std::size_t row_count() const { return labels_.size(); }
  std::vector<RowId> AllRows() const;

  // Appends a row whose cells are all `filler`, and whose label is unknown.
  RowId AddRow(const RowInfo& info = {}, Code filler = kUnknown);
  // Makes rows of weight 1, from successive lines, of cells that were appended to some columns. The
  // other cells are unknown.
  void CompleteRows(std::size_t count, std::uint64_t first_line);
  // The views dangle once the table changes.
  RowInfo info(RowId row) const;
  double weight(RowId row) const { return row < weights_.size() ? weights_[row] : 1; }
  bool is_weighted() const { return !weights_.empty(); }
  Time time(RowId row) const { return row < times_.size() ? times_[row] : Time(); }
  bool has_times() const { return !times_.empty(); }
  std::uint64_t sequence(RowId row) const { return sequences_[row]; }
  std::string_view timing(RowId row) const { return timings_[row]; }
  bool has_timings() const { return !timings_.empty(); }
  // No later row may have one yet.
  void AddTiming(RowId row, std::string_view timing) { timings_.Add(row, timing); }

  // Each takes a value for every row.
  void SetTraceIds(const Column& ids);
  void SetWeights(std::vector<double> weights) { weights_ = std::move(weights); }
  void SetTimes(std::vector<Time> times) { times_ = std::move(times); }
  void SetSequences(const std::vector<std::uint64_t>& sequences);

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
  // Numbers that mostly count up by one, stored only where they do not.
  class Counter {
   public:
    void Add(RowId row, std::uint64_t number);
    std::uint64_t operator[](RowId row) const;

   private:
    std::vector<std::pair<RowId, std::uint64_t>> jumps_;
  };

  // A text for some rows. They lie back to back, since nearly all differ.
  class Texts {
   public:
    void Add(RowId row, std::string_view text);
    std::string_view operator[](RowId row) const;
    bool empty() const { return ends_.empty(); }

   private:
    std::string bytes_;
    std::vector<std::size_t> ends_;
  };

  std::vector<Column> columns_;
  StringPool names_;
  Column labels_;

  // The vectors end after the last row that differs from RowInfo's default.
  std::vector<double> weights_;
  std::vector<Time> times_;
  Texts trace_ids_;
  Texts timings_;
  Column origins_;
  Counter sequences_;
  Counter lines_;
};

}  // namespace tracelore
