#pragma once

#include <string_view>

#include "base/input.h"
#include "traces/span.h"
#include "traces/trace_data.h"

namespace tracelore {

// How much of a file `recognises` is shown.
constexpr std::size_t kSniffBytes = 1 << 17;

// A format of spans adds to the store; a format of rows adds to the table of `data`.
struct TraceFormat {
  std::string_view name;
  bool (*recognises)(std::string_view start);
  Status (*read)(Input& input, SpanStore& spans, TraceData& data);
};

extern const TraceFormat kArff;
extern const TraceFormat kCsv;
extern const TraceFormat kOtlpJson;

}  // namespace tracelore
