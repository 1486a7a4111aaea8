#include "localize/live/watcher.h"

#include <algorithm>
#include <numeric>

#include "base/mix.h"
#include "base/secrets/names.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/failure_definition.h"
#include "localize/prepare/row_outcomes.h"

namespace tracelore {
namespace {

constexpr std::size_t kLatestWatchedTraces = 12'000;
constexpr std::size_t kDigestBytes = 16 << 20;
constexpr std::size_t kKeptOutlines = 1000;
// Of the CPU for learning.
constexpr double kDeepPart = 0.25;
// Likewise. It is taken from the quick looks only where it is used.
constexpr double kSlowdownsPart = 0.25;

AssemblerOptions Assembly(const WatchOptions& options, EntryCensus& entries) {
  AssemblerOptions assembly = options.assembly;
  assembly.needs_root &= options.localize.failure.judges_root() && options.localize.label.empty();
  assembly.entries = &entries;
  return assembly;
}

double DeepShare(const WatchOptions& options) {
  return options.localize.method == "tree" ? 0 : kDeepPart * options.cpu_share;
}

}  // namespace

Watcher::Watcher(WatchOptions options, Knowledge knowledge)
    : options_(std::move(options)),
      known_(std::move(knowledge)),
      assembler_(Assembly(options_, known_.calls.entries), known_.seen),
      slow_tracker_(TrackSlowdowns(options_, known_)),
      lanes_{LaneState{Budget(options_.cpu_share - DeepShare(options_))},
             LaneState{Budget(DeepShare(options_))},
             LaneState{Budget(kSlowdownsPart * options_.cpu_share)}} {
  options_.localize.progress = nullptr;
  // The knowledge is saved whole, so it must fit in the store.
  known_.seen.capacity = std::min(SeenTraces().capacity, options_.max_bytes / 64);
  const std::size_t bytes = std::min(kDigestBytes, options_.max_bytes / 4);
  if (options_.localize.method == "tree") {
    known_.memory.Arrange(options_.window, options_.max_bytes, bytes);
    tracker_ = TrackByTrees(options_, known_);
  } else {
    known_.memory.Arrange(kLatestWatchedTraces, bytes, bytes);
    known_.pool.clear();
    tracker_ = TrackBySearch(options_, known_);
  }
}

bool Watcher::IsSecret(const std::string& name) const {
  if (!NamesSecret(KeyOf(name))) return false;
  std::vector<std::string> named = options_.localize.keep;
  named.push_back(options_.localize.label);
  return std::ranges::none_of(named, [&](const std::string& pattern) {
    return MatchesAny(name, {pattern, std::string(KeyOf(pattern))});
  });
}

Status Watcher::Expect(StreamContext::Kind kind) {
  StreamContext::Kind& own = known_.context.kind;
  if (own == StreamContext::Kind::kNone) own = kind;
  if (own == kind) return OkStatus();
  return absl::FailedPreconditionError(
      "spans and rows cannot be learned from together; run a watch with its own store for each");
}

StatusOr<Judged> Watcher::Judge(TraceData rows) {
  if (known_.context.kind == StreamContext::Kind::kSpans) return Expect(StreamContext::Kind::kRows);
  ASSIGN_OR_RETURN(Judged judged, JudgeRows(std::move(rows), options_.localize, known_.context));
  RETURN_IF_ERROR(Expect(StreamContext::Kind::kRows));
  return judged;
}

Watcher::Rows Watcher::Pack(Judged judged, Time now) {
  Table& table = judged.table;
  doubtful_ += static_cast<double>(judged.doubtful);
  known_.totals.traces += judged.split_off;
  std::vector<std::uint64_t> sequences(table.row_count());
  std::iota(sequences.begin(), sequences.end(), known_.totals.judged);
  table.SetSequences(sequences);
  if (!table.has_times() && options_.has_clock) table.SetTimes(std::vector(table.row_count(), now));
  std::vector<std::string> cells = known_.memory.columns.Pack(table);
  Rows rows;
  for (RowId row = 0; row < table.row_count(); ++row) {
    const RowInfo info = table.info(row);
    rows.packed.push_back(std::make_shared<const PackedRow>(
        PackedRow{Mix(StableHash(info.trace_id) + info.sequence), info.sequence, info.time,
                  info.weight, judged.faults.Has(row), std::string(info.trace_id),
                  std::move(cells[row]), std::string(info.timing)}));
  }
  rows.judged = std::make_shared<const Judged>(std::move(judged));
  return rows;
}

Watcher::Rows Watcher::Admit(Judged judged, Time now) {
  const Table& table = judged.table;
  lost_rows_.CountLoss("rows say neither success nor failure", judged.unjudged,
                       judged.unjudged + table.row_count());
  if (FindTraceIds(table) != nullptr) {
    RowSet fresh = RowSet::Full(table.row_count());
    for (RowId row = 0; row < table.row_count(); ++row) {
      const std::string_view id = table.info(row).trace_id;
      if (!id.empty() && !known_.seen.Add(StableHash(id))) fresh.Remove(row);
    }
    judged.Keep(fresh);
  }
  return Pack(std::move(judged), now);
}

void Watcher::Take(Rows& rows, std::size_t count, Time now) {
  const std::size_t first = rows.taken;
  rows.taken = std::min(first + count, rows.packed.size());
  if (first == rows.taken) return;
  Totals& totals = known_.totals;
  for (std::size_t row = first; row < rows.taken; ++row) {
    known_.memory.Add(rows.packed[row], now);
    totals.faults += rows.packed[row]->is_fault ? 1 : 0;
  }
  totals.judged += rows.taken - first;
  if (known_.context.kind == StreamContext::Kind::kRows) totals.traces += rows.taken - first;
  for (Tracker* tracker : {tracker_.get(), slow_tracker_.get()})
    tracker->Observe(rows.judged, first, rows.taken, now);
}

bool Watcher::CloseTraces(Time now) {
  Assembler::Closed closed = assembler_.Close(now);
  if (closed.is_empty) return false;
  known_.totals.traces += closed.traces;
  known_.totals.spans += closed.span_count;
  if (closed.span_count == 0) return true;
  Outlines outlines;
  StatusOr<Judged> judged =
      JudgeSpans(std::move(closed), options_.localize, known_.context, known_.calls, outlines);
  for (auto& outline : outlines) {
    auto& alike = outlines_.at(outline->is_fault ? 1 : 0);
    alike.push_back(std::move(outline));
    if (alike.size() > kKeptOutlines) alike.pop_front();
  }
  trouble_.Update(judged.status());
  if (!judged.ok()) return true;
  Rows rows = Pack(*std::move(judged), now);
  Take(rows, rows.packed.size(), now);
  return true;
}

void Watcher::Tick(Time now, bool is_idle) {
  known_.memory.Forget(now - options_.max_age, now);
  for (Tracker* tracker : {tracker_.get(), slow_tracker_.get()}) tracker->Tick(now, is_idle);
}

std::optional<Look> Watcher::StartLook(Lane lane, Time now, bool is_idle) {
  LaneState& state = lanes_.at(static_cast<std::size_t>(lane));
  const bool is_affordable = state.budget.Allows(now, is_idle) || options_.interval > 0;
  if (state.is_busy || !is_affordable || !TrackerOf(lane).WantsLook(lane, is_idle))
    return std::nullopt;
  state.is_busy = true;
  return TrackerOf(lane).StartLook(lane, is_idle);
}

void Watcher::FinishLook(Lane lane, const std::function<void(Time)>& result, Duration cost,
                         Time now) {
  LaneState& state = lanes_.at(static_cast<std::size_t>(lane));
  state.is_busy = false;
  state.budget.Charge(cost);
  if (lane == Lane::kSlowdowns) lanes_.front().budget.Charge(cost);
  result(now);
}

bool Watcher::IsCurrent() const {
  return std::ranges::none_of(lanes_, &LaneState::is_busy) &&
         std::ranges::none_of(kLanes,
                              [&](Lane lane) { return TrackerOf(lane).WantsLook(lane, true); });
}

std::string Watcher::Unjudged() const {
  const Totals& totals = known_.totals;
  if (totals.judged == 0) return "no trace has been judged yet";
  if (!CheckStatusCodes(options_.localize.failure, known_.context.has_status_codes != false).ok())
    return "no judged span has a status code";
  Skipped skipped = lost_rows_;
  if (options_.localize.failure.judges_root() && options_.localize.where.empty())
    skipped.CountLoss("traces lack the span that says how they ended",
                      totals.traces - std::min(totals.traces, totals.judged), totals.traces);
  if (std::string loss = skipped.HeavyLoss(); !loss.empty()) return loss;
  // The assembler does not know which traces --where selects.
  const std::size_t held = options_.localize.where.empty() ? assembler_.doubtful() : 0;
  return HiddenFailures(doubtful_ + static_cast<double>(held), static_cast<double>(totals.faults));
}

Outlines Watcher::LatestOutlines() const {
  Outlines all;
  for (const auto& alike : outlines_) all.insert(all.end(), alike.begin(), alike.end());
  return all;
}

std::vector<RuleChange> Watcher::TakeChanges() {
  std::vector<RuleChange> changes = std::exchange(known_.ledger.changes, {});
  std::ranges::move(std::exchange(known_.slowdowns.changes, {}), std::back_inserter(changes));
  for (RuleChange& change : changes) change.traces = known_.totals.traces;
  return changes;
}

}  // namespace tracelore
