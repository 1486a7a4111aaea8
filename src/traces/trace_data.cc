#include "traces/trace_data.h"

#include <algorithm>

#include "base/status.h"

namespace tracelore {

std::string TraceData::Place(std::uint64_t sequence) const {
  const auto later = std::ranges::find_if(
      files, [&](const File& file) { return file.first_sequence >= sequence; });
  if (from_spans() || later == files.begin()) return files.front().name;
  return AtLine(std::prev(later)->name, sequence - std::prev(later)->first_sequence);
}

}  // namespace tracelore
