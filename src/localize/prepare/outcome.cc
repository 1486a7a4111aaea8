#include "localize/prepare/outcome.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/failure_definition.h"
#include "localize/prepare/outcome_evidence.h"
#include "localize/prepare/row_outcomes.h"
#include "localize/prepare/verdict.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

using Verdicts = std::vector<RowVerdict>;

constexpr std::size_t kMaxListed = 12;

std::string ListValues(const Column& column) {
  std::vector<std::string> values;
  for (Code code = kFirstValue; code < column.code_count() && values.size() < kMaxListed; ++code) {
    values.push_back(Abbreviated(column.text(code)));
  }
  return Join(values, ", ");
}

bool HasFault(const Verdicts& verdicts) {
  return std::ranges::count(verdicts, RowVerdict::kFault) > 0;
}

Verdicts AllButCommonestFail(const Column& column) {
  const std::vector<std::size_t> counts = column.Counts();
  const auto commonest = std::max_element(counts.begin() + kFirstValue, counts.end());
  Verdicts verdicts = {RowVerdict::kNone, RowVerdict::kNone};
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const bool succeeds = EqualsIgnoringCase(
        column.text(code), column.text(static_cast<Code>(commonest - counts.begin())));
    verdicts.push_back(succeeds ? RowVerdict::kSuccess : RowVerdict::kFault);
  }
  return verdicts;
}

StatusOr<Verdicts> JudgeColumn(const Column& column, const LocalizeOptions& options,
                               Outcome& outcome) {
  if (!options.faults.empty()) {
    Verdicts verdicts = ChosenVerdicts(column, options.faults);
    if (HasFault(verdicts)) return verdicts;
    return BadInput(
        "--fault", fmt::format("no trace has {} = {}", column.name(), Join(options.faults, " or ")),
        fmt::format("choose among {}", ListValues(column)));
  }
  if (std::optional<Verdicts> verdicts = ReadVerdicts(column)) return *verdicts;
  if (ListsNoError(column)) return Verdicts{RowVerdict::kNone, RowVerdict::kSuccess};
  if (column.is_numeric() || column.code_count() > kFirstValue + 50) {
    return BadInput("--label", fmt::format("{} has too many values for an outcome", column.name()),
                    "name the failing ones with --fault, or choose another column");
  }
  outcome.guessed = column.code_count() > kFirstValue;
  return AllButCommonestFail(column);
}

void LabelFaultsOfOtherColumns(const RowSet& faults, const std::string& outcome,
                               PreparedTraces& traces) {
  Column& labels = traces.table.labels();
  double count = 0;
  faults.ForEach([&](RowId row) {
    if (labels[row] != kUnknown) return;
    if (!labels.Find("fault")) traces.fault_labels.emplace_back("fault");
    labels.Set(row, labels.Encode("fault"));
    ++count;
  });
  if (count > 0)
    traces.notes.push_back(fmt::format("Where {} says nothing, other columns show {}.", outcome,
                                       Counted(count, "fault")));
}

void KeepJudgedRows(const Column& outcomes, const Verdicts& verdicts,
                    const LocalizeOptions& options, PreparedTraces& traces) {
  const auto reason = [&](Code code) -> std::string {
    if (traces.source.from_spans() && options.label.empty())
      return options.failure.judges_root()
                 ? "a trace without its root span or another entry, which --failure any can judge"
                 : "a trace without a span to judge";
    return fmt::format("a row whose {} is {}, which is neither success nor fault", outcomes.name(),
                       code < kFirstValue ? "missing" : Abbreviated(outcomes.text(code)));
  };
  Table& table = traces.table;
  const RowOutcomes rows = JudgeEachRow(outcomes, verdicts, options, traces);
  std::size_t count = 0;
  traces.faults = RowSet(table.row_count());
  for (RowId row = 0; row < table.row_count(); ++row) {
    if (!rows.judged.Has(row)) {
      traces.source.skipped.Add(reason(outcomes[row]), traces.Identify(row));
      continue;
    }
    if (rows.faults.Has(row)) traces.faults.Add(count);
    ++count;
  }
  LabelFaultsOfOtherColumns(rows.faults, outcomes.name(), traces);
  traces.doubtful = static_cast<double>(rows.doubtful.Count());
  // A trace that does not reach the chosen service is none of the user's concern.
  if (!traces.source.from_spans() || options.failure.judges_root() || !options.label.empty())
    traces.source.skipped.CountLoss(
        traces.source.from_spans() ? "traces lack the span that says how they ended"
                                   : "rows say neither success nor failure in " + outcomes.name(),
        rows.unjudged.Count(), count + rows.unjudged.Count());
  if (count == table.row_count()) return;
  table = table.Select(rows.judged.ToVector());
  traces.faults.Shrink(count);
}

}  // namespace

