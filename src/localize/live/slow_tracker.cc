// Looks for slowdowns after an alarm and now and then, and follows each one on every trace.
#include <algorithm>

#include "localize/live/time_alarm.h"
#include "localize/live/tracker.h"
#include "localize/slow/slowdowns.h"

namespace tracelore {
namespace {

using RuleEnd = TrackedRule::End;

// Looks repeat, so each must be that much surer.
constexpr double kStricter = 100;
// Traces between two looks. The pause doubles while alarms lead to nothing new.
constexpr std::uint64_t kShortestPause = 50;
constexpr std::uint64_t kLongestPause = 200;
constexpr std::uint64_t kLongestPauseOnceKnown = 3200;
// After an alarm, a look takes the latest traces only.
constexpr std::uint64_t kTracesAfterAlarm = 4000;
// The others come when so many traces are new, or this part of all, and reach back further.
constexpr std::uint64_t kFirstRoutine = 500;
constexpr std::uint64_t kLongestRoutine = 50'000;
constexpr std::uint64_t kRoutinePart = 2;
// Fewer may be one stall.
constexpr double kLeastSlowTraces = 10;

class SlowTracker final : public Tracker {
 public:
  SlowTracker(const WatchOptions& options, Knowledge& knowledge)
      : options_(options), known_(knowledge), ledger_(knowledge.slowdowns) {}

  void Observe(const std::shared_ptr<const Judged>& judged, RowId first, RowId end,
               Time now) override {
    if (!judged->table.has_timings()) return;
    is_stale_ = true;
    has_alarm_ |= alarm_.Observe(judged->table, first, end);
    if (std::exchange(batch_, judged) != judged) rows_.clear();
    for (TrackedRule& rule : ledger_.rules) {
      if (!rule.is_live()) continue;
      const auto [rows, is_new] = rows_.try_emplace(rule.rule().id);
      if (is_new) rows->second = RowsOfSlowdown(rule.finding, judged->table);
      RowSet fresh = rows->second.matching;
      fresh.KeepBetween(first, end);
      rule.Follow(judged->table, rows->second.slow, fresh.ToVector(), now);
    }
  }

  void Tick(Time now, bool is_idle) override {
    const bool is_batched = known_.context.kind == StreamContext::Kind::kSpans && !is_idle;
    for (TrackedRule& rule : ledger_.rules) {
      if (!rule.is_live()) continue;
      const RuleEnd end = rule.DueEnd(known_.totals.judged, now,
                                      is_batched ? options_.assembly.wait / 2 : Duration());
      if (end != RuleEnd::kNone) ledger_.Resolve(rule, end, now);
    }
  }

  bool WantsLook(Lane /*lane*/, bool is_idle) const override {
    return is_stale_ && (is_idle || IsRoutineDue() ||
                         (has_alarm_ && known_.totals.judged >= looked_at_ + pause_));
  }

  Look StartLook(Lane /*lane*/, bool is_idle) override {
    const std::uint64_t end = known_.totals.judged;
    const bool is_routine = IsRoutineDue();
    const bool reaches_back =
        is_routine && known_.memory.tiers[1].seen() > known_.memory.tiers[0].seen();
    if (is_routine) routine_at_ = end;
    if (end > looked_at_ + kLongestPauseOnceKnown + kLongestPause) pause_ = kShortestPause;
    looked_at_ = end;
    is_stale_ = has_alarm_ = false;
    const std::uint64_t first = is_routine || is_idle ? 0 : end - std::min(end, kTracesAfterAlarm);
    return [this, first, end, recollection = known_.memory.Recall(reaches_back ? 1 : 0),
            context = known_.context] {
      LocalizeOptions options = options_.localize;
      options.alpha /= kStricter;
      Judged judged = recollection.Unpack(first);
      std::vector<TrackedRule> found;
      if (judged.table.has_timings()) {
        const PreparedTraces traces = PrepareJudged(std::move(judged), options, context);
        for (const Finding& finding : FindSlowdowns(traces, options).ongoing) {
          if (finding.inside.faults >= kLeastSlowTraces)
            found.push_back(Tracked(finding, traces.table));
        }
      }
      return [this, end, found = std::move(found)](Time now) { Apply(found, end, now); };
    };
  }

