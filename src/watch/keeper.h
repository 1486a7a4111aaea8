#pragma once

#include <memory>
#include <string>
#include <vector>

#include "localize/live/watcher.h"
#include "store/trace_store.h"
#include "watch/board.h"
#include "watch/checkpoint.h"

namespace tracelore {

// Judging traces in larger groups costs less.
constexpr Duration kClosingPeriod = std::chrono::milliseconds(100);

struct Arrival {
  std::string batch;
  std::string compressed;  // Empty without a store.
  Status status;           // Says why it was refused.
};

// A watcher that survives restarts. The store holds a checkpoint and the batches since, which are
// played again at the start. One thread uses it.
class Keeper {
 public:
  // `store` may be null.
  static StatusOr<std::unique_ptr<Keeper>> Open(const WatchOptions& options, TraceStore* store,
                                                Board& board, Warn warn, Time now);

  Watcher& watcher() { return *watcher_; }
  const WatchOptions& options() const { return watcher_->options(); }

  // Thread-safe.
  Arrival Pack(const TraceData& data) const;
  Arrival Pack(const SpanStore& spans, std::span<const std::uint32_t> traces) const;

  // Writes the batches in one transaction, and then counts them. `take`, if set, gets the rows of
  // each in place of the watcher.
  void Accept(std::span<Arrival* const> arrivals, Time now,
              const std::function<void(Watcher::Rows&)>& take = nullptr);
  // Saves the changes of rules as events, and brings the board up to date.
  void Publish();
  // Holds the store to its bounds, and saves a checkpoint when one is due.
  void Maintain(Time now);
  Status Save(Time now);
  // Shows the board the traces in memory, if they have changed.
  void ShowTraces();

 private:
  Keeper(TraceStore* store, Board& board, Warn warn)
      : store_(store), board_(board), warn_(std::move(warn)) {}

  Status Recover(const WatchOptions& options, Time now);
  Status PlayAgain(const Position& position, Time now);
  // Nothing for spans.
  StatusOr<std::optional<Judged>> Check(std::string_view batch);
  Status SaveWithRules(TraceStore::State state);
  Status Trim(Time now);
  void Note(const Status& status);
  Arrival Finish(std::string batch) const;

  TraceStore* store_;
  Board& board_;
  Warn warn_;
  std::unique_ptr<Watcher> watcher_;

  std::uint64_t next_batch_ = 1;
  std::uint64_t last_event_ = 0;
  std::pair<std::uint64_t, std::uint64_t> shown_traces_;
  Board::Events unsaved_;
  std::string store_trouble_;
  std::size_t store_bytes_ = 0;
  // Of the latest checkpoint.
  std::uint64_t needed_batch_ = 0;
  std::pair<std::uint64_t, std::uint64_t> saved_progress_;
  Time saved_at_;
  Duration saving_time_{};
};

}  // namespace tracelore
