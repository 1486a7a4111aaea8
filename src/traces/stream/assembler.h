#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "traces/entries.h"
#include "traces/stream/batch.h"
#include "traces/stream/seen_traces.h"

namespace tracelore {

struct AssemblerOptions {
  // From the arrival of a trace's root. The trace must also have been silent for half of this.
  Duration wait = std::chrono::seconds(15);
  // If so, a trace without a root is counted after the wait, but held in case that still comes.
  bool needs_root = true;
  // Knows the spans that are as good as a root. If it is set, it must outlive the assembler.
  EntryCensus* entries = nullptr;
  // Past this, the oldest traces close early.
  std::size_t max_bytes = std::size_t{512} << 20;
};

// Gathers spans that arrive late, twice and out of order into traces, and gives each trace once.
// Traces close in the order of their roots. The order of last spans would group them by the
// services that they reached, and so by outcome.
class Assembler {
 public:
  static constexpr std::size_t kMaxTraceBytes = 8 << 20;
  static constexpr Duration kMaxLife = std::chrono::minutes(10);

  struct Closed {
    SpanStore spans;
    // The spans of these are there only because they sent a message to the others.
    std::set<std::string> senders;
    std::size_t traces = 0;  // That count from now on.
    std::size_t span_count = 0;
    bool is_empty = true;
  };

  struct Losses {
    std::uint64_t late_spans = 0;    // For a trace that had closed.
    std::uint64_t excess_spans = 0;  // Past kMaxTraceBytes.
    std::uint64_t hurried_traces = 0;
  };

  Assembler(const AssemblerOptions& options, SeenTraces& seen) : options_(options), seen_(seen) {}

  // Batches have ascending numbers.
  void Add(const PackedSpans& spans, std::uint64_t batch, Time now);
  // Some of the traces that are due. Call it until it gives none.
  Closed Close(Time now);
  // Makes the traces due that began before this batch.
  void Hurry(std::uint64_t batch) { hurried_before_ = batch; }
  // Starts the wait of each open trace anew.
  void WaitAgain(Time now);
  bool HasDue(Time now) const {
    return !waiting_.empty() && (waiting_.front().due <= now || bytes_ > options_.max_bytes);
  }

  std::size_t waiting() const { return waiting_.size(); }
  // Of the traces that are held for their root, those that show a failure.
  std::size_t doubtful() const { return doubtful_; }
  const Losses& losses() const { return losses_; }
  // The first batch that an open trace needs.
  std::optional<std::uint64_t> FirstBatch() const;
  // The hashes of their ids.
  std::vector<std::uint64_t> OpenTraces() const;

 private:
  struct Trace {
    std::string id;
    std::uint64_t hash = 0;
    std::uint64_t first_batch = 0;
    Time first;
    Time last;
    Time due;
    bool has_root = false;
    bool is_parked = false;
    bool is_doubtful = false;
    bool sends_message = false;
    std::string sender;
    std::vector<std::shared_ptr<const std::string>> resources;
    std::string spans;  // Each after the place of its resource.
    std::size_t bytes = 0;
  };
  using Traces = std::list<Trace>;
  using ResourceIds = absl::flat_hash_map<std::string, std::uint32_t>;

  // That of the open trace which has the other form of this id, or else its own.
  std::uint64_t HashOfTrace(std::string_view id);
  // Null if it has closed.
  Trace* Touch(const PackedSpans::Record& record, std::uint64_t batch, Time now);
  void Requeue(Traces::iterator trace, Time due);
  // `trial` holds the traces that were looked at before.
  bool HasEntry(Trace& trace, SpanStore& trial, ResourceIds& ids);
  bool MustGo(const Trace& trace, Time now) const;
  void Finish(Traces::iterator trace, Closed& closed, ResourceIds& ids);
  void AddSenders(const std::set<std::string>& senders, Closed& closed, ResourceIds& ids) const;
  static std::size_t Unpack(const Trace& trace, SpanStore& store, ResourceIds& ids);

  AssemblerOptions options_;
  SeenTraces& seen_;
  Traces waiting_;  // By `due`.
  Traces parked_;   // Counted, and without a root.
  absl::flat_hash_map<std::uint64_t, Traces::iterator> open_;
  // The hashes of whole ids, by those of their low halves.
  absl::flat_hash_map<std::uint64_t, std::uint64_t> whole_ids_;
  std::size_t bytes_ = 0;
  std::size_t doubtful_ = 0;
  std::uint64_t hurried_before_ = 0;
  // The latest closed traces that sent a message.
  std::deque<Trace> senders_;
  absl::flat_hash_map<std::uint64_t, const Trace*> sender_by_hash_;
  std::size_t sender_bytes_ = 0;
  Losses losses_;
};

}  // namespace tracelore
