#include "traces/trace_reader.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "traces/facts.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

// The first that recognises a file reads it.
constexpr std::array kFormats = {&kOtlpJson, &kArff, &kCsv};

StatusOr<const TraceFormat*> Recognise(Input& input) {
  ASSIGN_OR_RETURN(const std::string_view start, input.PeekText(kSniffBytes));
  std::vector<std::string> names;
  for (const TraceFormat* format : kFormats) {
    if (format->recognises(start)) return format;
    names.emplace_back(format->name);
  }
  return BadInput(AtLine(input.name(), 1), "these are not traces in a known format",
                  fmt::format("give one of {}", Join(names, ", ")));
}

}  // namespace

Status TraceReader::Read(Input& input) {
  ASSIGN_OR_RETURN(const TraceFormat* format, Recognise(input));
  const std::size_t rows = data_.table.row_count();
  const std::size_t spans = spans_.span_count();
  data_.files.push_back({input.name(), std::string(format->name),
                         rows == 0 ? 0 : data_.table.info(static_cast<RowId>(rows - 1)).sequence});
  RETURN_IF_ERROR(format->read(input, spans_, data_));
  if (data_.table.row_count() == rows && spans_.span_count() == spans) {
    return BadInput(input.name(), fmt::format("this {} file holds no traces", format->name),
                    "export a period with traffic");
  }
  if (data_.table.row_count() > 0 && spans_.span_count() > 0) {
    return BadInput(input.name(), "spans and tables cannot be read together",
                    "run the command once for each kind");
  }
  return OkStatus();
}

StatusOr<TraceData> TraceReader::Finish() {
  if (spans_.span_count() > 0) RETURN_IF_ERROR(ExtractFacts(spans_, data_));
  return std::move(data_);
}

}  // namespace tracelore
