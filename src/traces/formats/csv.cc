// A table with a row for each trace. An empty cell is absent, and "?" is unknown.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "traces/formats/csv_layout.h"
#include "traces/formats/csv_parser.h"
#include "traces/formats/csv_plain_rows.h"
#include "traces/formats/format.h"
#include "traces/formats/table_columns.h"

namespace tracelore {
namespace {

constexpr std::size_t kPieces = 4;
constexpr std::size_t kPieceBytes = 1 << 20;

bool IsCsv(std::string_view start) {
  static const RE2 markup(R"(^\s*(\{|\[\s*[{\["\]]|<[?!a-zA-Z]))", RE2::Latin1);
  return !RE2::PartialMatch(start, markup) && FindCsvLayout(start).has_value();
}

class CsvReader {
 public:
  CsvReader(std::string file, const CsvLayout& layout, TraceData& data)
      : file_(std::move(file)), layout_(layout), data_(data) {}

  Status ReadAll(Input& input) {
    CsvParser parser(layout_.separator, [&](const CsvRecord& record) { return Read(record); });
    for (bool more = true; more && !parser.is_runaway();) {
      ASSIGN_OR_RETURN(const std::string_view lines,
                       input.ReadLines(header_.empty() ? 0 : kPieces * kPieceBytes));
      more = !lines.empty();
      RETURN_IF_ERROR(header_.empty() ? parser.Feed(lines) : ReadPieces(lines, parser));
    }
    return parser.Finish(file_);
  }

  // Some writers drop empty cells at the end of a row. A lone short row at the end was cut off.
  Status CheckEnd() const {
    if (short_rows_ != 1 || last_length_ == header_.size() || last_is_prose_) return OkStatus();
    return WrongLength(last_line_, last_length_,
                       "the file looks cut off: copy it again, or remove this line");
  }

 private:
  Status ReadPieces(std::string_view lines, CsvParser& parser) {
    std::vector<std::string_view> pieces;
    while (!lines.empty()) {
      pieces.push_back(lines.substr(0, std::min(lines.find('\n', kPieceBytes), lines.size()) + 1));
      lines.remove_prefix(pieces.back().size());
    }
    while (plain_readers_.size() < pieces.size())
      plain_readers_.emplace_back(layout_.separator, header_);
    std::vector<char> is_plain(pieces.size());
    ParallelFor(pieces.size(),
                [&](std::size_t i) { is_plain[i] = plain_readers_[i].Read(pieces[i]) ? 1 : 0; });
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (is_plain[i] == 0 || parser.is_within_record()) {
        RETURN_IF_ERROR(parser.Feed(pieces[i]));
        continue;
      }
      parser.SkipLines(
          plain_readers_[i].AppendTo(data_.table, columns_, data_.RowAt(parser.line() + 1).line));
      last_length_ = header_.size();
    }
    return OkStatus();
  }

  Status Read(const CsvRecord& record) {
    if (record.line < layout_.header_line) return OkStatus();
    if (header_.empty()) {
      header_.assign(record.cells.begin(), record.cells.end());
      header_.resize(layout_.width);
      ASSIGN_OR_RETURN(columns_, AddHeader(header_, AtLine(file_, record.line), data_.table));
      return OkStatus();
    }
    const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
    if (std::ranges::none_of(record.cells, is_filled)) return OkStatus();
    const std::span cells = record.cells.first(std::min(record.cells.size(), header_.size()));
    if (cells[0].starts_with("# ") || std::ranges::equal(cells, header_)) {
      data_.skipped.Add("a comment or a repeated header", AtLine(file_, record.line));
      return OkStatus();
    }
    if (std::ranges::any_of(record.cells.subspan(cells.size()), is_filled)) {
      return WrongLength(record.line, record.cells.size(),
                         "name every column, and quote cells that contain the separator");
    }
    last_line_ = record.line;
    last_length_ = cells.size();
    if (cells.size() < header_.size()) ++short_rows_;
    return AddRow(cells, record.line);
  }

  Status WrongLength(std::size_t line, std::size_t cells, std::string_view remedy) const {
    return BadInput(AtLine(file_, line),
                    fmt::format("{} where the header on line {} has {}",
                                Counted(static_cast<double>(cells), "cell"), layout_.header_line,
                                header_.size()),
                    remedy);
  }

  Status AddRow(std::span<const std::string> cells, std::size_t line) {
    last_is_prose_ = cells.size() == 1 && (Contains(cells[0], " ") || Words(cells[0]).empty());
    if (last_is_prose_) {
      data_.skipped.Add("a note outside the table", AtLine(file_, line));
      return OkStatus();
    }
    const RowId row = data_.table.AddRow(data_.RowAt(line));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      Column& column = data_.table.column(columns_[i]);
      const std::string_view cell = i < cells.size() ? cells[i] : std::string_view();
      if (cell == "?") continue;
      const Code known_codes = column.code_count();
      column.Set(row, cell.empty() ? kAbsent : column.Encode(cell));
      if (column[row] == known_codes && !IsUtf8(cell)) return NotUtf8(AtLine(file_, line));
    }
    return OkStatus();
  }

  std::string file_;
  CsvLayout layout_;
  TraceData& data_;
  std::vector<std::string> header_;
  std::vector<std::size_t> columns_;
  std::vector<PlainRowReader> plain_readers_;
  std::size_t short_rows_ = 0;
  std::size_t last_line_ = 0;
  std::size_t last_length_ = 0;
  bool last_is_prose_ = false;
};

Status ReadCsv(Input& input, TraceData& data) {
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kSniffBytes));
  const CsvLayout layout = FindCsvLayout(start).value_or(CsvLayout());
  if (layout.header_is_data) {
    return BadInput(AtLine(input.name(), layout.header_line), "this row holds data, not a header",
                    "add a first line that names the columns");
  }
  CsvReader reader(input.name(), layout, data);
  RETURN_IF_ERROR(reader.ReadAll(input));
  return reader.CheckEnd();
}

}  // namespace

Status ReadCsvPart(Input& input, const CsvLayout& layout, TraceData& data) {
  return CsvReader(input.name(), layout, data).ReadAll(input);
}

const TraceFormat kCsv{"CSV", IsCsv, ReadCsv};

}  // namespace tracelore
