#include "watch/replay.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "base/work.h"

namespace tracelore {
namespace {

constexpr std::size_t kTracesInStep = 25;
constexpr Duration kTraceTime = Duration(std::chrono::seconds(1)) / 1500;
// Judging spans in larger groups costs less.
constexpr Duration kSpansStep = std::chrono::milliseconds(100);
constexpr std::size_t kMaxTracesInStep = 1000;

}  // namespace

void Replay::Advance(Time time, std::size_t traces, bool is_idle) {
  Watcher& watcher = keeper_.watcher();
  now_ = time != Time() ? std::max(now_, time)
                        : now_ + static_cast<Duration::rep>(traces) * kTraceTime;
  if (time != Time()) watcher.NoteClock();
  while (watcher.CloseTraces(now_)) continue;
  watcher.Tick(now_, is_idle);
  if (progress_ && watcher.knowledge().totals.judged >= next_progress_) {
    progress_("past " + Counted(static_cast<double>(next_progress_), "trace"));
    next_progress_ *= 2;
  }
  std::vector<std::pair<Look, std::optional<Running>*>> started;
  for (const Lane lane : kLanes) {
    std::optional<Running>& running = running_.at(static_cast<std::size_t>(lane));
    // Without a budget, the paper's platform waits for its learner.
    if (running && (running->end <= now_ || watcher.options().interval > 0)) {
      watcher.FinishLook(lane, running->result, running->cost, now_);
      running.reset();
    }
    if (std::optional<Look> look = watcher.StartLook(lane, now_, is_idle))
      started.emplace_back(*std::move(look), &running);
  }
  ParallelFor(started.size(), [&](std::size_t i) {
    const auto& [look, running] = started[i];
    const std::uint64_t before = counted_work;
    std::function<void(Time)> result = look();
    const Duration cost(counted_work - before);
    *running = {std::move(result), cost, now_ + cost};
  });
  for (const auto& [look, running] : started) {
    ++board_.looks;
    board_.learning_nanoseconds += (*running)->cost.count();
  }
  if (watcher.knowledge().ledger.changes.empty() && watcher.knowledge().slowdowns.changes.empty())
    return;
  keeper_.Publish();
  published_();
}

void Replay::PlayRows(Watcher::Rows& rows) {
  while (rows.taken < rows.packed.size()) {
    const std::size_t count = std::min(kTracesInStep, rows.packed.size() - rows.taken);
    const Time time = rows.packed[rows.taken + count - 1]->time;
    now_ = std::max(now_, time);
    keeper_.watcher().Take(rows, count, now_);
    Advance(time, count);
  }
}

Status Replay::PlaySpans(const SpanStore& spans) {
  std::vector<std::pair<Time, std::uint32_t>> ends;
  std::vector<const Span*> own;
  for (std::uint32_t trace = 0; trace < spans.trace_count(); ++trace) {
    spans.ListSpans(trace, own);
    ends.emplace_back(std::ranges::max(own, {}, &Span::end)->end, trace);
  }
  std::ranges::sort(ends);
  std::vector<std::uint32_t> step;
  Time start;
  for (const auto& [end, trace] : ends) {
    if (step.empty()) start = end;
    step.push_back(trace);
    const bool is_full =
        step.size() >= kMaxTracesInStep ||
        (step.size() >= kTracesInStep && (end == Time() || end - start >= kSpansStep));
    if (!is_full && trace != ends.back().second) continue;
    Advance(end, step.size());
    Arrival arrival = keeper_.Pack(spans, std::exchange(step, {}));
    keeper_.Accept(std::array{&arrival}, now_, [](Watcher::Rows&) {});
    RETURN_IF_ERROR(arrival.status);
    keeper_.Maintain(now_);
  }
  return OkStatus();
}

Status Replay::Play(const TraceData& data) {
  if (data.spans.span_count() > 0) return PlaySpans(data.spans);
  if (data.table.row_count() == 0) return OkStatus();
  Arrival arrival = keeper_.Pack(data);
  keeper_.Accept(std::array{&arrival}, now_, [&](Watcher::Rows& rows) { PlayRows(rows); });
  keeper_.Maintain(now_);
  return arrival.status;
}

Status Replay::Finish() {
  Watcher& watcher = keeper_.watcher();
  const std::size_t step = std::max(watcher.options().assembly.wait / 100, kSpansStep) / kTraceTime;
  while (watcher.assembler().waiting() > 0) Advance({}, step);
  Advance({}, 0, true);
  while (!watcher.IsCurrent()) Advance({}, kSpansStep / kTraceTime, true);
  keeper_.Publish();
  published_();
  return keeper_.Save(now_);
}

}  // namespace tracelore
