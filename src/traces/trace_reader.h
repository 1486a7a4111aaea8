#pragma once

#include "base/input.h"
#include "traces/trace_data.h"

namespace tracelore {

enum class TraceContent : std::uint8_t { kNone, kRows, kSpans };

// What the start of the input looks like. Consumes nothing.
StatusOr<TraceContent> SniffTraces(Input& input);

// Reads any number of files, whose formats it works out, as one set of traces.
class TraceReader {
 public:
  // `real` learns what the spans held where they show a hidden text. It may be null.
  explicit TraceReader(RealValues* real = nullptr, std::string log_format = "") {
    data_.spans.NoteRealValuesIn(real);
    data_.log_format = std::move(log_format);
  }

  Status Read(Input& input);
  Skipped& skipped() { return data_.skipped; }
  // Call once, after at least one Read().
  StatusOr<TraceData> Finish();

 private:
  TraceData data_;
  Status first_without_traces_;
};

}  // namespace tracelore
