// Logs with a request on each line: those of web servers and proxies, and logfmt.
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

constexpr std::size_t kBytesAtOnce = 1 << 20;
// Looking a value up among more than so many misses the cache, so several wait for memory together.
constexpr std::size_t kManyValues = 4096;
constexpr std::size_t kWaitingCells = 32;

bool IsAccessLog(std::string_view start) {
  // The last line may be cut short.
  return !Trim(start).starts_with('{') &&
         LogLayout::Infer(
             start.substr(0, start.size() < kSniffBytes ? start.size() : start.rfind('\n')));
}

class LogReader {
 public:
  LogReader(LogLayout layout, TraceData& data)
      : layout_(std::move(layout)), data_(data), table_(data.table) {}

  Status ReadAll(Input& input, std::size_t line) {
    const LogLayout::Visit visit = std::bind_front(&LogReader::AddField, this);
    std::size_t unread = 0;
    for (const std::size_t first = line;;) {
      ASSIGN_OR_RETURN(std::string_view lines, input.ReadLines(kBytesAtOnce));
      if (lines.empty()) {
        data_.skipped.CountLoss("lines are not in the log's format", unread, line - first);
        return OkStatus();
      }
      while (!lines.empty()) {
        const std::string_view text = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), text.size() + 1));
        line_ = ++line;
        row_.reset();
        if (Trim(text).empty() || layout_.Read(text, visit)) continue;
        data_.skipped.Add("a line that is no request", AtLine(input.name(), line));
        // Proxies write other news between their requests, and that has no status.
        unread += Contains(text, " HTTP/") ? 1 : 0;
      }
      SetWaiting();
      if (table_.columns().size() > limits::kMaxColumns)
        return BadInput(AtLine(input.name(), line),
                        fmt::format("more than {} different fields", Grouped(limits::kMaxColumns)),
                        "keep ids out of the names of fields");
    }
  }

 private:
  enum class Form : std::uint8_t { kPlain, kRequest, kClient, kJoined };
  struct Field {
    Form form = Form::kPlain;
    std::vector<std::optional<std::size_t>> columns;
  };

  struct Cell {
    std::size_t column;
    RowId row;
    std::string_view value;
  };

  Field FieldNamed(std::string_view name) {
    Field field{name == "request"     ? Form::kRequest
                : name == "client"    ? Form::kClient
                : Contains(name, "/") ? Form::kJoined
                                      : Form::kPlain};
    for (const std::string& part : Split(name == "request" ? "method/path/protocol" : name, "/")) {
      const bool is_kept = part != "-" && table_.columns().size() <= limits::kMaxColumns;
      field.columns.push_back(is_kept ? std::optional(table_.AddColumn(part, kAbsent))
                                      : std::nullopt);
    }
    return field;
  }

  void Put(std::optional<std::size_t> index, std::string_view value) {
    if (!index || value.empty() || value == "-") return;
    Column& column = table_.column(*index);
    // For a proxy, a step that was never reached. No status then means that no answer was sent.
    if (value == "-1" && column.name() != "status") return;
    if (value == "-1") value = "0";
    if (column.code_count() < kManyValues) return Set({*index, *row_, value});
    column.Expect(value);
    waiting_.push_back({*index, *row_, value});
    if (waiting_.size() == kWaitingCells) SetWaiting();
  }

  void SetWaiting() {
    for (const Cell& cell : waiting_) Set(cell);
    waiting_.clear();
  }

  void Set(const Cell& cell) {
    const auto& [index, row, value] = cell;
    Column& column = table_.column(index);
    if (const std::optional<Code> known = column.Find(value)) return column.Set(row, *known);
    // A client may send any bytes, and logfmt escapes its quotes.
    column.Set(row, column.Encode(!IsUtf8(value)            ? "(not UTF-8)"
                                  : Contains(value, "\\\"") ? ReplaceAll(value, "\\\"", "\"")
                                                            : value));
  }

  void AddField(std::size_t number, std::string_view name, std::string_view value) {
    if (!row_) row_ = table_.AddRow(data_.RowAt(line_), kAbsent);
    if (number != LogLayout::kKeyed && number >= by_number_.size()) by_number_.resize(number + 1);
    Field& field = number == LogLayout::kKeyed
                       ? by_key_[absl::string_view(name.data(), name.size())]
                       : by_number_[number];
    if (field.columns.empty()) field = FieldNamed(name);
    // Its port is another for each connection.
    if (field.form == Form::kClient && Contains(value, "."))
      value = value.substr(0, value.rfind(':') > value.rfind('.') ? value.rfind(':') : value.npos);
    if (field.columns.size() == 1) return Put(field.columns[0], value);
    const char separator = field.form == Form::kRequest ? ' ' : '/';
    if (field.form == Form::kRequest && !Contains(value, " ")) return Put(field.columns[1], value);
    for (const std::optional<std::size_t> column : field.columns) {
      const std::string_view part = value.substr(0, value.find(separator));
      Put(column, part);
      value.remove_prefix(std::min(value.size(), part.size() + 1));
    }
  }

  LogLayout layout_;
  TraceData& data_;
  Table& table_;
  std::vector<Field> by_number_;
  absl::flat_hash_map<std::string, Field> by_key_;
  std::vector<Cell> waiting_;
  std::size_t line_ = 0;
  std::optional<RowId> row_;
};

Status ReadAccessLog(Input& input, TraceData& data) {
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kSniffBytes));
  ASSIGN_OR_RETURN(LogLayout layout, data.log_format.empty()
                                         ? LogLayout::Infer(start).value_or(LogLayout())
                                         : LogLayout::FromFormat(data.log_format));
  const std::size_t rows = data.table.row_count();
  RETURN_IF_ERROR(ReadLogPart(input, layout, 0, data));
  if (data.table.row_count() > rows || data.log_format.empty()) return OkStatus();
  return BadInput(AtLine(input.name(), 1), "no line fits --log-format",
                  "copy the log_format that this log was written with");
}

}  // namespace

Status ReadLogPart(Input& input, const LogLayout& layout, std::size_t lines_before,
                   TraceData& data) {
  return LogReader(layout, data).ReadAll(input, lines_before);
}

const TraceFormat kAccessLog{"access log", IsAccessLog, ReadAccessLog};

}  // namespace tracelore
