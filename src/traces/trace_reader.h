#pragma once

#include "base/input.h"
#include "traces/span.h"
#include "traces/trace_data.h"

namespace tracelore {

// Reads any number of files, whose formats it works out, as one set of traces.
class TraceReader {
 public:
  Status Read(Input& input);
  // Call once, after at least one successful Read().
  StatusOr<TraceData> Finish();

 private:
  SpanStore spans_;
  TraceData data_;
};

}  // namespace tracelore