 private:
  bool IsRoutineDue() const {
    return known_.totals.judged >=
           routine_at_ + std::clamp(routine_at_ / kRoutinePart, kFirstRoutine, kLongestRoutine);
  }

  static TrackedRule Tracked(const Finding& finding, const Table& table) {
    const SlowRows rows = RowsOfSlowdown(finding, table);
    RowSet matching = rows.matching;
    matching.KeepBetween(finding.first_fault.row, finding.last_fault.row + 1);
    TrackedRule rule{InStream(finding, table)};
    rule.finding.rule.lifetime = {};
    rule.first_fault = table.sequence(finding.first_fault.row);
    rule.last_match = rule.last_fault = table.sequence(finding.last_fault.row);
    rule.next = rule.last_fault + 1;
    rule.matches = std::max(1.0, static_cast<double>(matching.Count()));
    rule.faults = static_cast<double>(matching.CountShared(rows.slow));
    return rule;
  }

  // Shows it the traces after its last slow one.
  TrackedRule CaughtUp(TrackedRule rule, std::uint64_t counted_from, Time now) const {
    const Judged latest = known_.memory.Recall(0).Unpack(rule.next);
    const SlowRows rows = RowsOfSlowdown(rule.finding, latest.table);
    rule.matched = now;
    rule.Follow(latest.table, rows.slow, rows.matching.ToVector(), now, counted_from);
    return rule;
  }

  // Whether it tells something new.
  bool Take(const TrackedRule& found, const std::vector<TrackedRule>& all, std::uint64_t end,
            Time now) {
    TrackedRule* own = nullptr;
    for (TrackedRule& known : ledger_.rules) {
      if (known.rule().origin != found.rule().origin &&
          known.finding.slowness->place != found.finding.slowness->place)
        continue;
      if (known.is_live() && AreAlike(known.rule(), found.rule())) return false;
      // What was repaired is still in the memory.
      if (!known.is_live() && known.end != RuleEnd::kSuperseded &&
          known.last_fault >= found.first_fault && found.last_fault < known.next)
        return false;
      const auto confirms = [&](const TrackedRule& it) {
        return AreAlike(it.rule(), known.rule());
      };
      if (known.is_live() && std::ranges::none_of(all, confirms)) own = &known;
    }
    TrackedRule rule = CaughtUp(found, end, now);
    if (rule.DueEnd(known_.totals.judged, now, {}) != RuleEnd::kNone) return false;
    // A look that no longer sees its start knows less than the one that did.
    if (own != nullptr && own->first_fault + kTracesAfterAlarm < end &&
        own->finding.slowness->harm > rule.finding.slowness->harm)
      return false;
    own != nullptr ? ledger_.Revise(*own, std::move(rule), now)
                   : ledger_.Announce(std::move(rule), now);
    return true;
  }

  void Apply(const std::vector<TrackedRule>& found, std::uint64_t end, Time now) {
    bool is_news = false;
    for (const TrackedRule& rule : found) is_news |= Take(rule, found, end, now);
    if (is_news) rows_.clear();
    const bool is_known = std::ranges::any_of(ledger_.rules, &TrackedRule::is_live);
    pause_ = is_news ? kShortestPause
                     : std::min(2 * pause_, is_known ? kLongestPauseOnceKnown : kLongestPause);
  }

  const WatchOptions& options_;
  Knowledge& known_;
  Ledger& ledger_;
  TimeAlarm alarm_;
  bool is_stale_ = false;
  bool has_alarm_ = false;
  std::uint64_t looked_at_ = 0;
  std::uint64_t routine_at_ = 0;
  std::uint64_t pause_ = kShortestPause;
  // Of the slowdowns that are followed, by id, on the latest batch.
  std::shared_ptr<const Judged> batch_;
  std::map<std::string, SlowRows> rows_;
};

}  // namespace

std::unique_ptr<Tracker> TrackSlowdowns(const WatchOptions& options, Knowledge& knowledge) {
  return std::make_unique<SlowTracker>(options, knowledge);
}

}  // namespace tracelore
