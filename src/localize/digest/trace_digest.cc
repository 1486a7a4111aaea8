#include "localize/digest/trace_digest.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/mix.h"
#include "base/text.h"
#include "localize/live/memory.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/partition.h"

namespace tracelore {
namespace {

// The start and the end of an export cut some traces off.
constexpr double kCutOffShare = 0.02;

Status CheckForDigests(const LocalizeOptions& options) {
  if (options.label.empty() && options.faults.empty() && options.failure.judges_root() &&
      options.failure.uses_status() && options.where.empty() && options.weight.empty() &&
      options.since.empty() && options.until.empty() && options.total.empty() &&
      options.failures.empty())
    return OkStatus();
  return BadInput("localize", "which traces count and fail was settled when the digest was made",
                  "give such flags to `tracelore digest`; for a period, digest only its files");
}

std::string KeptText(const Digest::Part& part, std::string_view noun) {
  const auto kept = static_cast<double>(part.rows.size());
  const auto seen = static_cast<double>(part.seen);
  return fmt::format("{} of {} {}", Grouped(kept), Grouped(seen), noun);
}

}  // namespace

TraceDigest::TraceDigest(const DigestCaps& caps)
    : sample{{{caps.faults, ~std::size_t{0}}}, {{caps.successes, ~std::size_t{0}}}} {}

Status TraceDigest::AgreeOn(StreamContext::Kind kind, const std::string& other_failure,
                            std::string_view where) {
  if (context.kind == StreamContext::Kind::kNone) context.kind = kind;
  if (failure.empty()) failure = other_failure;
  if (kind != StreamContext::Kind::kNone && kind != context.kind)
    return BadInput(where, "spans and tables cannot be read together",
                    "make a digest of each kind");
  if (other_failure.empty() || other_failure == failure) return OkStatus();
  return BadInput(
      where,
      fmt::format("here a trace fails when {}, and elsewhere when {}", other_failure, failure),
      "make all digests with the same --where, --failure, --label and --fault");
}

Status TraceDigest::NoteAttribute(const std::string& name, std::string_view where) {
  const auto [known, is_new] = columns.by_lower_name.try_emplace(Lower(name));
  if (is_new) known->second = {name, columns.next++};
  known->second.name = std::min(known->second.name, name);
  if (columns.by_lower_name.size() <= ColumnNumbers::kMaxColumns) return OkStatus();
  return BadInput(
      where, fmt::format("more than {} different attributes", Grouped(ColumnNumbers::kMaxColumns)),
      "keep ids out of their names, or leave some out with --ignore");
}

Status TraceDigest::Add(const Judged& judged, std::uint64_t first_lot, std::string_view where) {
  doubtful += judged.doubtful;
  for (const Column& column : judged.table.columns())
    RETURN_IF_ERROR(NoteAttribute(column.name(), where));
  // In a long stream nearly all rows lose the draw, and those are never packed.
  std::vector<RowId> drawn;
  std::vector<std::uint64_t> hashes;
  for (RowId row = 0; row < judged.table.row_count(); ++row) {
    const std::string_view id = judged.table.info(row).trace_id;
    const std::uint64_t hash = Mix(id.empty() ? first_lot + row : StableHash(id));
    Digest::Part& part = judged.faults.Has(row) ? sample.faults : sample.successes;
    if (hash >= part.ceiling) {
      ++part.seen;
      continue;
    }
    drawn.push_back(row);
    hashes.push_back(hash);
  }
  std::vector<std::string> cells = columns.Pack(judged.table.Select(drawn));
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    const RowInfo info = judged.table.info(drawn[i]);
    sample.Add(std::make_shared<const PackedRow>(
        PackedRow{hashes[i], 0, info.time, info.weight, judged.faults.Has(drawn[i]),
                  std::string(info.trace_id), std::move(cells[i]),
                  judged.faults.Has(drawn[i]) ? "" : std::string(info.timing)}));
  }
  return OkStatus();
}

std::vector<std::string> TraceDigest::Warnings() const {
  const auto all = static_cast<double>(traces);
  // Each part of a trace that was split may look whole.
  absl::flat_hash_set<std::uint64_t> distinct;
  const PackedRows rows = sample.Rows();
  for (const auto& row : rows) distinct.insert(row->hash);
  const double unjudged = all - static_cast<double>(sample.seen() * distinct.size()) /
                                    static_cast<double>(std::max<std::size_t>(rows.size(), 1));
  if (context.kind != StreamContext::Kind::kSpans || unjudged <= kCutOffShare * all) return {};
  return {
      fmt::format("{} of {} traces are in parts, or lack the span that says how they ended. If "
                  "spans of one trace went into "
                  "different digests, rules can be wrong: give all its files to one `digest`.",
                  Grouped(unjudged), Grouped(all))};
}

PackedRows TraceDigest::OrderedRows() const {
  PackedRows rows = sample.Rows();
  // Kept successes have lower hashes than faults, so the hash itself would put the faults last.
  std::ranges::sort(rows, {}, [](const auto& row) { return std::pair(row->time, Mix(row->hash)); });
  return rows;
}

StatusOr<PreparedTraces> PrepareDigest(const TraceDigest& digest, const LocalizeOptions& options,
                                       const std::string& name) {
  RETURN_IF_ERROR(CheckForDigests(options));
  if (digest.sample.seen() == 0)
    return BadInput(name, "this digest holds no trace with an outcome",
                    "digest a period with traffic");
  Recollection recollection{digest.sample, digest.columns};
  recollection.digest.faults.rows.clear();
  recollection.digest.successes.rows.clear();
  std::uint64_t sequence = 0;
  for (const auto& row : digest.OrderedRows()) {
    auto numbered = std::make_shared<PackedRow>(*row);
    numbered->sequence = sequence++;
    if (row->trace_id.empty()) numbered->trace_id = fmt::format("{:016x}", row->hash);
    (row->is_fault ? recollection.digest.faults : recollection.digest.successes)
        .rows.push_back(std::move(numbered));
  }
  Judged judged = recollection.Unpack();
  RETURN_IF_ERROR(CheckPatterns(options.keep, "--keep", judged.table));
  for (const std::string& partition : options.partitions)
    RETURN_IF_ERROR(ApplyPartition(partition, judged.table).status());
  PreparedTraces traces = PrepareJudged(std::move(judged), options, digest.context);
  traces.source.files = {{name, "a digest"}};
  traces.source.span_count = digest.spans;
  traces.outcome = {.column = digest.context.outcome_column, .definition = digest.failure};
  traces.trace_count = static_cast<double>(digest.traces);
  if (digest.context.kind == StreamContext::Kind::kRows || digest.failure.starts_with("its root"))
    traces.source.skipped.CountLoss("traces could not be judged",
                                    digest.traces - std::min(digest.traces, digest.sample.seen()),
                                    digest.traces);
  traces.doubtful = static_cast<double>(digest.doubtful);
  traces.unsampled_faults =
      static_cast<double>(digest.sample.faults.seen - digest.sample.faults.rows.size());
  traces.success_thinning = digest.sample.successes.thinning();
  std::ranges::move(digest.Warnings(), std::back_inserter(traces.warnings));
  if (digest.sample.is_thinned())
    traces.notes.push_back(fmt::format(
        "The digest keeps {}, and {}, so the counts of rules are estimates.",
        KeptText(digest.sample.faults, "faults"), KeptText(digest.sample.successes, "successes")));
  return traces;
}

}  // namespace tracelore
