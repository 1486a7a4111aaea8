#include "traces/formats/csv_layout.h"

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.h"
#include "traces/formats/csv_parser.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxTitles = 4;
constexpr int kMaxRepeatedHeaders = 40;
constexpr std::size_t kTellingRows = 10;
constexpr std::size_t kComparedRows = 200;

struct RecordShape {
  std::size_t line = 0;
  std::size_t cells = 0;
  std::size_t width = 0;  // Up to the last cell with text.
  std::size_t filled = 0;
  bool starts_empty = false;
  std::vector<std::string> texts;
};

std::vector<RecordShape> Shapes(std::string_view start, char separator) {
  std::vector<RecordShape> shapes;
  CsvParser parser(separator, [&](const CsvRecord& record) {
    RecordShape shape{
        record.line, record.cells.size(),     0,
        0,           record.cells[0].empty(), {record.cells.begin(), record.cells.end()}};
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      if (record.cells[i].empty()) continue;
      ++shape.filled;
      shape.width = i + 1;
    }
    const bool is_comment = record.cells[0].starts_with("# ");
    if (shape.filled >= 2 && !is_comment) shapes.push_back(std::move(shape));
    return OkStatus();
  });
  parser.Feed(start).IgnoreError();
  return shapes;
}

// The commonest number of cells in a record, and how many records have it.
std::pair<std::size_t, std::size_t> CommonestLength(const std::vector<RecordShape>& shapes) {
  std::map<std::size_t, std::size_t, std::greater<>> records;
  for (const RecordShape& shape : shapes) ++records[shape.cells];
  return *std::ranges::max_element(records, {}, [](const auto& entry) { return entry.second; });
}

// How the cells of a record compare with the columns below it.
class Likeness {
 public:
  Likeness(const std::vector<RecordShape>& shapes, std::size_t index) : own_(shapes[index].texts) {
    if (index + kTellingRows >= shapes.size()) return;
    columns_ = own_.size();
    int repeats = 0;
    for (std::size_t row = index + 1; row < std::min(shapes.size(), index + kComparedRows); ++row) {
      if (shapes[row].texts != own_ || ++repeats > kMaxRepeatedHeaders)
        below_.push_back(&shapes[row].texts);
    }
  }

  // Numbers, and cells that occur again in their column.
  std::size_t Recurring() const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < columns_; ++column) {
      const std::string& cell = own_[column];
      const auto repeats = [&](const auto* row) {
        return column < row->size() && (*row)[column] == cell;
      };
      if (!cell.empty() && (ParseNumber(cell) || std::ranges::any_of(below_, repeats))) ++count;
    }
    return count;
  }

  // Cells above numbers, or above values that all recur.
  std::size_t AboveRegular() const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < columns_; ++column) {
      std::map<std::string_view, int> counts;
      for (const auto* row : below_) {
        if (column < row->size() && !(*row)[column].empty()) ++counts[(*row)[column]];
      }
      const auto is_regular = [](const auto& entry) {
        return entry.second > 1 || ParseNumber(entry.first);
      };
      if (!counts.empty() && std::ranges::all_of(counts, is_regular)) ++count;
    }
    return count;
  }

 private:
  const std::vector<std::string>& own_;
  std::size_t columns_ = 0;
  std::vector<const std::vector<std::string>*> below_;
};

std::ptrdiff_t ProseMarks(const RecordShape& shape) {
  return std::ranges::count_if(Join(shape.texts, ""), [](char c) {
    return Contains(" :0123456789", {&c, 1});
  });
}

// The first record that names nearly all columns, since titles and group headings name few. But a
// title can have as many commas as a row, so a later record wins if it is clearly not data.
std::size_t FindHeaderRecord(const std::vector<RecordShape>& shapes, std::size_t length) {
  std::size_t fullest = 0;
  for (const RecordShape& shape : shapes) {
    if (shape.cells == length) fullest = std::max(fullest, shape.filled);
  }
  const auto names_all = [&](const RecordShape& shape) {
    // A column of row numbers often has no name.
    return 4 * (shape.filled + (shape.starts_empty ? 1 : 0)) > 3 * fullest;
  };
  const std::size_t first = std::ranges::find_if(shapes, names_all) - shapes.begin();
  for (std::size_t later = std::min(first + kMaxTitles, shapes.size() - 1); later > first;
       --later) {
    if (shapes[later].filled != fullest || ProseMarks(shapes[later]) >= ProseMarks(shapes[first]))
      continue;
    const Likeness likeness(shapes, later);
    if (likeness.Recurring() == 0 && likeness.AboveRegular() >= 2) return later;
  }
  return first;
}

}  // namespace

std::optional<CsvLayout> FindCsvLayout(std::string_view start) {
  start = start.substr(0, kSniffBytes);
  std::optional<CsvLayout> best;
  std::pair<std::size_t, std::size_t> best_regularity;
  for (const char separator : {',', ';', '\t', '|'}) {
    if (start.find(separator) == std::string_view::npos) continue;
    const std::vector<RecordShape> shapes = Shapes(start, separator);
    if (shapes.empty()) continue;
    const auto [length, records] = CommonestLength(shapes);
    if (std::pair(records, length) <= best_regularity) continue;
    best_regularity = {records, length};
    const std::size_t header = FindHeaderRecord(shapes, length);
    best = {separator, shapes[header].line, shapes[header].width,
            2 * Likeness(shapes, header).Recurring() > length};
  }
  return best;
}

}  // namespace tracelore
