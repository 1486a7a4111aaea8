#pragma once

#include <array>
#include <functional>
#include <optional>

#include "watch/keeper.h"

namespace tracelore {

// Drives a keeper by the clock of recorded traces. A look takes as long as the work that it counts,
// so the same input always gives the same events.
class Replay {
 public:
  // `published` runs whenever the board may have new events.
  Replay(Keeper& keeper, Board& board, std::function<void()> published,
         std::function<void(std::string_view stage)> progress = nullptr)
      : keeper_(keeper),
        board_(board),
        published_(std::move(published)),
        progress_(std::move(progress)) {}

  // The next part of the stream.
  Status Play(const TraceData& data);
  // Lets all traces close and all looks end.
  Status Finish();

 private:
  struct Running {
    std::function<void(Time)> result;
    Duration cost;
    Time end;
  };

  Status PlaySpans(const SpanStore& spans);
  void PlayRows(Watcher::Rows& rows);
  // To that time, or if it is unknown, by as long as so many traces take.
  void Advance(Time time, std::size_t traces, bool is_idle = false);

  Keeper& keeper_;
  Board& board_;
  std::function<void()> published_;
  std::function<void(std::string_view stage)> progress_;
  std::uint64_t next_progress_ = 5000;  // In traces. It doubles.
  Time now_ = Time(std::chrono::seconds(1));
  std::array<std::optional<Running>, kLanes.size()> running_;
};

}  // namespace tracelore
