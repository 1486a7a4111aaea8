#include "traces/stream/assembler.h"

#include <algorithm>

#include "base/mix.h"
#include "base/packing.h"
#include "traces/call_tree.h"

namespace tracelore {
namespace {

// Closing more at once would keep senders waiting.
constexpr std::size_t kMaxSpansAtOnce = 16'000;
constexpr std::size_t kMaxSenderBytes = 32 << 20;
constexpr std::size_t kBytesOfAnyTrace = 400;

}  // namespace

void Assembler::WaitAgain(Time now) {
  for (Trace& trace : waiting_) trace.due = now + options_.wait;
  for (auto& [hash, trace] : open_) trace->first = trace->last = now;
}

void Assembler::Requeue(Traces::iterator trace, Time due) {
  trace->due = due;
  waiting_.splice(waiting_.end(), std::exchange(trace->is_parked, false) ? parked_ : waiting_,
                  trace);
}

std::uint64_t Assembler::HashOfTrace(std::string_view id) {
  const std::uint64_t hash = StableHash(id);
  const std::string_view half = LowHalf(id);
  if (half.empty() || open_.contains(hash)) return hash;
  if (half.size() == id.size()) {
    const auto whole = whole_ids_.find(hash);
    return whole != whole_ids_.end() ? whole->second : hash;
  }
  const std::uint64_t of_half = StableHash(half);
  if (open_.contains(of_half)) return of_half;
  if (!seen_.Has(hash)) whole_ids_[of_half] = hash;
  return hash;
}

Assembler::Trace* Assembler::Touch(const PackedSpans::Record& record, std::uint64_t batch,
                                   Time now) {
  const std::uint64_t hash = HashOfTrace(record.trace_id);
  auto open = open_.find(hash);
  if (open == open_.end()) {
    if (seen_.Has(hash)) return nullptr;
    waiting_.push_back({std::string(record.trace_id), hash, batch, now, now, now + options_.wait});
    open = open_.emplace(hash, std::prev(waiting_.end())).first;
    bytes_ += waiting_.back().bytes = kBytesOfAnyTrace;
  }
  Trace& trace = *open->second;
  if (record.trace_id.size() > trace.id.size()) trace.id = record.trace_id;
  if (!trace.has_root) Requeue(open->second, now + options_.wait);
  trace.has_root |= record.is_root;
  trace.sends_message |= record.sends_message;
  if (!record.linked_trace.empty()) trace.sender = record.linked_trace;
  trace.last = now;
  return &trace;
}

void Assembler::Add(const PackedSpans& spans, std::uint64_t batch, Time now) {
  std::vector<std::shared_ptr<const std::string>> resources;
  std::size_t resource_bytes = 0;
  for (const std::string_view resource : spans.resources) {
    resources.push_back(std::make_shared<const std::string>(resource));
    resource_bytes += resource.size();
  }
  for (const PackedSpans::Record& record : spans.records) {
    Trace* trace = Touch(record, batch, now);
    if (trace == nullptr || trace->bytes > kMaxTraceBytes) {
      ++(trace == nullptr ? losses_.late_spans : losses_.excess_spans);
      continue;
    }
    if (trace->resources.empty() || trace->resources.back() != resources[record.resource])
      trace->resources.push_back(resources[record.resource]);
    const std::size_t before = trace->spans.capacity();
    Packer packer{std::move(trace->spans)};
    packer(trace->resources.size() - 1, record.span);
    trace->spans = std::move(packer.bytes);
    const std::size_t added = trace->spans.capacity() - before + sizeof(resources[0]) +
                              resource_bytes / spans.records.size();
    trace->bytes += added;
    bytes_ += added;
  }
}

std::size_t Assembler::Unpack(const Trace& trace, SpanStore& store, ResourceIds& ids) {
  std::vector<std::uint32_t> resources;
  for (const auto& resource : trace.resources) {
    const auto [id, is_new] = ids.try_emplace(*resource);
    if (is_new) id->second = UnpackResource(*resource, store);
    resources.push_back(id->second);
  }
  // A resent span has the same bytes.
  std::vector<std::pair<std::string_view, std::uint32_t>> spans;
  for (Unpacker from(trace.spans); !from.is_done();) {
    const std::uint32_t resource = resources[from.Number()];
    spans.emplace_back(from.Text(), resource);
  }
  std::ranges::sort(spans);
  spans.erase(std::ranges::unique(spans).begin(), spans.end());
  for (const auto& [span, resource] : spans) UnpackSpan(trace.id, span, resource, store);
  return spans.size();
}

bool Assembler::HasEntry(Trace& trace, SpanStore& trial, ResourceIds& ids) {
  if (options_.entries == nullptr) return false;
  Unpack(trace, trial, ids);
  const std::optional<std::uint32_t> number = trial.FindTrace(trace.id);
  if (!number) return false;
  CallTree tree(trial);
  tree.Build(*number);
  if (options_.entries->Adopt(tree)) return true;
  options_.entries->CountUnfinished(tree);
  if (!trace.is_doubtful && options_.entries->ShowsFailure(tree)) {
    trace.is_doubtful = true;
    ++doubtful_;
  }
  return false;
}

bool Assembler::MustGo(const Trace& trace, Time now) const {
  return bytes_ > options_.max_bytes || trace.first_batch < hurried_before_ ||
         now - trace.first > std::max(kMaxLife, 2 * options_.wait);
}

void Assembler::Finish(Traces::iterator trace, Closed& closed, ResourceIds& ids) {
  closed.is_empty = false;
  closed.span_count += Unpack(*trace, closed.spans, ids);
  // Parking marks a trace as counted.
  closed.traces += seen_.Has(Mix(trace->hash)) ? 0 : 1;
  seen_.Add(trace->hash);
  if (!trace->sender.empty()) closed.senders.insert(trace->sender);
  open_.erase(trace->hash);
  whole_ids_.erase(StableHash(LowHalf(trace->id)));
  doubtful_ -= trace->is_doubtful ? 1 : 0;
  bytes_ -= trace->bytes;
  Traces& list = trace->is_parked ? parked_ : waiting_;
  if (trace->sends_message) {
    sender_bytes_ += trace->bytes;
    const Trace& kept = senders_.emplace_back(std::move(*trace));
    sender_by_hash_[kept.hash] = &kept;
    for (; sender_bytes_ > kMaxSenderBytes; senders_.pop_front()) {
      sender_bytes_ -= senders_.front().bytes;
      sender_by_hash_.erase(senders_.front().hash);
    }
  }
  list.erase(trace);
}

void Assembler::AddSenders(const std::set<std::string>& senders, Closed& closed,
                           ResourceIds& ids) const {
  for (const std::string& id : senders) {
    const auto open = open_.find(StableHash(id));
    const auto kept = sender_by_hash_.find(StableHash(id));
    if (closed.spans.FindTrace(id) || (open == open_.end() && kept == sender_by_hash_.end()))
      continue;
    Unpack(open != open_.end() ? *open->second : *kept->second, closed.spans, ids);
    closed.senders.insert(id);
  }
}

Assembler::Closed Assembler::Close(Time now) {
  Closed closed;
  ResourceIds ids;
  SpanStore trial;
  ResourceIds trial_ids;
  while (closed.span_count < kMaxSpansAtOnce && !parked_.empty() && MustGo(parked_.front(), now))
    Finish(parked_.begin(), closed, ids);
  while (closed.span_count < kMaxSpansAtOnce && !waiting_.empty()) {
    const auto trace = waiting_.begin();
    if (MustGo(*trace, now)) {
      losses_.hurried_traces += trace->due > now ? 1 : 0;
    } else if (trace->due > now) {
      break;
    } else if (now - trace->last < options_.wait / 2) {
      Requeue(trace, trace->last + options_.wait);
      continue;
    } else if (!trace->has_root && options_.needs_root && !HasEntry(*trace, trial, trial_ids)) {
      closed.is_empty = false;
      closed.traces += seen_.Add(Mix(trace->hash)) ? 1 : 0;
      trace->is_parked = true;
      parked_.splice(parked_.end(), waiting_, trace);
      continue;
    }
    Finish(trace, closed, ids);
  }
  AddSenders(std::exchange(closed.senders, {}), closed, ids);
  return closed;
}

std::optional<std::uint64_t> Assembler::FirstBatch() const {
  std::optional<std::uint64_t> first;
  for (const auto& [hash, trace] : open_)
    first = std::min(first.value_or(trace->first_batch), trace->first_batch);
  return first;
}

std::vector<std::uint64_t> Assembler::OpenTraces() const {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(open_.size());
  for (const auto& [hash, trace] : open_) hashes.push_back(hash);
  return hashes;
}

}  // namespace tracelore