Verdicts ChosenVerdicts(const Column& column, const std::vector<std::string>& faults) {
  Verdicts verdicts = {RowVerdict::kNone, RowVerdict::kNone};
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const bool fails = std::ranges::any_of(
        faults, [&](const std::string& fault) { return IsStatus(column.text(code), fault); });
    verdicts.push_back(fails ? RowVerdict::kFault : RowVerdict::kSuccess);
  }
  // A column that is filled in only on failure, such as an error type.
  const std::optional<Verdicts> read = ReadVerdicts(column);
  if (std::ranges::count(verdicts, RowVerdict::kSuccess) == 0 ||
      (read && (*read)[kAbsent] == RowVerdict::kSuccess)) {
    verdicts[kAbsent] = RowVerdict::kSuccess;
  }
  return verdicts;
}

StatusOr<std::size_t> ChooseOutcomeColumn(const LocalizeOptions& options,
                                          const PreparedTraces& traces) {
  const Table& table = traces.table;
  const std::string& named = options.label.empty() ? traces.source.outcome_column : options.label;
  if (!named.empty()) return FindColumn(named, "--label", table);

  std::optional<std::size_t> best;
  int best_rank = 0;
  bool best_has_named_fault = false;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    const Column& column = table.columns()[i];
    if (names.size() < kMaxListed) names.push_back(Abbreviated(column.name()));
    const int rank = OutcomeRank(column.name());
    const bool settled = options.faults.empty() || best_has_named_fault;
    if ((settled && rank < best_rank) || (rank == 0 && column.code_count() > kFirstValue + 5))
      continue;
    const bool has_named_fault = HasFault(ChosenVerdicts(column, options.faults));
    if (!has_named_fault && (best_has_named_fault || !ReadVerdicts(column))) continue;
    best_has_named_fault = has_named_fault;
    best = i;
    best_rank = rank;
  }
  if (best) return options.faults.empty() ? WeighOutcomeColumns(*best, traces) : *best;
  // An empty column of errors says that all went well, unless another may say more.
  const auto& columns = table.columns();
  const auto may_say_more = [](const Column& column) {
    return NamesWholeOutcome(column.name()) && OutcomeRank(column.name()) > 1 &&
           !ListsNoError(column);
  };
  if (const auto empty = std::ranges::find_if(columns, ListsNoError);
      empty != columns.end() && std::ranges::none_of(columns, may_say_more))
    return static_cast<std::size_t>(empty - columns.begin());
  return BadInput(
      traces.source.files.front().name,
      fmt::format("no column says which traces fail (the header starts {})", Join(names, ", ")),
      "name one with --label, and its failing values with --fault");
}

Status LabelRows(const LocalizeOptions& options, PreparedTraces& traces) {
  Table& table = traces.table;
  traces.trace_count = static_cast<double>(table.row_count());
  RETURN_IF_ERROR(ApplyFailureDefinition(options, traces));
  ASSIGN_OR_RETURN(const std::size_t index, ChooseOutcomeColumn(options, traces));
  traces.outcome.column = table.columns()[index].name();
  const Column outcomes = std::move(table.TakeColumns({traces.outcome.column}).front());
  ASSIGN_OR_RETURN(const Verdicts verdicts, JudgeColumn(outcomes, options, traces.outcome));

  Column labels(outcomes.name());
  std::vector<Code> label_of(verdicts.size(), kUnknown);
  if (!options.keep_classes) labels.Encode("success");
  for (Code code = kAbsent; code < verdicts.size(); ++code) {
    if (verdicts[code] == RowVerdict::kNone) continue;
    const bool fails = verdicts[code] == RowVerdict::kFault;
    const bool own_class = options.keep_classes && code != kAbsent;
    const std::string label = own_class ? outcomes.text(code) : fails ? "fault" : "success";
    if (fails && !labels.Find(label)) traces.fault_labels.push_back(label);
    if (fails) traces.outcome.failing.push_back(outcomes.text(code));
    label_of[code] = labels.Encode(label);
  }
  labels.AppendRecoded(outcomes, label_of);
  table.labels() = std::move(labels);

  if (traces.source.from_spans()) table.TakeColumns({std::string(kRootStatusColumn)});
  KeepJudgedRows(outcomes, verdicts, options, traces);
  if (!traces.source.from_spans())
    traces.trace_count = traces.weights_are_counts ? Weight(RowSet::Full(table.row_count()), table)
                                                   : static_cast<double>(table.row_count());
  return OkStatus();
}

}  // namespace tracelore
