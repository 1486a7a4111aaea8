#include "localize/prepare/weights.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/values.h"
#include "localize/prepare/verdict.h"

namespace tracelore {
namespace {

using ColumnNames = std::initializer_list<std::string_view>;

constexpr double kMaxWeight = 1e15;
constexpr double kGridSparseness = 6;

// Whether the name has one of the words, and otherwise only words about counting.
bool NamesCountOf(std::string_view name, ColumnNames subjects) {
  return HasWord(name, subjects) && std::ranges::all_of(Words(name), [&](const std::string& word) {
           return IsOneOf(word, subjects) ||
                  IsOneOf(word, {"total", "count", "cnt", "n", "num", "number", "of", "sum",
                                 "request", "requests", "calls", "traces", "runs"});
         });
}

bool NamesTotal(std::string_view name) {
  return NamesCountOf(name, {"total", "count", "cnt", "n", "requests", "calls", "traces", "runs",
                             "volume", "hits"});
}
bool NamesFailures(std::string_view name) {
  return NamesCountOf(
      name, {"failures", "failure", "failed", "fails", "errors", "error", "faults", "fault"});
}
bool NamesSuccesses(std::string_view name) {
  return NamesCountOf(name, {"successes", "success", "succeeded", "successful", "passed", "ok"});
}

// The number in each row; NaN where there is none.
std::vector<double> NumbersOfCodes(const Column& column) {
  Column numeric = column;
  std::vector<std::string> unshown_notes;
  ReadAsNumbers(numeric, true, unshown_notes);
  std::vector<double> numbers;
  for (RowId row = 0; row < column.size(); ++row) {
    const Code code = numeric[row];
    numbers.push_back(code >= kFirstValue      ? ParseNumber(numeric.text(code)).value_or(NAN)
                      : column[row] == kAbsent ? 0
                                               : NAN);
  }
  return numbers;
}

StatusOr<const Column*> Choose(const std::string& name, std::string_view option,
                               bool (*fits)(std::string_view), const Table& table) {
  if (!name.empty()) {
    ASSIGN_OR_RETURN(const std::size_t index, FindColumn(name, option, table));
    return &table.columns()[index];
  }
  const auto found = std::ranges::find_if(
      table.columns(), [&](const Column& column) { return fits(column.name()); });
  return found == table.columns().end() ? nullptr : &*found;
}

struct Counts {
  std::vector<double> totals;
  std::vector<double> failures;
  std::vector<std::string> columns;  // That of the failures first.
};

// Without flags, numbers beside an outcome column are inputs, and so is a flag of 0 or 1.
bool LookLikeCounts(const Counts& counts, const Table& table) {
  const auto is_outcome = [&](const Column& column) {
    return std::ranges::count(counts.columns, column.name()) == 0 &&
           OutcomeRank(column.name()) > 4 && ReadVerdicts(column);
  };
  const auto exceeds_one = [](double count) { return count > 1; };
  return std::ranges::none_of(table.columns(), is_outcome) &&
         std::ranges::any_of(counts.totals, exceeds_one) &&
         (std::ranges::any_of(counts.failures, exceeds_one) ||
          HasWord(counts.columns[0], {"failures", "faults", "errors", "count"}));
}

StatusOr<std::optional<Counts>> FindCounts(const LocalizeOptions& options, const Table& table) {
  const bool is_asked = !options.failures.empty() || !options.total.empty();
  if (!is_asked && (!options.label.empty() || !options.weight.empty())) return std::nullopt;
  ASSIGN_OR_RETURN(const Column* failures,
                   Choose(options.failures, "--failures", NamesFailures, table));
  ASSIGN_OR_RETURN(const Column* total, Choose(options.total, "--total", NamesTotal, table));
  ASSIGN_OR_RETURN(const Column* successes, Choose("", "", NamesSuccesses, table));
  if (failures == nullptr || (total == nullptr && successes == nullptr)) {
    if (options.failures.empty()) return std::nullopt;
    return BadInput("--failures", "no column holds the total", "name it with --total");
  }
  Counts counts{NumbersOfCodes(total != nullptr ? *total : *successes),
                NumbersOfCodes(*failures),
                {failures->name()}};
  if (total == nullptr)
    std::ranges::transform(counts.totals, counts.failures, counts.totals.begin(), std::plus());
  for (const Column* column : {total, successes}) {
    if (column != nullptr) counts.columns.push_back(column->name());
  }
  if (options.failures.empty() && !LookLikeCounts(counts, table)) return std::nullopt;
  return counts;
}

// Rows of the same time share a sequence number, since their requests were interleaved.
void MarkAsCounts(PreparedTraces& traces) {
  Table& table = traces.table;
  std::vector<std::uint64_t> periods(table.row_count());
  for (RowId row = 1; row < periods.size(); ++row)
    periods[row] = periods[row - 1] + (table.time(row) != table.time(row - 1) ? 1 : 0);
  table.SetSequences(periods);
  traces.weights_are_counts = true;
}

bool IsSumRow(const Table& table, RowId row) {
  const Column& first = table.columns().front();
  return row + 1 == table.row_count() && first[row] >= kFirstValue &&
         IsOneOf(Lower(first.text(first[row])), {"total", "sum", "grand total", "totals"});
}

Status SplitCounts(const Counts& counts, PreparedTraces& traces) {
  Table& table = traces.table;
  std::vector<RowId> rows;
  std::vector<double> weights;
  Column outcomes(counts.columns[0]);
  const auto is_unread = [](double count) { return std::isnan(count); };
  traces.source.skipped.CountLoss("rows have no counts",
                                  std::max(std::ranges::count_if(counts.totals, is_unread),
                                           std::ranges::count_if(counts.failures, is_unread)),
                                  table.row_count());
  for (RowId row = 0; row < table.row_count(); ++row) {
    const double total = counts.totals[row];
    const double failures = counts.failures[row];
    if (std::isnan(total + failures) || IsSumRow(table, row)) {
      traces.source.skipped.Add("a row without counts, or a sum",
                                traces.source.Place(table.info(row).line));
      continue;
    }
    if (failures < 0 || failures > total || total > kMaxWeight) {
      return BadInput(traces.source.Place(table.info(row).line),
                      fmt::format("{} failures in a total of {}", failures, total),
                      "correct the row, or name the columns with --total and --failures");
    }
    for (const auto& [weight, outcome] :
         {std::pair(failures, "fault"), {total - failures, "success"}}) {
      if (weight == 0) continue;
      rows.push_back(row);
      weights.push_back(weight);
      outcomes.Append(outcomes.Encode(outcome));
    }
  }
  if (rows.empty())
    return BadInput(traces.source.files.front().name, "no row counts a request",
                    "check --total and --failures");
  table.TakeColumns(counts.columns);
  table = table.Select(rows);
  table.SetWeights(std::move(weights));
  table.PutColumn(std::move(outcomes));
  traces.source.outcome_column = counts.columns[0];
  traces.outcome.definition = fmt::format("the column {} counts it", counts.columns[0]);
  MarkAsCounts(traces);
  return OkStatus();
}

// Several services may record the weight. The first that does counts.
StatusOr<std::vector<double>> TakeWeights(const std::string& name, std::string_view option,
                                          PreparedTraces& traces) {
  Table& table = traces.table;
  std::vector<std::string> names;
  for (const Column& column : table.columns()) {
    if (MatchesAny(column.name(), {name})) names.push_back(column.name());
  }
  if (names.empty()) {
    ASSIGN_OR_RETURN(const std::size_t index, FindColumn(name, option, table));
    names = {table.columns()[index].name()};
  }
  std::vector<double> weights(table.row_count());
  for (const Column& column : table.TakeColumns(names)) {
    const std::vector<double> numbers = NumbersOfCodes(column);
    for (RowId row = 0; row < weights.size(); ++row) {
      if (column[row] < kFirstValue || weights[row] > 0) continue;
      if (std::isnan(numbers[row]) || numbers[row] <= 0 || numbers[row] > kMaxWeight) {
        return BadInput(traces.Identify(row),
                        fmt::format("the weight '{}' is not a positive number",
                                    Abbreviated(column.text(column[row]))),
                        fmt::format("correct it, or give {} another column", option));
      }
      weights[row] = numbers[row];
    }
  }
  std::ranges::replace(weights, 0, 1);
  return weights;
}

// What GROUP BY gives: a count beside nearly every combination of the other columns, each once.
std::string GroupCount(const Table& table) {
  const auto count = std::ranges::find_if(
      table.columns(), [](const Column& column) { return NamesTotal(column.name()); });
  if (count == table.columns().end() || table.columns().size() < 3) return "";
  double combinations = 1;
  for (const Column& column : table.columns())
    combinations *= &column == &*count ? 1
                                       : column.code_count() - kFirstValue +
                                             (column.Counts()[kAbsent] > 0 ? 1 : 0);
  if (combinations > kGridSparseness * static_cast<double>(table.row_count())) return "";
  std::set<std::vector<Code>> seen;
  for (RowId row = 0; row < table.row_count(); ++row) {
    std::vector<Code> cells;
    for (const Column& column : table.columns())
      cells.push_back(&column == &*count ? kUnknown : column[row]);
    if (!seen.insert(std::move(cells)).second) return "";
  }
  const std::vector<double> counts = NumbersOfCodes(*count);
  return std::ranges::all_of(counts, [](double number) { return number >= 1; }) ? count->name()
                                                                                : "";
}

// A sampler records its rate, and keeps some traffic whole. A rate of audio samples is never 1.
std::string SampleRate(const Table& table) {
  static const RE2 rate("sampl(e|ing)(rate|probability|weight)$");
  for (const Column& column : table.columns()) {
    if (!RE2::PartialMatch(Join(Words(KeyOf(column.name())), ""), rate)) continue;
    const std::vector<double> numbers = NumbersOfCodes(column);
    const auto is_sound = [](double number) { return number >= 0 && number <= kMaxWeight; };
    if (std::ranges::all_of(numbers, is_sound) && !column.Find("0") &&
        std::ranges::count(numbers, 1.0) > 0 && column.code_count() > kFirstValue + 1)
      return std::string(KeyOf(column.name()));
  }
  return "";
}

void WarnOfSampling(PreparedTraces& traces) {
  const std::size_t weighted = traces.source.traces_with_weights;
  if (traces.table.is_weighted() && weighted > 0)
    traces.notes.emplace_back("Rates and counts use the sampling weights in the trace state.");
  for (const Column& column : traces.table.columns()) {
    if (weighted > 0 || !NamesSampling(column.name()) ||
        std::ranges::max(column.Counts()) == column.size())
      continue;
    traces.warnings.push_back(
        fmt::format("{} suggests uneven sampling, which can make healthy traffic look guilty. Give "
                    "the weights with --weight.",
                    column.name()));
    return;
  }
}

}  // namespace

bool IsTableOfCounts(const LocalizeOptions& options, const Table& table) {
  return FindCounts(options, table).value_or(std::nullopt).has_value();
}

Status ApplyWeights(const LocalizeOptions& options, PreparedTraces& traces) {
  if (!traces.source.from_spans() && traces.source.outcome_column.empty()) {
    ASSIGN_OR_RETURN(const std::optional<Counts> counts, FindCounts(options, traces.table));
    if (counts) return SplitCounts(*counts, traces);
  }
  std::string name = options.total.empty() ? options.weight : options.total;
  if (name.empty() && !traces.source.from_spans() && traces.source.outcome_column.empty())
    name = GroupCount(traces.table);
  if (name.empty() && traces.source.traces_with_weights == 0) name = SampleRate(traces.table);
  if (name.empty()) {
    WarnOfSampling(traces);
    return OkStatus();
  }
  ASSIGN_OR_RETURN(std::vector<double> weights,
                   TakeWeights(name, options.total.empty() ? "--weight" : "--total", traces));
  const bool are_counts = !options.total.empty() || NamesTotal(name);
  const bool are_chances =
      !are_counts && std::ranges::max(weights) <= 1 && std::ranges::min(weights) < 1;
  for (double& weight : weights) weight = are_chances ? std::min(1 / weight, kMaxWeight) : weight;
  traces.table.SetWeights(std::move(weights));
  if (are_counts) MarkAsCounts(traces);
  traces.notes.push_back(fmt::format("Rates and counts are weighted by {}{}.",
                                     are_chances ? "the inverse of " : "", name));
  return OkStatus();
}

}  // namespace tracelore
