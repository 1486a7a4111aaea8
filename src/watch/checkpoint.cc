#include "watch/checkpoint.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "base/packing.h"

namespace tracelore {

void Fields(auto& pack, Condition& it) { pack(it.attribute, it.op, it.values, it.bound); }
void Fields(auto& pack, Rule& it) {
  pack(it.conditions, it.label, it.rate, it.origin, it.lifetime.first, it.lifetime.last, it.id);
}
void Fields(auto& pack, FailureRate& it) { pack(it.traces, it.faults, it.low, it.high); }
void Fields(auto& pack, Moment& it) { pack(it.row, it.time, it.trace); }
void Fields(auto& pack, Alternative& it) { pack(it.replaces, it.conditions); }
void Fields(auto& pack, WorkingCombination& it) { pack(it.conditions, it.change, it.failures); }
void Fields(auto& pack, Rollout& it) { pack(it.condition, it.first_seen); }
void Fields(auto& pack, Finding& it) {
  pack(it.rule, it.kind, it.inside, it.outside, it.before, it.share, it.first_fault, it.last_fault,
       it.message, it.message_share, it.examples, it.alternatives, it.working, it.rollouts,
       it.evidence, it.lead);
}
void Fields(auto& pack, TrackedRule& it) {
  pack(it.finding, it.end, it.found, it.ended, it.returns, it.calm_until, it.learned_from,
       it.first_fault, it.last_fault, it.last_match, it.next, it.longest_gap, it.matched, it.doubt,
       it.doubted_since, it.faults, it.matches, it.successes_since);
}
void Fields(auto& pack, TimePlace& it) { pack(it.kind, it.service, it.callee); }
void Fields(auto& pack, TimeStep& it) { pack(it.place, it.operation); }
void Fields(auto& pack, Slowness& it) {
  pack(it.place, it.other_places, it.operation, it.percentile, it.from, it.to, it.added_ms,
       it.delayed, it.request, it.request_share, it.harm, it.fast_example, it.first_bound,
       it.bin_factor, it.before, it.after, it.norms, it.cut);
}
void Fields(auto& pack, Confusion& it) {
  pack(it.true_positives, it.false_positives, it.false_negatives);
}
void Fields(auto& pack, DecisionTree::Line& it) {
  pack(it.depth, it.condition, it.is_leaf, it.label, it.weight, it.errors);
}
void Fields(auto& pack, PoolTree& it) {
  pack(it.number, it.stage, it.start, it.end, it.score, it.leaders_score, it.findings, it.lines,
       it.course);
}
void Fields(auto& pack, Position& it) {
  pack(it.next_batch, it.open_traces, it.first_open_batch, it.time);
}
void Fields(auto& pack, CallNotes& it) { pack(it.fates, it.failures, it.answers); }
void Fields(auto& pack, StreamContext& it) {
  pack(it.kind, it.outcome_column, it.outcomes, it.callee_addresses, it.calls, it.inner_columns);
}
void Fields(auto& pack, ColumnNumbers::Known& it) { pack(it.name, it.number, it.uses); }
void Fields(auto& pack, PackedRow& it) {
  pack(it.hash, it.sequence, it.time, it.weight, it.is_fault, it.trace_id, it.cells);
}

namespace {

// Digests share rows. Each is written where it first occurs, and later only its place.
class RowPlaces {
 public:
  void Pass(Packer& pack, const Digest::Part& part) {
    pack(part.seen, part.ceiling, part.rows.size());
    for (const auto& row : part.rows) {
      const auto [place, is_new] = places_.try_emplace(row.get(), places_.size());
      pack(place->second);
      if (is_new) pack(*row);
    }
  }

  void Pass(Unpacker& unpack, Digest::Part& part) {
    unpack(part.seen, part.ceiling);
    for (std::size_t count = unpack.Count(); count > 0 && !unpack.is_damaged(); --count) {
      const std::size_t place = std::min(unpack.Number(), rows_.size());
      if (place == rows_.size()) {
        PackedRow row;
        unpack(row);
        rows_.push_back(std::make_shared<const PackedRow>(std::move(row)));
      }
      part.bytes += part.rows.emplace_back(rows_[place])->bytes();
    }
  }

