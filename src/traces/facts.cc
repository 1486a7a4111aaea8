#include "traces/facts.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include <bit>
#include "base/limits.h"
#include "base/mix.h"
#include "base/text.h"
#include "learn/statistics.h"
#include "traces/blame.h"
#include "traces/delay.h"
#include "traces/entries.h"
#include "traces/fact_writer.h"

namespace tracelore {
namespace {

using NodeId = CallTree::NodeId;

// Looking further for the sender of each message would make large traces quadratic.
constexpr std::size_t kMaxLinkedSpans = 1000;
// A trace with so many entries is the requests of a client that sends one trace id with all.
constexpr std::ptrdiff_t kManyEntries = 5;

class FactExtractor {
 public:
  FactExtractor(const FactOptions& options, CallProfile& profile, const EntryCensus& entries,
                TraceData& data)
      : options_(options),
        store_(data.spans),
        profile_(profile),
        entries_(entries),
        data_(data),
        tree_(store_),
        linked_(store_),
        status_(data.table.AddColumn(kRootStatusColumn)),
        path_(data.table.AddColumn(kFailurePathColumn)),
        message_(data.table.AddColumn(kFailureMessageColumn)),
        writer_(options.is_output, data),
        splitter_(data.spans, profile, data.steps),
        usual_(options.history != nullptr ? options.history->usual : own_usual_) {}

  // Before any trace is added, so that each slow one can be set against all the fast ones.
  void NoteIfFast(std::uint32_t trace) {
    tree_.Build(trace);
    entries_.Adopt(tree_);
    const Judgement judgement = Judge(tree_, options_.failure);
    if (judgement.is_known && !judgement.failing && splitter_.Split(tree_, judgement.first))
      usual_.Add(splitter_.Sum());
  }

  void AddTrace(std::uint32_t trace, RowId row) {
    tree_.Build(trace);
    entries_.Adopt(tree_);
    const Judgement judgement = Judge(tree_, options_.failure);
    blame_.Assign(tree_, profile_, judgement,
                  judgement.is_slow ? Delayed(*judgement.failing) : CallTree::kNone);
    writer_.StartRow(row);
    if (judgement.is_known) Set(status_, row, judgement.failing ? "error" : "ok");
    if (judgement.failing) DescribeFailure(row, judgement.is_slow);
    if (options_.times_successes && judgement.is_known && !judgement.failing)
      AddTiming(row, judgement.first);
    if (!judgement.is_known && options_.failure.judges_root() && entries_.ShowsFailure(tree_))
      Set(message_, row, kEndsInError);
    data_.has_status_codes |= judgement.has_status_code;

    if (options_.outlined > 0) OfferOutline(trace, row);
    AddSender(tree_[0]);
    for (NodeId id = 0; id < tree_.size(); ++id) {
      if (blame_.Counts(id)) AddNode(tree_, id, blame_.IsOnPath(id));
    }
    AddRandomRequests();
    // The failing path has the last word.
    for (const NodeId id : blame_.path()) AddNode(tree_, id, true);
  }

  Status Finish() {
    for (const auto& [caller, callee] : calls_)
      data_.calls.emplace(store_.text(caller), store_.text(callee));
    if (!writer_.is_too_wide()) return OkStatus();
    return BadInput(data_.files.front().name,
                    fmt::format("more than {} different attributes", Grouped(limits::kMaxColumns)),
                    "keep ids out of attribute and service names");
  }

 private:
  void Set(std::size_t index, RowId row, std::string_view value) {
    Column& column = data_.table.column(index);
    if (!value.empty()) column.Set(row, column.Encode(value));
  }

  NodeId Delayed(NodeId slow) {
    return splitter_.Split(tree_, slow) ? MostDelayed(tree_, splitter_.passages(), usual_) : slow;
  }

  void AddTiming(RowId row, NodeId top) {
    const std::uint32_t weight = TimingWeight(row, data_.table.row_count());
    if (weight == 0 || !splitter_.Split(tree_, top)) return;
    Timing& timing = splitter_.Sum();
    timing.stands_for = weight;
    data_.table.AddTiming(row, timing.Packed());
  }

  // Successes count by their length, so that the few slow ones are drawn too.
  void OfferOutline(std::uint32_t trace, RowId row) {
    const Code path = data_.table.column(path_)[row];
    const auto length =
        static_cast<std::uint64_t>((tree_[0].span->end - tree_[0].span->start).count());
    const std::size_t seen = offered_[{path, path < kFirstValue ? std::bit_width(length) : 0}]++;
    if (Mix(seen) % (seen / options_.outlined + 1) == 0)
      data_.outlines.push_back(std::make_shared<const Outline>(
          OutlineOf(store_.trace_id(trace), tree_, blame_, profile_)));
  }

  const CallProfile::Callee* SilentCallee(const CallTree& tree, NodeId id) {
    return tree.IsUnanswered(id) ? profile_.CalleeOf(*tree[id].span) : nullptr;
  }

