#include "traces/trace_reader.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "traces/formats/format.h"
#include "traces/span_table.h"

namespace tracelore {
namespace {

// The first that recognises a file reads it.
constexpr std::array kTextFormats = {&kOtlpJson, &kJaegerJson, &kZipkinJson, &kJsonEvents,
                                     &kArff,     &kAccessLog,  &kCsv};

// Null if no format recognises the input.
StatusOr<const TraceFormat*> Recognise(Input& input) {
  ASSIGN_OR_RETURN(const std::string_view bytes, input.Peek(kSniffBytes));
  if (bytes.starts_with("PAR1")) {
    // For SQL, and then for the shell.
    const std::string query =
        fmt::format("FROM read_parquet('{}')", ReplaceAll(input.name(), "'", "''"));
    const bool is_plain = query.find_first_of("\"$`\\!") == std::string::npos;
    return BadInput(
        input.name(), "this is a Parquet file",
        fmt::format("pipe it in: duckdb -json -c {} | tracelore localize -",
                    is_plain ? "\"" + query + "\"" : "'" + ReplaceAll(query, "'", "'\\''") + "'"));
  }
  if (kOtlpProtobuf.recognises(bytes)) return &kOtlpProtobuf;
  ASSIGN_OR_RETURN(const std::string_view start, input.PeekText(kSniffBytes));
  for (const TraceFormat* format : kTextFormats) {
    if (format->recognises(start.substr(0, kSniffBytes))) return format;
  }
  return nullptr;
}

Status UnknownFormat(const Input& input) {
  std::vector<std::string> names = {std::string(kOtlpProtobuf.name)};
  for (const TraceFormat* format : kTextFormats) names.emplace_back(format->name);
  return BadInput(AtLine(input.name(), 1), "these are not traces in a known format",
                  fmt::format("give one of {}", Join(names, ", ")));
}

}  // namespace

StatusOr<TraceContent> SniffTraces(Input& input) {
  ASSIGN_OR_RETURN(const TraceFormat* format, Recognise(input));
  if (format == nullptr) return TraceContent::kNone;
  return format->holds_spans ? TraceContent::kSpans : TraceContent::kRows;
}

Status TraceReader::Read(Input& input) {
  input.AcceptCut();
  ASSIGN_OR_RETURN(const TraceFormat* format,
                   data_.log_format.empty() ? Recognise(input) : &kAccessLog);
  if (format == nullptr) return UnknownFormat(input);
  const std::size_t rows = data_.table.row_count();
  const std::size_t spans = data_.spans.span_count();
  data_.files.push_back({input.name(), std::string(format->name),
                         rows == 0 ? 0 : data_.table.info(static_cast<RowId>(rows - 1)).line});
  RETURN_IF_ERROR(format->read(input, data_));
  if (input.is_cut_off())
    data_.gaps.push_back(input.name() + " is cut off, and only its start was read");
  if (data_.table.row_count() == rows && data_.spans.span_count() == spans) {
    data_.skipped.Add("a file without traces", input.name());
    first_without_traces_.Update(BadInput(input.name(),
                                          fmt::format("this {} file holds no traces", format->name),
                                          "export a period with traffic"));
  }
  return OkStatus();
}

StatusOr<TraceData> TraceReader::Finish() {
  ConvertSpanRows(data_);
  data_.span_count = data_.spans.span_count();
  const std::size_t without_ids = data_.spans.refused_count();
  data_.skipped.CountLoss("spans have no valid id", without_ids, without_ids + data_.span_count);
  if (data_.table.row_count() == 0 && data_.span_count == 0) {
    first_without_traces_.Update(
        BadInput(data_.files.front().name, "no row has a trace id", "export the ids too"));
    return first_without_traces_;
  }
  if (data_.table.row_count() > 0 && data_.span_count > 0) {
    return BadInput(data_.files.back().name, "spans and tables cannot be read together",
                    "run the command once for each kind");
  }
  if (data_.from_spans()) data_.table = {};
  return std::move(data_);
}

}  // namespace tracelore
