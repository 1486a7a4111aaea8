#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <array>
#include "localize/live/knowledge.h"

namespace tracelore {

struct WatchOptions {
  LocalizeOptions localize;
  AssemblerOptions assembly;
  bool has_clock = true;   // Whether the driver's time is a real one, and worth showing.
  double cpu_share = 0.5;  // Of one core, for learning.
  Duration max_age = std::chrono::hours(7 * 24);
  std::size_t max_bytes = std::size_t{1} << 30;  // Of a store, which must hold the knowledge too.
  // For the pool of trees: the most traces that one learns from, and those between two looks.
  std::size_t window = 20'000;
  std::size_t interval = 0;  // 0 leaves it to the scheduler.
};

// Quick looks go on while a deep one runs, or one for slowdowns.
enum class Lane : std::uint8_t { kQuick, kDeep, kSlowdowns };
inline constexpr std::array kLanes = {Lane::kQuick, Lane::kDeep, Lane::kSlowdowns};

// One run of a learner. It works on a copy, on any thread, and returns what its owner's thread must
// do with the result.
using Look = std::function<std::function<void(Time now)>()>;

// A way to keep a ledger's rules true to a stream.
class Tracker {
 public:
  virtual ~Tracker() = default;

  // The rows from `first` to before `end` have just been added to the memory.
  virtual void Observe(const std::shared_ptr<const Judged>& judged, RowId first, RowId end,
                       Time now) = 0;
  // `is_idle` says that no more traces are on their way.
  virtual void Tick(Time now, bool is_idle) = 0;
  virtual bool WantsLook(Lane lane, bool is_idle) const = 0;
  virtual Look StartLook(Lane lane, bool is_idle) = 0;
};

// All keep references to their arguments.
std::unique_ptr<Tracker> TrackBySearch(const WatchOptions& options, Knowledge& knowledge);
std::unique_ptr<Tracker> TrackByTrees(const WatchOptions& options, Knowledge& knowledge);

std::unique_ptr<Tracker> TrackSlowdowns(const WatchOptions& options, Knowledge& knowledge);

}  // namespace tracelore