  void AddNode(const CallTree& tree, NodeId id, bool is_on_path) {
    const CallTree::Node& node = tree[id];
    const NodeId answer = tree.Callee(id);
    const CallProfile::Callee* silent = SilentCallee(tree, id);
    writer_.AddSpan(
        node,
        answer != CallTree::kNone || (silent != nullptr && profile_.IsTraced(silent->service)),
        is_on_path);
    if (answer == CallTree::kNone && silent == nullptr) return;
    const TextId callee =
        silent != nullptr ? data_.spans.Intern(silent->service) : tree[answer].service;
    if (silent != nullptr) writer_.AddSilentService(callee, silent->resource);
    if (silent != nullptr) calls_.emplace(node.service, callee);
    // Nothing else tells a dead replica from the others.
    if (profile_.FallsSilent(store_.text(callee)))
      writer_.AddAddress(callee, data_.spans.Intern(profile_.AddressOf(*node.span)));
  }

  // For each service with several requests, one by lot, with the call that made it.
  void AddRandomRequests() {
    drawn_.clear();
    for (NodeId id = 0; id < tree_.size(); ++id) {
      const CallTree::Node& node = tree_[id];
      if (!blame_.Counts(id) || !node.is_request) continue;
      if (node.parent != CallTree::kNone && tree_[node.parent].service != node.service)
        calls_.emplace(tree_[node.parent].service, node.service);
      auto& [count, chosen] = drawn_[node.service];
      if (++count == 1 || Mix(node.span->id + ++draws_) % count == 0) chosen = id;
    }
    for (NodeId id = 0; id < tree_.size(); ++id) {
      if (!tree_[id].is_request || !blame_.Counts(id)) continue;
      if (const auto [count, chosen] = drawn_[tree_[id].service]; count == 1 || chosen != id)
        continue;
      if (tree_[id].parent != CallTree::kNone)
        AddNode(tree_, tree_[id].parent, blame_.IsOnPath(tree_[id].parent));
      AddNode(tree_, id, blame_.IsOnPath(id));
    }
  }

  // What the sender of a message did is an input to the trace that handles it.
  void AddSender(const CallTree::Node& top) {
    if (top.span->linked_trace == 0) return;
    const std::optional<std::uint32_t> sender =
        store_.FindTrace(store_.text(top.span->linked_trace));
    if (!sender || too_large_.contains(*sender)) return;
    linked_.Build(*sender);
    if (linked_.size() > kMaxLinkedSpans) too_large_.insert(*sender);
    for (NodeId id = 0; id < linked_.size() && linked_.size() <= kMaxLinkedSpans; ++id) {
      if (linked_[id].span->start < top.span->start) AddNode(linked_, id, false);
    }
  }

  // The words of the deepest span that has any, or else its status code.
  std::string ErrorMessage() const {
    std::string code;
    for (const NodeId id : std::views::reverse(blame_.path())) {
      for (const Span* record : tree_[id].records) {
        const std::string& message = store_.text(
            record->message != 0 ? record->message : store_.Find(*record, KeyRole::kMessage));
        if (!message.empty() && !IsDigits(message)) return message;
        if (code.empty()) code = store_.text(store_.Find(*record, KeyRole::kStatusCode));
      }
      if (code.size() == 3 && code >= "400") break;
      if (!tree_[id].failed) code.clear();
    }
    return code.empty() ? "" : "status code " + code;
  }

  void DescribeFailure(RowId row, bool is_only_slow) {
    std::vector<TextId> services;
    absl::flat_hash_set<TextId> seen;
    for (const NodeId id : blame_.path()) {
      if (seen.insert(tree_[id].service).second) services.push_back(tree_[id].service);
    }
    // A call may come back to a service that is already on the path.
    const TextId last = tree_[blame_.path().back()].service;
    if (services.back() != last) services.push_back(last);
    std::string path;
    for (const TextId service : services)
      path += ReplaceAll(store_.text(service), "\n", " ") + "\n";
    const CallProfile::Callee* callee = SilentCallee(tree_, blame_.path().back());
    if (callee != nullptr) path += callee->service + "\n";
    path += callee != nullptr                    ? kEndsInSilence
            : tree_[blame_.path().back()].failed ? kEndsInError
                                                 : kEndsUnaware;
    Set(path_, row, path);
    if (!is_only_slow) Set(message_, row, ErrorMessage());
  }

