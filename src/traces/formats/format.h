#pragma once

#include <string_view>

#include "base/input.h"
#include "traces/formats/csv_layout.h"
#include "traces/formats/log_layout.h"
#include "traces/trace_data.h"

namespace tracelore {

// How much of a file `recognises` is shown.
constexpr std::size_t kSniffBytes = 1 << 17;

// A format of spans adds to `data.spans`, and a format of rows to `data.table`.
struct TraceFormat {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  Status (*read)(Input& input, TraceData& data);
  bool holds_spans = false;
};

extern const TraceFormat kAccessLog;
extern const TraceFormat kArff;
extern const TraceFormat kCsv;
extern const TraceFormat kJaegerJson;
extern const TraceFormat kJsonEvents;
extern const TraceFormat kOtlpJson;
extern const TraceFormat kOtlpProtobuf;
extern const TraceFormat kZipkinJson;

// A header and some of the rows of a longer table.
Status ReadCsvPart(Input& input, const CsvLayout& layout, TraceData& data);
Status ReadLogPart(Input& input, const LogLayout& layout, std::size_t lines_before,
                   TraceData& data);
// One export request in protobuf. Any damage is an error.
Status ReadOtlpRequest(std::string_view bytes, const std::string& name, TraceData& data);

}  // namespace tracelore
