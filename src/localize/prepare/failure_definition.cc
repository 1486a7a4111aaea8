#include "localize/prepare/failure_definition.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "learn/statistics.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/durations.h"
#include "localize/prepare/verdict.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

constexpr const char* kDefinedOutcome = "defined outcome";
constexpr std::size_t kMaxListedChoices = 12;

Status CheckSpansWereJudged(const FailureDefinition& failure, const Table& table) {
  if (failure.judges_root() || table.Find(kRootStatusColumn)->code_count() > kFirstValue)
    return OkStatus();
  std::vector<std::string> choices;
  for (const Column& column : table.columns()) {
    if (KeyOf(column.name()) != (failure.operation.empty() ? "service.name" : "operation"))
      continue;
    for (Code code = kFirstValue; code < column.code_count() && choices.size() < kMaxListedChoices;
         ++code)
      choices.push_back(Abbreviated(column.text(code)));
  }
  return BadInput(failure.operation.empty() ? "--service" : "--operation", "no span has that name",
                  "there are " + Join(choices, ", "));
}

// The column with the shortest name that has one of the words, unless --label names one.
StatusOr<Column> MeasuredColumn(const LocalizeOptions& options, std::string_view option,
                                std::initializer_list<std::string_view> words, const Table& table) {
  if (!options.label.empty())
    return BadInput(option, "it cannot be combined with --label",
                    "use --fault for the failing values");
  const Column* best = nullptr;
  for (const Column& column : table.columns()) {
    if (HasWord(column.name(), words) &&
        (best == nullptr || column.name().size() < best->name().size()))
      best = &column;
  }
  if (best != nullptr) return *best;
  return BadInput(option, fmt::format("no column has '{}' in its name", *words.begin()),
                  "rename the column, or use --label and --fault");
}

template <typename Fails>
void Mark(const Column& column, Fails fails, Column& outcomes) {
  std::vector<std::optional<bool>> verdicts(kFirstValue);
  for (Code code = kFirstValue; code < column.code_count(); ++code) verdicts.push_back(fails(code));
  const Code success = outcomes.Encode("success");
  const Code fault = outcomes.Encode("fault");
  for (RowId row = 0; row < column.size(); ++row) {
    if (verdicts[column[row]] && outcomes[row] != fault)
      outcomes.Set(row, *verdicts[column[row]] ? fault : success);
  }
}

// Gives the test in words.
StatusOr<std::string> MarkSlow(const LocalizeOptions& options, PreparedTraces& traces,
                               std::string& used, Column& outcomes) {
  if (!options.label.empty())
    return BadInput("--slower-than", "it cannot be combined with --label",
                    "use --fault for the failing values");
  const std::optional<Durations> durations = ReadDurations(traces.table, traces.notes);
  if (!durations)
    return BadInput("--slower-than", "no column has 'duration' in its name, and times in it",
                    "rename the column, or use --label and --fault");
  std::optional<Duration> limit = options.failure.slower_than;
  if (!limit) {
    std::vector<Duration> all = {Duration()};
    for (RowId row = 0; row < outcomes.size(); ++row) {
      if ((*durations)[row]) all.push_back(*(*durations)[row]);
    }
    limit = QuantileOf(all, *options.failure.slower_than_percentile / 100);
  }
  Mark(
      durations->codes,
      [&](Code code) {
        const std::optional<Duration>& duration = durations->by_code[code];
        return duration ? std::optional(*duration > *limit) : std::nullopt;
      },
      outcomes);
  used = durations->column;
  return fmt::format("{}, read in {}, is over {} ms", used, durations->unit, Milliseconds(*limit));
}

Status DefineForTable(const LocalizeOptions& options, PreparedTraces& traces) {
  const FailureDefinition& failure = options.failure;
  Table& table = traces.table;
  Column outcomes(kDefinedOutcome);
  outcomes.Resize(table.row_count(), kUnknown);
  std::vector<std::string> tests;
  std::vector<std::string> used;
  if (!failure.statuses.empty()) {
    ASSIGN_OR_RETURN(const Column codes,
                     MeasuredColumn(options, "--status", {"status", "statuscode", "code"}, table));
    const auto is_listed = [&](Code code) {
      return std::ranges::any_of(failure.statuses, [&](const std::string& wanted) {
        return IsStatus(codes.text(code), wanted);
      });
    };
    Mark(codes, is_listed, outcomes);
    tests.push_back(
        fmt::format("{} is {}", used.emplace_back(codes.name()), Join(failure.statuses, " or ")));
  }
  if (failure.uses_time()) {
    ASSIGN_OR_RETURN(tests.emplace_back(),
                     MarkSlow(options, traces, used.emplace_back(), outcomes));
  }
  // Another outcome column would restate this one.
  for (const Column& column : table.columns()) {
    if (IsOneOf(Lower(column.name()), {"result", "outcome"})) used.push_back(column.name());
  }
  table.TakeColumns(used);
  table.PutColumn(std::move(outcomes));
  traces.source.outcome_column = kDefinedOutcome;
  traces.outcome.definition = Join(tests, " or ");
  return OkStatus();
}

}  // namespace

Status CheckStatusCodes(const FailureDefinition& failure, bool has_status_codes) {
  if (failure.statuses.empty() || has_status_codes) return OkStatus();
  return BadInput("--status", "no judged span has an HTTP or gRPC status code",
                  "leave it out, or judge other spans with --service or --failure any");
}

Status ApplyFailureDefinition(const LocalizeOptions& options, PreparedTraces& traces) {
  const FailureDefinition& failure = options.failure;
  if (traces.source.from_spans()) {
    if (options.label.empty() && options.faults.empty())
      traces.outcome.definition = failure.Describe();
    RETURN_IF_ERROR(CheckSpansWereJudged(failure, traces.table));
    return CheckStatusCodes(failure, traces.source.has_status_codes);
  }
  if (!failure.judges_root()) {
    return BadInput(failure.any_span          ? "--failure"
                    : failure.service.empty() ? "--operation"
                                              : "--service",
                    "a table has no spans to choose among", "select its rows with --where");
  }
  if (!failure.uses_status()) return DefineForTable(options, traces);
  const auto may_say = [](const Column& column) {
    return OutcomeRank(column.name()) > 0 || ReadVerdicts(column);
  };
  if (traces.durations.empty() || !options.label.empty() || !options.faults.empty() ||
      !traces.source.outcome_column.empty() || std::ranges::any_of(traces.table.columns(), may_say))
    return OkStatus();
  // Such a table is about time alone.
  Column outcomes(kDefinedOutcome);
  outcomes.Resize(traces.table.row_count(), outcomes.Encode("success"));
  traces.table.PutColumn(std::move(outcomes));
  traces.source.outcome_column = kDefinedOutcome;
  traces.outcome.is_unsaid = true;
  return OkStatus();
}

}  // namespace tracelore
