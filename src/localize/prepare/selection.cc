#include "localize/prepare/selection.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>

#include "base/secrets/hiding.h"
#include "base/text.h"
#include "learn/rule.h"
#include "localize/prepare/attribute_names.h"
#include "traces/time_column.h"

namespace tracelore {
namespace {

struct Spelling {
  std::string attribute;
  std::string symbol;
  std::string operand;
};

Spelling ReadTest(const std::string& test) {
  static const RE2 form(R"(\s*(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*)");
  Spelling parts;
  RE2::FullMatch(test, form, &parts.attribute, &parts.symbol, &parts.operand);
  parts.operand = AsInTraces(parts.attribute, parts.operand);
  return parts;
}

// Values match whatever their case, and an empty one stands for absence.
RowSet RowsWithOperand(const Column& column, const std::string& operand, const Table& table) {
  Condition listed{column.name(), operand.empty() ? Op::kAbsent : Op::kIn};
  const std::vector<std::string> wanted = Split(operand, ",");
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const std::string& text = column.text(code);
    const auto is_named = [&](const std::string& value) { return IsStatus(text, value); };
    if (is_named(operand) || std::ranges::any_of(wanted, is_named)) listed.values.push_back(text);
  }
  return Cover(listed, table);
}

// The last row that is not one of a few far ahead of the rest, whose clock is likely wrong.
RowId NewestRow(const Table& table, Duration age) {
  constexpr RowId kRowsForStray = 100;
  constexpr RowId kAlwaysStrays = 3;
  // A pause is no chance if it is so many times as long as those before it.
  constexpr int kLongPause = 50;
  // A shorter one takes little from the period.
  constexpr int kPartOfAge = 20;
  // One host with a wrong clock writes more rows, up to one in so many. Unlike the pauses between
  // nightly runs, the one before them is so many times as long as any other.
  constexpr RowId kRowsForSkewed = 5;
  constexpr int kUniquePause = 10;
  const auto last = static_cast<RowId>(table.row_count() - 1);
  const RowId strays = std::min(std::max(last / kRowsForStray, kAlwaysStrays), last / 4);
  Duration longest{};
  for (RowId row = 0; row < last; ++row) {
    const Duration pause = table.time(row + 1) - table.time(row);
    const bool is_unique = pause / kUniquePause > longest && last - row <= last / kRowsForSkewed;
    longest = std::max(longest, pause);
    if (row < last - strays && !is_unique) continue;
    const RowId earlier = std::min(row, kRowsForStray);
    const Duration usual = (table.time(row) - table.time(row - earlier)) / earlier;
    if (pause / kLongPause > usual && pause > age / kPartOfAge) return row;
  }
  return last;
}

}  // namespace

StatusOr<std::size_t> RowAt(const std::string& text, std::string_view option,
                            PreparedTraces& traces) {
  const Table& table = traces.table;
  if (!table.has_times()) {
    return BadInput(option, "the traces have no times",
                    "add a column named timestamp, or select with --where");
  }
  const std::vector<RowId> rows = table.AllRows();
  Time time;
  if (const auto age = ParseDuration(text)) {
    const RowId newest = NewestRow(table, *age);
    time = table.time(newest) - *age;
    if (newest < rows.back())
      traces.warnings.push_back(fmt::format(
          "{} counts back from {}, since only {} long after that, perhaps by a wrong clock.",
          option, FormatTimestamp(table.time(newest)),
          Counted(rows.back() - newest, "trace") +
              (rows.back() - newest == 1 ? " comes" : " come")));
  } else if (const std::optional<Time> given = ReadTime(text)) {
    time = *given;
  } else {
    return BadInput(option, fmt::format("'{}' is not a time", text),
                    "write 2024-05-01T10:00:00Z, or 30m for that long before the newest trace");
  }
  return std::ranges::lower_bound(rows, time, {}, [&](RowId row) { return table.time(row); }) -
         rows.begin();
}

StatusOr<RowSet> Passing(const std::string& test, const Table& table) {
  static const std::map<std::string, Op> comparisons = {
      {"<", Op::kBelow}, {"<=", Op::kAtMost}, {">", Op::kAbove}, {">=", Op::kAtLeast}};
  const auto [attribute, symbol, operand] = ReadTest(test);
  const auto comparison = comparisons.find(symbol);
  if (symbol.empty() || (comparison != comparisons.end() && !ParseNumber(operand))) {
    return BadInput(
        "--where", fmt::format("'{}' is not a test", test),
        "write ATTRIBUTE=VALUE,VALUE, or use != or a comparison with a number such as >=10");
  }
  ASSIGN_OR_RETURN(const std::size_t index, FindColumn(attribute, "--where", table));
  const Column& column = table.columns()[index];
  if (comparison != comparisons.end())
    return Cover(Condition{column.name(), comparison->second, {}, *ParseNumber(operand)}, table);
  const RowSet holding = RowsWithOperand(column, operand, table);
  return symbol == "!=" ? RowSet::Full(table.row_count()) - holding : holding;
}

RowSet PassingAll(const std::vector<std::string>& tests, const Table& table) {
  RowSet rows = RowSet::Full(table.row_count());
  for (const std::string& test : tests) {
    const Spelling parts = ReadTest(test);
    const bool passes_absence = (parts.symbol == "!=") != parts.operand.empty();
    rows &= Passing(test, table).value_or(passes_absence ? rows : RowSet(table.row_count()));
  }
  return rows;
}

std::string TestedAttribute(const std::string& test) { return ReadTest(test).attribute; }

Status SelectTraces(const LocalizeOptions& options, PreparedTraces& traces) {
  if (options.since.empty() && options.until.empty() && options.where.empty()) return OkStatus();
  Table& table = traces.table;
  const std::size_t count = table.row_count();
  RowSet rows = RowSet::Full(count);
  ASSIGN_OR_RETURN(const std::size_t first,
                   options.since.empty() ? 0 : RowAt(options.since, "--since", traces));
  ASSIGN_OR_RETURN(const std::size_t end,
                   options.until.empty() ? count : RowAt(options.until, "--until", traces));
  rows.KeepBetween(first, end);
  if (rows.empty()) {
    return BadInput(options.since.empty() ? "--until" : "--since", "no trace is in that period",
                    fmt::format("they run from {} to {}", FormatTimestamp(table.time(0)),
                                FormatTimestamp(table.time(count - 1))));
  }
  for (const std::string& test : options.where) {
    ASSIGN_OR_RETURN(const RowSet passing, Passing(test, table));
    rows &= passing;
    if (rows.empty())
      return BadInput("--where", fmt::format("no trace is left with {}", test),
                      "`tracelore inspect` lists the values");
  }
  traces.notes.push_back(fmt::format(
      "Selected {} of {}.", Grouped(static_cast<double>(rows.Count())),
      Counted(static_cast<double>(count), traces.source.from_spans() ? "trace" : "row")));
  table = table.Select(rows.ToVector());
  return OkStatus();
}

}  // namespace tracelore
