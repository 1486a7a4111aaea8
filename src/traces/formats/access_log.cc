// Logs with a request on each line: those of web servers and proxies, and logfmt.
#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <array>

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

// So many fit in the cache with their cells, which are set a column at a time.
constexpr std::size_t kBytesAtOnce = 1 << 18;
// Looking a value up may miss the cache, so several wait for memory together.
constexpr std::size_t kCellsAtOnce = 32;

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

  // The cells of one column that are yet to be set.
  struct Waiting {
    std::vector<RowId> rows;
    std::vector<std::string_view> values;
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
    // For a proxy, a step that was never reached. No status then means that no answer was sent.
    if (value == "-1" && table_.column(*index).name() != "status") return;
    if (*index >= waiting_.size()) waiting_.resize(*index + 1);
    waiting_[*index].rows.push_back(*row_);
    waiting_[*index].values.push_back(value == "-1" ? "0" : value);
  }

  void SetWaiting() {
    ParallelFor(waiting_.size(), [&](std::size_t i) { Set(waiting_[i], table_.column(i)); });
  }

  static void Set(Waiting& cells, Column& column) {
    std::array<Code, kCellsAtOnce> codes{};
    for (std::size_t start = 0; start < cells.rows.size(); start += kCellsAtOnce) {
      const std::size_t count = std::min(kCellsAtOnce, cells.rows.size() - start);
      const auto values = std::span(cells.values).subspan(start, count);
      column.FindAll(values, std::span(codes).first(count));
      for (std::size_t i = 0; i < count; ++i)
        column.Set(cells.rows[start + i],
                   codes[i] != kUnknown ? codes[i] : Encode(values[i], column));
    }
    cells.rows.clear();
    cells.values.clear();
  }

  // A client may send any bytes, and logfmt escapes its quotes.
  static Code Encode(std::string_view value, Column& column) {
    if (!IsUtf8(value)) return column.Encode("(not UTF-8)");
    return Contains(value, "\\\"") ? column.Encode(ReplaceAll(value, "\\\"", "\""))
                                   : column.Encode(value);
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
  std::vector<Waiting> waiting_;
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
