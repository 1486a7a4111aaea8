#include "traces/trace_data.h"

#include <algorithm>

#include "base/status.h"

namespace tracelore {

std::string TraceData::Place(std::uint64_t line) const {
  const auto later =
      std::ranges::find_if(files, [&](const File& file) { return file.lines_before >= line; });
  if (from_spans() || later == files.begin()) return files.front().name;
  return AtLine(std::prev(later)->name, line - std::prev(later)->lines_before);
}

}  // namespace tracelore
