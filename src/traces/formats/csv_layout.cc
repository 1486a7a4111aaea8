#include "traces/formats/csv_layout.h"

#include <algorithm>
#include <map>
#include <vector>

#include "traces/formats/csv_parser.h"

namespace tracelore {
namespace {

struct RecordShape {
  std::size_t line = 0;
  std::size_t cells = 0;
  std::size_t width = 0;  // Up to the last cell with text.
  std::size_t filled = 0;
  bool starts_empty = false;
};

std::vector<RecordShape> Shapes(std::string_view start, char separator) {
  std::vector<RecordShape> shapes;
  Input sample = Input::FromText("", std::string(start));
  // The sample may end inside a quote.
  ForEachCsvRecord(sample, separator, [&](const CsvRecord& record) {
    RecordShape shape{record.line, record.cells.size(), 0, 0, record.cells[0].empty()};
    for (std::size_t i = 0; i < record.cells.size(); ++i) {
      if (record.cells[i].empty()) continue;
      ++shape.filled;
      shape.width = i + 1;
    }
    const bool is_comment = record.cells[0].starts_with("# ");
    if (shape.filled >= 2 && !is_comment) shapes.push_back(shape);
    return OkStatus();
  }).IgnoreError();
  return shapes;
}

// The commonest number of cells in a record, and how many records have it.
std::pair<std::size_t, std::size_t> CommonestLength(const std::vector<RecordShape>& shapes) {
  std::map<std::size_t, std::size_t, std::greater<>> records;
  for (const RecordShape& shape : shapes) ++records[shape.cells];
  return *std::ranges::max_element(records, {}, [](const auto& entry) { return entry.second; });
}

// The first record that names nearly all columns. Titles, notes and group headings name few.
const RecordShape& Header(const std::vector<RecordShape>& shapes, std::size_t length) {
  std::size_t fullest = 0;
  for (const RecordShape& shape : shapes) {
    if (shape.cells == length) fullest = std::max(fullest, shape.filled);
  }
  return *std::ranges::find_if(shapes, [&](const RecordShape& shape) {
    // A column of row numbers often has no name.
    const std::size_t named = shape.filled + (shape.starts_empty ? 1 : 0);
    return 4 * named > 3 * fullest;
  });
}

}  // namespace

std::optional<CsvLayout> FindCsvLayout(std::string_view start) {
  std::optional<CsvLayout> best;
  std::pair<std::size_t, std::size_t> best_regularity;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<RecordShape> shapes = Shapes(start, separator);
    if (shapes.empty()) continue;
    const auto [length, records] = CommonestLength(shapes);
    if (std::pair(records, length) <= best_regularity) continue;
    best_regularity = {records, length};
    const RecordShape& header = Header(shapes, length);
    best = {separator, header.line, header.width};
  }
  return best;
}

}  // namespace tracelore
