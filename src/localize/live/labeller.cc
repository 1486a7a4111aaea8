#include "localize/live/labeller.h"

#include <algorithm>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/durations.h"
#include "localize/prepare/failure_definition.h"
#include "localize/prepare/missing_cells.h"
#include "localize/prepare/outcome.h"
#include "localize/prepare/partition.h"
#include "localize/prepare/row_outcomes.h"
#include "localize/prepare/selection.h"
#include "localize/prepare/timeline.h"
#include "localize/prepare/weights.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxOutcomes = 200;
constexpr std::size_t kMaxNames = 2000;
// Fewer rows are sorted by any time that they hold, such as when an account was opened.
constexpr std::size_t kRowsThatShowOrder = 20;

template <typename Item>
void Remember(std::set<Item>& names, std::set<Item>& more) {
  if (names.size() > kMaxNames) names.clear();
  names.merge(more);
}

// Values of earlier parts count too, so that each part is read as the whole stream would be.
StatusOr<std::vector<RowVerdict>> ReadOutcomes(Column column, const LocalizeOptions& options,
                                               std::vector<std::string>& earlier) {
  const Code own_codes = column.code_count();
  for (const std::string& value : earlier) column.Append(column.Encode(value));
  std::optional<std::vector<RowVerdict>> verdicts =
      options.faults.empty() ? ReadVerdicts(column) : ChosenVerdicts(column, options.faults);
  if (!verdicts && ListsNoError(column))
    return std::vector{RowVerdict::kNone, RowVerdict::kSuccess};
  if (!verdicts && own_codes == kFirstValue) return std::vector(kFirstValue, RowVerdict::kNone);
  if (!verdicts)
    return BadInput(column.name(), "its values do not say which traces fail",
                    "name the failing values with --fault");
  for (Code code = kFirstValue; code < own_codes && earlier.size() < kMaxOutcomes; ++code) {
    if ((*verdicts)[code] != RowVerdict::kNone &&
        std::ranges::count(earlier, column.text(code)) == 0)
      earlier.push_back(column.text(code));
  }
  return *std::move(verdicts);
}

bool ShowsFault(const Column& column) {
  const std::optional<std::vector<RowVerdict>> verdicts = ReadVerdicts(column);
  return verdicts && std::ranges::count(*verdicts, RowVerdict::kFault) > 0;
}

bool ShowsFault(const std::string& name, const std::vector<std::string>& values) {
  Column column(name);
  for (const std::string& value : values) column.Append(column.Encode(value));
  return ShowsFault(column);
}

Column TakeOutcomes(const std::string& name, Table& table) {
  const StatusOr<std::size_t> index = FindColumn(name, "", table);
  if (index.ok()) return table.TakeColumns({table.columns()[*index].name()}).front();
  Column absent(name);
  absent.Resize(table.row_count(), kAbsent);
  return absent;
}

// A part of a stream may lack the columns that the options name.
StatusOr<Judged> Label(PreparedTraces traces, const RowSet& wanted, const LocalizeOptions& options,
                       StreamContext& context) {
  Table& table = traces.table;
  const RowSet kept = wanted & PassingAll(options.where, table);
  if (!options.weight.empty() && FindColumn(options.weight, "", table).ok())
    RETURN_IF_ERROR(ApplyWeights(options, traces));
  std::string outcome = options.label.empty() ? traces.source.outcome_column : options.label;
  if (outcome.empty()) outcome = context.outcome_column;
  if (outcome.empty()) {
    ASSIGN_OR_RETURN(const std::size_t index, ChooseOutcomeColumn(options, traces));
    outcome = table.columns()[index].name();
  } else if (outcome == context.outcome_column && options.label.empty() &&
             !ShowsFault(outcome, context.outcomes)) {
    // The first rows may all have been healthy, and so have shown nothing.
    const StatusOr<std::size_t> index = ChooseOutcomeColumn(options, traces);
    if (index.ok() && table.columns()[*index].name() != outcome &&
        ShowsFault(table.columns()[*index])) {
      outcome = table.columns()[*index].name();
      context.outcomes.clear();
    }
  }
  const Column outcomes = TakeOutcomes(outcome, table);
  ASSIGN_OR_RETURN(const std::vector<RowVerdict> verdicts,
                   ReadOutcomes(outcomes, options, context.outcomes));
  if (traces.source.outcome_column.empty() && options.label.empty())
    context.outcome_column = outcome;
  context.steps.Merge(traces.source.steps);
  const RowOutcomes rows = JudgeEachRow(outcomes, verdicts, options, traces);
  table.TakeColumns({std::string(kRootStatusColumn), traces.time_column});
  for (const std::string& partition : options.partitions)
    ApplyPartition(partition, table).IgnoreError();

  Judged judged{std::move(table), rows.faults, rows.unjudged.CountShared(kept),
                rows.doubtful.CountShared(kept), traces.source.traces_split_off};
  judged.Keep(kept & rows.judged);
  return judged;
}

bool BeginsIn(const std::string& path, const std::string& origin) {
  const std::vector<std::string> lines = Split(path, "\n");
  return lines.size() > 1 && lines[lines.size() - 2] == origin;
}

}  // namespace