  const FactOptions& options_;
  const SpanStore& store_;
  CallProfile& profile_;
  const EntryCensus& entries_;
  TraceData& data_;
  CallTree tree_;
  CallTree linked_;
  Blame blame_;
  std::size_t status_;
  std::size_t path_;
  std::size_t message_;
  FactWriter writer_;
  TimeSplitter splitter_;
  UsualTimes own_usual_;
  UsualTimes& usual_;
  absl::flat_hash_set<std::pair<TextId, TextId>> calls_;
  absl::flat_hash_set<std::uint32_t> too_large_;
  absl::flat_hash_map<TextId, std::pair<std::size_t, NodeId>> drawn_;
  std::uint64_t draws_ = 0;
  absl::flat_hash_map<std::pair<Code, int>, std::size_t> offered_;
};

float Weight(const CallTree& tree) {
  const auto weighted = std::ranges::find_if(
      tree.nodes(), [](const CallTree::Node& node) { return node.span->weight > 0; });
  return weighted == tree.nodes().end() ? 0 : weighted->span->weight;
}

bool StartsRequest(const CallTree::Node& node) { return node.is_root && !node.span->is_call(); }

// Gives each request a trace of its own. The other spans stay with the first.
void SplitRequests(const CallTree& tree, std::uint32_t trace, SpanStore& store) {
  std::map<const Span*, std::uint32_t> part_of;
  std::vector<std::uint32_t> parts;
  std::uint32_t requests = 0;
  for (const CallTree::Node& node : tree.nodes()) {
    parts.push_back(StartsRequest(node)              ? requests++
                    : node.parent == CallTree::kNone ? 0
                                                     : parts[node.parent]);
    for (const Span* record : node.records) part_of[record] = parts.back();
  }
  store.SplitTrace(trace, part_of);
}

}  // namespace

Status ExtractFacts(const FactOptions& options, TraceData& data) {
  const SpanStore& store = data.spans;
  // Any callee may be the slow one, and not only those that fail.
  CallProfile profile(store, options.failure.uses_time());
  CallTree tree(store);
  std::vector<std::tuple<Time, std::uint32_t, float>> traces;
  EntryCensus own_entries;
  EntryCensus& entries = options.history != nullptr ? options.history->entries : own_entries;
  const auto add = [&](std::uint32_t trace) {
    profile.Add(tree, Judge(tree, options.failure).failing.has_value());
    traces.emplace_back(tree.start(), trace, Weight(tree));
  };
  const auto is_merged = [&] {
    return std::ranges::count_if(tree.nodes(), StartsRequest) >= kManyEntries;
  };
  std::vector<std::uint32_t> unclear;
  for (std::uint32_t trace = 0; trace < store.trace_count(); ++trace) {
    if (trace + 1 < store.trace_count()) store.ExpectSpans(trace + 1);
    tree.Build(trace);
    entries.Count(tree);
    tree.has_orphan() || is_merged() ? unclear.push_back(trace) : add(trace);
  }
  const std::uint32_t written = store.trace_count();
  for (const std::uint32_t trace : unclear) {
    tree.Build(trace);
    entries.Adopt(tree);
    if (is_merged()) SplitRequests(tree, trace, data.spans);
  }
  data.traces_split_off = store.trace_count() - written;
  for (std::uint32_t trace = written; trace < store.trace_count(); ++trace)
    unclear.push_back(trace);
  for (const std::uint32_t trace : unclear) {
    tree.Build(trace);
    entries.Adopt(tree);
    add(trace);
  }
  if (options.history != nullptr) {
    const CallNotes own = profile.Notes();
    profile.Recall(options.history->older, data.spans);
    profile.Recall(options.history->newer, data.spans);
    options.history->Add(own, traces.size());
  }
  std::ranges::sort(traces);
  for (const auto& [start, trace, weight] : traces) {
    data.table.AddRow({.weight = weight > 0 ? weight : 1,
                       .sequence = data.table.row_count(),
                       .time = start,
                       .trace_id = store.trace_id(trace)});
    data.traces_with_weights += weight > 0 ? 1 : 0;
  }
  FactExtractor extractor(options, profile, entries, data);
  for (RowId row = 0; options.failure.slower_than && row < traces.size(); ++row) {
    if (TimingWeight(row, traces.size()) > 0) extractor.NoteIfFast(std::get<1>(traces[row]));
  }
  for (RowId row = 0; row < traces.size(); ++row) {
    if (row + 1 < traces.size()) store.ExpectSpans(std::get<1>(traces[row + 1]));
    extractor.AddTrace(std::get<1>(traces[row]), row);
  }
  RETURN_IF_ERROR(extractor.Finish());
  data.outcome_column = kRootStatusColumn;
  data.spans = {};
  return OkStatus();
}

Duration PercentileOfSpans(const SpanStore& store, const FailureDefinition& failure,
                           double percentile) {
  CallTree tree(store);
  std::vector<Duration> durations;
  for (std::uint32_t trace = 0; trace < store.trace_count(); ++trace) {
    tree.Build(trace);
    if (!tree.has_root()) tree.TakeForRoot(0, false);
    if (const auto duration = JudgedDuration(tree, failure)) durations.push_back(*duration);
  }
  return durations.empty() ? Duration() : QuantileOf(durations, percentile / 100);
}

}  // namespace tracelore
