#include "localize/digest/digester.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/mix.h"
#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/failure_definition.h"
#include "traces/facts.h"
#include "traces/formats/format.h"
#include "traces/secrets.h"
#include "traces/span_table.h"
#include "traces/stream/line_stream.h"
#include "traces/trace_reader.h"

namespace tracelore {
namespace {

constexpr std::size_t kDigestedBytes = 8 << 20;
constexpr std::size_t kWaitingBytes = 256 << 20;

// CSV, a log, or JSON with a document on each line.
bool HasRecordOnEachLine(std::string_view start) {
  const std::string_view text = Trim(start);
  if (text.starts_with('{') || text.starts_with('['))
    return Contains(text, "\n") && ParseJson(text.substr(0, text.find('\n')));
  start = start.substr(0, kSniffBytes);
  return !kOtlpProtobuf.recognises(start) && !kArff.recognises(start) &&
         (kAccessLog.recognises(start) || kCsv.recognises(start));
}

}  // namespace

Digester::Digester(LocalizeOptions options, TraceDigest& digest)
    : options_(std::move(options)),
      digest_(digest),
      assembler_({.needs_root = false, .max_bytes = kWaitingBytes}, seen_) {
  options_.progress = nullptr;
  options_.partitions.clear();
}

Status Digester::Read(Input& input) {
  input.AcceptCut();
  RETURN_IF_ERROR(ReadByFormat(input));
  if (input.is_cut_off())
    warnings_.push_back(input.name() + " is cut off, and only its start was read");
  return OkStatus();
}

Status Digester::ReadByFormat(Input& input) {
  name_ = input.name();
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kDigestedBytes));
  // A partition of a cluster may be empty.
  if (Trim(start).empty()) return OkStatus();
  lot_ = StableHash(start.substr(0, kDigestedBytes));
  if (start.size() >= kDigestedBytes && HasRecordOnEachLine(start)) return ReadLineByLine(input);
  // The reader of files takes a lone object for a document of an unknown kind.
  if (start.size() < kDigestedBytes && start.starts_with('{') && !Contains(Trim(start), "\n"))
    return ReadLineByLine(input);
  TraceReader reader(nullptr, options_.log_format);
  RETURN_IF_ERROR(reader.Read(input));
  ASSIGN_OR_RETURN(TraceData data, reader.Finish());
  return AddPart(std::move(data));
}

Status Digester::ReadLineByLine(Input& input) {
  LineStream lines(input.name(), options_.log_format);
  for (bool is_end = false; !is_end;) {
    ASSIGN_OR_RETURN(const std::string_view bytes, input.ReadLines(kDigestedBytes));
    is_end = bytes.empty();
    ASSIGN_OR_RETURN(TraceData part, lines.Feed(bytes));
    ConvertSpanRows(part);
    RETURN_IF_ERROR(AddPart(std::move(part)));
  }
  return OkStatus();
}

Status Digester::AddPart(TraceData data) {
  if (skipped_ == 0 && data.skipped.total() > 0)
    first_skipped_ = fmt::format("{}, in {}", data.skipped.reasons().begin()->first, name_);
  skipped_ += data.skipped.total();
  losses_.AddLosses(data.skipped);
  if (data.spans.span_count() > 0) {
    const std::string batch = PackBatch(data, [](const std::string& /*name*/) { return false; });
    assembler_.Add(PackedSpans(batch), ++batches_, Time());
    return CloseTraces(Time());
  }
  if (data.table.row_count() == 0) return OkStatus();
  ASSIGN_OR_RETURN(Judged judged, JudgeRows(std::move(data), options_, context_));
  context_.kind = StreamContext::Kind::kRows;
  digest_.traces += judged.table.row_count() + judged.unjudged;
  return Keep(std::move(judged), StreamContext::Kind::kRows);
}

Status Digester::CloseTraces(Time now) {
  for (Assembler::Closed closed = assembler_.Close(now); !closed.is_empty;
       closed = assembler_.Close(now)) {
    const std::size_t traces = closed.traces;
    digest_.spans += closed.span_count;
    Outlines none;
    ASSIGN_OR_RETURN(Judged judged,
                     JudgeSpans(std::move(closed), options_, context_, calls_, none));
    digest_.traces += options_.where.empty() ? traces + judged.split_off : judged.table.row_count();
    digest_.context.calls.merge(context_.calls);
    digest_.context.callee_addresses.merge(context_.callee_addresses);
    digest_.context.inner_columns.merge(context_.inner_columns);
    RETURN_IF_ERROR(Keep(std::move(judged), StreamContext::Kind::kSpans));
  }
  return OkStatus();
}

Status Digester::Keep(Judged judged, StreamContext::Kind kind) {
  RETURN_IF_ERROR(digest_.AgreeOn(kind, FailureText(kind), name_));
  digest_.context.steps.Merge(std::exchange(context_.steps, {}));
  std::vector<std::string> unwanted;
  for (std::size_t i = 0; i < judged.table.columns().size(); ++i) {
    Column& column = judged.table.column(i);
    const std::string& name = column.name();
    if (IsOneOf(name, {kFailurePathColumn, kFailureMessageColumn})) continue;
    if (MatchesAny(name, options_.ignore)) unwanted.push_back(name);
    if (IsSecretAttribute(name) && !MatchesAny(name, options_.keep)) column = Masked(column);
  }
  judged.table.TakeColumns(unwanted);
  return digest_.Add(judged, std::exchange(lot_, lot_ + judged.table.row_count()), name_);
}

std::string Digester::FailureText(StreamContext::Kind kind) const {
  const std::string& column = options_.label.empty() ? context_.outcome_column : options_.label;
  const bool is_by_column =
      !options_.label.empty() || (kind == StreamContext::Kind::kRows && !column.empty());
  std::string text = !is_by_column             ? options_.failure.Describe()
                     : options_.faults.empty() ? column + " says so"
                                               : column + " is " + Join(options_.faults, " or ");
  return options_.where.empty() ? text
                                : text + ", among those with " + Join(options_.where, " and ");
}

StatusOr<std::vector<std::string>> Digester::Finish() {
  RETURN_IF_ERROR(CloseTraces(Time() + 2 * Assembler::kMaxLife));
  RETURN_IF_ERROR(CheckStatusCodes(options_.failure, context_.has_status_codes != false));
  // A digest does not keep that, so a gate would pass on it.
  if (const std::string loss = losses_.HeavyLoss(); !loss.empty())
    return BadInput(name_, loss, "`tracelore inspect` shows where; mend or remove them");
  std::vector<std::string> warnings = digest_.Warnings();
  warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
  if (skipped_ > 0)
    warnings.push_back(fmt::format("skipped {}, such as {}",
                                   Counted(static_cast<double>(skipped_), "record"),
                                   first_skipped_));
  if (const auto lost = assembler_.losses().late_spans + assembler_.losses().excess_spans; lost > 0)
    warnings.push_back(fmt::format(
        "left out {} of traces that are too spread out or too large; group the input by trace",
        Counted(static_cast<double>(lost), "span")));
  return warnings;
}

}  // namespace tracelore