RowSet Judged::Matching(const Rule& rule) const {
  RowSet rows = RowSet::Full(table.row_count());
  for (const Condition& condition : rule.conditions) {
    if (condition.op != Op::kAbsent || table.Find(condition.attribute) != nullptr)
      rows &= Cover(condition, table);
  }
  const Column* paths = table.Find(kFailurePathColumn);
  if (rule.origin.empty() || paths == nullptr) return rows;
  Condition begins{paths->name(), Op::kIn};
  for (Code code = kFirstValue; code < paths->code_count(); ++code) {
    if (BeginsIn(paths->text(code), rule.origin)) begins.values.push_back(paths->text(code));
  }
  return rows & ((Reaching(rule.origin, table) - faults) | (Cover(begins, table) & faults));
}

void Judged::Keep(const RowSet& rows) {
  if (rows.Count() == table.row_count()) return;
  const std::vector<RowId> kept = rows.ToVector();
  RowSet kept_faults(kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (faults.Has(kept[i])) kept_faults.Add(i);
  }
  table = table.Select(kept);
  faults = std::move(kept_faults);
}

Status CheckForStreams(const LocalizeOptions& options) {
  if (!options.since.empty() || !options.until.empty() || !options.total.empty() ||
      !options.failures.empty())
    return BadInput("--since, --until, --total and --failures", "they do not apply to a stream",
                    "leave them out, or give the files to `tracelore localize`");
  if (options.failure.slower_than_percentile)
    return BadInput("--slower-than", "a percentile is not known before a stream ends",
                    "give a time, such as 500ms");
  for (const std::string& test : options.where) {
    Table table;
    table.AddColumn(TestedAttribute(test));
    RETURN_IF_ERROR(Passing(test, table).status());
  }
  for (const std::string& partition : options.partitions) {
    Table table;
    table.AddColumn(Trim(std::string_view(partition).substr(0, partition.rfind('='))));
    RETURN_IF_ERROR(ApplyPartition(partition, table).status());
  }
  return OkStatus();
}

StatusOr<Judged> JudgeRows(TraceData data, const LocalizeOptions& options, StreamContext& context) {
  RETURN_IF_ERROR(MakeRows(data, options));
  PreparedTraces traces{.table = std::exchange(data.table, {})};
  traces.source = std::move(data);
  if (context.kind == StreamContext::Kind::kNone && IsTableOfCounts(options, traces.table))
    return BadInput(traces.source.files.front().name, "these rows are counts, not single traces",
                    "give a table of counts to `tracelore localize`");
  OrderByTime(traces, traces.table.row_count() < kRowsThatShowOrder);
  TimeRows(options, traces);
  RETURN_IF_ERROR(ApplyFailureDefinition(options, traces));
  const RowSet all = RowSet::Full(traces.table.row_count());
  return Label(std::move(traces), all, options, context);
}

StatusOr<Judged> JudgeSpans(Assembler::Closed closed, const LocalizeOptions& options,
                            StreamContext& context, CallHistory& calls, Outlines& outlines) {
  TraceData data{.spans = std::move(closed.spans), .files = {{"spans"}}, .span_count = 1};
  // With too many attributes, the table still holds the first.
  MakeRows(data, options, &calls).IgnoreError();
  data.outcome_column = kRootStatusColumn;
  outlines = std::move(data.outlines);
  context.has_status_codes = context.has_status_codes.value_or(false) || data.has_status_codes;
  Remember(context.callee_addresses, data.callee_addresses);
  Remember(context.calls, data.calls);
  Remember(context.inner_columns, data.inner_columns);
  PreparedTraces traces{.table = std::exchange(data.table, {})};
  traces.source = std::move(data);
  RowSet own = RowSet::Full(traces.table.row_count());
  for (RowId row = 0; row < traces.table.row_count() && !closed.senders.empty(); ++row) {
    const std::string_view id = traces.table.info(row).trace_id;
    // What was split off a sender's trace has its id, and a number.
    if (closed.senders.contains(std::string(id.substr(0, id.find('#'))))) own.Remove(row);
  }
  return Label(std::move(traces), own, options, context);
}

PreparedTraces PrepareJudged(Judged judged, const LocalizeOptions& options,
                             const StreamContext& context) {
  PreparedTraces traces{.table = std::move(judged.table),
                        .faults = std::move(judged.faults),
                        .fault_labels = {"fault"},
                        .is_stream = true};
  Table& table = traces.table;
  const std::array labels = {table.labels().Encode("success"), table.labels().Encode("fault")};
  for (RowId row = 0; row < table.row_count(); ++row)
    table.labels().Set(row, labels[traces.faults.Has(row) ? 1 : 0]);
  traces.source = {.files = {{"the stream"}},
                   .span_count = context.kind == StreamContext::Kind::kSpans ? 1U : 0U,
                   .callee_addresses = context.callee_addresses,
                   .calls = context.calls,
                   .inner_columns = context.inner_columns,
                   .steps = context.steps};
  if (traces.source.from_spans()) {
    table.AddColumn(kFailurePathColumn);
    table.AddColumn(kFailureMessageColumn);
  }
  traces.kept = options.keep;
  for (const std::string& partition : options.partitions)
    traces.kept.emplace_back(Trim(std::string_view(partition).substr(0, partition.rfind('='))));
  DescribeLabelled(options, traces);
  ScreenLabelled(options, traces);
  return traces;
}

}  // namespace tracelore