 private:
  absl::flat_hash_map<const PackedRow*, std::size_t> places_;
  PackedRows rows_;
};

void ForEachRow(auto& memory, auto visit) {
  for (auto& tier : memory.tiers) {
    for (auto* part : {&tier.older.successes, &tier.newer.successes}) {
      for (auto& row : part->rows) visit(*part, row);
    }
  }
}

void PassKnowledge(auto& pack, auto& it) {
  pack(it.totals.traces, it.totals.spans, it.totals.faults, it.totals.judged, it.seen.older,
       it.seen.newer, it.calls.older, it.calls.newer, it.calls.traces, it.context,
       it.memory.columns.by_lower_name, it.memory.columns.next);
  RowPlaces places;
  for (auto& tier : it.memory.tiers) {
    pack(tier.older_start, tier.newer_start);
    for (auto* digest : {&tier.older, &tier.newer}) {
      places.Pass(pack, digest->faults);
      places.Pass(pack, digest->successes);
    }
  }
}

}  // namespace

std::string PackCheckpoint(const Knowledge& knowledge, const Position& position) {
  Packer pack;
  pack(position, knowledge.memory.tiers.size());
  PassKnowledge(pack, knowledge);
  return std::move(pack.bytes);
}

bool UnpackCheckpoint(std::string_view bytes, Knowledge& knowledge, Position& position) {
  Unpacker unpack(bytes);
  unpack(position);
  knowledge.memory.tiers.resize(unpack.Count());
  PassKnowledge(unpack, knowledge);
  return unpack.is_done() && !unpack.is_damaged();
}

std::string PackRules(const Knowledge& knowledge) {
  Packer pack;
  pack(knowledge.ledger.rules, knowledge.pool);
  return std::move(pack.bytes);
}

bool UnpackRules(std::string_view bytes, Knowledge& knowledge) {
  Unpacker unpack(bytes);
  unpack(knowledge.ledger.rules, knowledge.pool);
  return unpack.is_done() && !unpack.is_damaged();
}

std::string PackTimings(const Knowledge& knowledge) {
  std::map<std::uint64_t, std::string_view> by_sequence;
  ForEachRow(knowledge.memory, [&](const Digest::Part&, const auto& row) {
    if (!row->timing.empty()) by_sequence.emplace(row->sequence, row->timing);
  });
  Packer pack;
  pack(knowledge.context.steps.by_id, by_sequence);
  return std::move(pack.bytes);
}

bool UnpackTimings(std::string_view bytes, Knowledge& knowledge) {
  Unpacker unpack(bytes);
  std::map<std::uint64_t, std::string_view> by_sequence;
  unpack(knowledge.context.steps.by_id, by_sequence);
  absl::flat_hash_map<std::uint64_t, std::shared_ptr<const PackedRow>> timed;
  ForEachRow(knowledge.memory, [&](Digest::Part& part, auto& row) {
    const auto timing = by_sequence.find(row->sequence);
    if (timing == by_sequence.end()) return;
    std::shared_ptr<const PackedRow>& shared = timed[row->sequence];
    if (shared == nullptr) {
      PackedRow copy = *row;
      copy.timing = timing->second;
      shared = std::make_shared<const PackedRow>(std::move(copy));
    }
    part.bytes += shared->timing.size();
    row = shared;
  });
  return unpack.is_done() && !unpack.is_damaged();
}

std::string PackSlowdowns(const Knowledge& knowledge) {
  Packer pack;
  pack(knowledge.slowdowns.rules);
  for (const TrackedRule& rule : knowledge.slowdowns.rules) pack(*rule.finding.slowness);
  return std::move(pack.bytes);
}

bool UnpackSlowdowns(std::string_view bytes, Knowledge& knowledge) {
  Unpacker unpack(bytes);
  unpack(knowledge.slowdowns.rules);
  for (TrackedRule& rule : knowledge.slowdowns.rules) unpack(rule.finding.slowness.emplace());
  return unpack.is_done() && !unpack.is_damaged();
}

}  // namespace tracelore
