#include "watch/keeper.h"

#include <absl/container/flat_hash_set.h>

#include "base/json.h"
#include "base/mix.h"
#include "base/work.h"
#include "report/watch_report.h"

namespace tracelore {
namespace {

constexpr const char* kCheckpoint = "checkpoint";
constexpr const char* kRules = "rules";
constexpr const char* kTimings = "timings";
constexpr const char* kSlowdowns = "slowdowns";
constexpr Duration kSavingPeriod = std::chrono::seconds(30);
// Saving takes at most this part of the time, unless the store is too large.
constexpr int kSavingPart = 40;
constexpr std::size_t kStoreBytesPerEvent = 32 << 10;

Status Damaged() {
  return BadInput("--store", "what it holds is damaged", "restore it, or choose another folder");
}

}  // namespace

StatusOr<std::unique_ptr<Keeper>> Keeper::Open(const WatchOptions& options, TraceStore* store,
                                               Board& board, Warn warn, Time now) {
  std::unique_ptr<Keeper> keeper(new Keeper(store, board, std::move(warn)));
  if (store == nullptr) {
    keeper->watcher_ = std::make_unique<Watcher>(options);
  } else {
    RETURN_IF_ERROR(keeper->Recover(options, now));
  }
  keeper->ShowTraces();
  keeper->Publish();
  return keeper;
}

Status Keeper::Recover(const WatchOptions& options, Time now) {
  Knowledge knowledge;
  Position position;
  ASSIGN_OR_RETURN(std::string bytes, store_->Load(kCheckpoint));
  if (!bytes.empty() && !UnpackCheckpoint(bytes, knowledge, position)) return Damaged();
  for (const auto& [key, unpack] : {std::pair(kRules, &UnpackRules),
                                    {kTimings, &UnpackTimings},
                                    {kSlowdowns, &UnpackSlowdowns}}) {
    ASSIGN_OR_RETURN(bytes, store_->Load(key));
    if (!bytes.empty() && !unpack(bytes, knowledge)) return Damaged();
  }
  ASSIGN_OR_RETURN(const Board::Events events, store_->LoadEvents());
  board_.Post(events);
  last_event_ = board_.last_event();
  watcher_ = std::make_unique<Watcher>(options, std::move(knowledge));
  RETURN_IF_ERROR(PlayAgain(position, now));
  // A second crash must not take the pause before this start for silence of the open traces.
  Note(Save(now));
  return OkStatus();
}

Status Keeper::PlayAgain(const Position& position, Time now) {
  const absl::flat_hash_set<std::uint64_t> open(position.open_traces.begin(),
                                                position.open_traces.end());
  next_batch_ = std::max<std::uint64_t>(position.next_batch, 1);
  needed_batch_ = position.first_open_batch;
  Time clock = position.time;
  Time closed = clock;
  RETURN_IF_ERROR(store_->ForEachBatch(
      needed_batch_, [&](std::uint64_t number, Time arrived, std::string_view batch) {
        const bool is_included = number < position.next_batch;
        if (batch.empty()) return Damaged();
        if (!is_included) {
          next_batch_ = number + 1;
          clock = std::max(clock, arrived);
          if (clock - closed >= kClosingPeriod) {
            for (closed = clock; watcher_->CloseTraces(clock);) continue;
          }
        }
        if (HoldsSpans(batch) && watcher_->ExpectSpans().ok()) {
          PackedSpans spans(batch);
          std::erase_if(spans.records, [&](const PackedSpans::Record& record) {
            return is_included && !open.contains(StableHash(record.trace_id));
          });
          watcher_->assembler().Add(spans, number, clock);
        } else if (!is_included) {
          // With other flags than before, it may have no outcome.
          std::optional<Judged> judged = Check(batch).value_or(std::nullopt);
          Watcher::Rows rows = watcher_->Admit(std::move(judged).value_or(Judged()), clock);
          watcher_->Take(rows, rows.packed.size(), clock);
        }
        return OkStatus();
      }));
  // Senders now repeat what they could not deliver.
  watcher_->assembler().WaitAgain(now);
  return OkStatus();
}

Arrival Keeper::Finish(std::string batch) const {
  std::string compressed = store_ != nullptr ? TraceStore::Compressed(batch) : "";
  return {std::move(batch), std::move(compressed)};
}

Arrival Keeper::Pack(const TraceData& data) const {
  return Finish(PackBatch(data, std::bind_front(&Watcher::IsSecret, watcher_.get())));
}

Arrival Keeper::Pack(const SpanStore& spans, std::span<const std::uint32_t> traces) const {
  return Finish(PackSpans(spans, traces, std::bind_front(&Watcher::IsSecret, watcher_.get())));
}

StatusOr<std::optional<Judged>> Keeper::Check(std::string_view batch) {
  if (HoldsSpans(batch)) {
    RETURN_IF_ERROR(watcher_->ExpectSpans());
    return std::nullopt;
  }
  TraceData data{.files = {{"the rows"}}};
  if (!UnpackBatch(batch, data)) return Damaged();
  ASSIGN_OR_RETURN(Judged judged, watcher_->Judge(std::move(data)));
  return judged;
}

void Keeper::Accept(std::span<Arrival* const> arrivals, Time now,
                    const std::function<void(Watcher::Rows&)>& take) {
  std::vector<std::pair<Arrival*, std::optional<Judged>>> sound;
  std::vector<std::string_view> compressed;
  for (Arrival* arrival : arrivals) {
    StatusOr<std::optional<Judged>> judged = Check(arrival->batch);
    arrival->status = judged.status();
    if (!judged.ok()) continue;
    sound.emplace_back(arrival, *std::move(judged));
    compressed.push_back(arrival->compressed);
  }
  if (sound.empty()) return;
  const StatusOr<std::uint64_t> first =
      store_ == nullptr ? next_batch_ : store_->Append(compressed, take ? SystemTime() : now);
  Note(first.status());
  next_batch_ = first.value_or(next_batch_);
  for (auto& [arrival, judged] : sound) {
    arrival->status = first.status();
    if (!first.ok()) continue;
    board_.stored_bytes += arrival->compressed.size();
    if (judged) {
      Watcher::Rows rows = watcher_->Admit(*std::move(judged), now);
      take ? take(rows) : watcher_->Take(rows, rows.packed.size(), now);
    } else {
      watcher_->assembler().Add(PackedSpans(arrival->batch), next_batch_, now);
    }
    ++next_batch_;
  }
}

void Keeper::Note(const Status& status) {
  store_trouble_ = std::string(status.message());
  if (!status.ok()) warn_(store_trouble_);
}

void Keeper::Publish() {
  if (const Status trouble = watcher_->TakeTrouble(); !trouble.ok())
    warn_(std::string(trouble.message()));
  const Knowledge& known = watcher_->knowledge();
  // The first traces after a start may be the ends of earlier ones.
  constexpr std::uint64_t kTracesToTell = 100;
  if (known.totals.traces >= kTracesToTell && !watcher_->Unjudged().empty())
    warn_(
        "many traces cannot be judged; check that each service exports its spans, and what counts "
        "as a failure");
  Board::Events events;
  for (const RuleChange& change : watcher_->TakeChanges()) {
    ++last_event_;
    events[last_event_] = ToJson(EventJson(change, last_event_, watcher_->options().has_clock));
  }
  if (store_ != nullptr && !events.empty()) {
    unsaved_.insert(events.begin(), events.end());
    while (unsaved_.size() > Board::kMaxEvents) unsaved_.erase(unsaved_.begin());
    Note(SaveWithRules({}));
  }
  // Whoever acts on a rule asks which versions run, and must not get the answer of before it.
  if (!events.empty()) ShowTraces();
  board_.Show(Snapshot{known.totals, watcher_->assembler().waiting(),
                       watcher_->assembler().losses(), watcher_->IsCurrent(), known.ledger.rules,
                       known.asides, known.pool, store_bytes_, store_trouble_, watcher_->Unjudged(),
                       known.slowdowns.rules});
  // Even if they could not be saved: a full disk must not silence an alarm.
  board_.Post(events);
}

void Keeper::ShowTraces() {
  const Knowledge& known = watcher_->knowledge();
  const Memory& memory = known.memory;
  const std::pair<std::uint64_t, std::uint64_t> state(known.totals.judged,
                                                      memory.tiers.back().seen());
  if (std::exchange(shown_traces_, state) == state) return;
  // Of tiers that reach equally far, the first is the fullest.
  const auto furthest = std::ranges::max_element(memory.tiers, {}, &Memory::Tier::seen);
  board_.Show(Kept{memory.Recall(0), memory.Recall(furthest - memory.tiers.begin()), known.context,
                   watcher_->LatestOutlines()});
}

Status Keeper::SaveWithRules(TraceStore::State state) {
  state[kRules] = PackRules(watcher_->knowledge());
  state[kSlowdowns] = PackSlowdowns(watcher_->knowledge());
  RETURN_IF_ERROR(store_->Save(
      state, unsaved_,
      std::min(Board::kMaxEvents, watcher_->options().max_bytes / kStoreBytesPerEvent)));
  unsaved_.clear();
  return OkStatus();
}

Status Keeper::Save(Time now) {
  if (store_ == nullptr) return OkStatus();
  const Duration start = ThreadTime();
  const Assembler& assembler = watcher_->assembler();
  const Position position{next_batch_, assembler.OpenTraces(),
                          assembler.FirstBatch().value_or(next_batch_), now};
  TraceStore::State state;
  state[kCheckpoint] = PackCheckpoint(watcher_->knowledge(), position);
  state[kTimings] = PackTimings(watcher_->knowledge());
  const Status status = SaveWithRules(std::move(state));
  saved_at_ = now;
  saving_time_ = ThreadTime() - start;
  RETURN_IF_ERROR(status);
  needed_batch_ = position.first_open_batch;
  saved_progress_ = {next_batch_, watcher_->knowledge().totals.spans};
  return OkStatus();
}

Status Keeper::Trim(Time now) {
  const WatchOptions& options = watcher_->options();
  ASSIGN_OR_RETURN(store_bytes_, store_->Bytes());
  ASSIGN_OR_RETURN(const std::uint64_t first,
                   store_->FirstToKeep(SystemTime() - options.max_age, options.max_bytes));
  if (first == 0) return OkStatus();
  // What goes must be counted first. For age alone, a trace still gets its wait.
  const bool is_full = store_bytes_ > options.max_bytes;
  if (first > needed_batch_ && is_full) {
    watcher_->assembler().Hurry(first);
    while (watcher_->CloseTraces(now)) continue;
  }
  if (first > needed_batch_ &&
      (is_full || now - saved_at_ > std::chrono::seconds(1) + kSavingPart * saving_time_))
    RETURN_IF_ERROR(Save(now));
  return store_->DropBefore(std::min(first, needed_batch_));
}

void Keeper::Maintain(Time now) {
  if (store_ == nullptr) return;
  Status status = Trim(now);
  const bool has_changed =
      !unsaved_.empty() ||
      saved_progress_ != std::pair(next_batch_, watcher_->knowledge().totals.spans);
  if (has_changed && now - saved_at_ > kSavingPeriod + kSavingPart * saving_time_)
    status.Update(Save(now));
  if (!status.ok()) Note(status);
}

}  // namespace tracelore
