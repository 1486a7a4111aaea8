#include "traffic/recording_reader.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

constexpr std::size_t kSniffBytes = 1 << 16;
constexpr std::array kFormats = {&kHar};

// Null if no format recognises the input.
StatusOr<const RecordingFormat*> Recognise(Input& input) {
  ASSIGN_OR_RETURN(const std::string_view start, input.PeekText(kSniffBytes));
  for (const RecordingFormat* format : kFormats) {
    if (format->recognises(start)) return format;
  }
  return nullptr;
}

}  // namespace

StatusOr<bool> IsRecording(Input& input) {
  ASSIGN_OR_RETURN(const RecordingFormat* format, Recognise(input));
  return format != nullptr;
}

Status ReadRecording(Input& input, Recording& recording) {
  ASSIGN_OR_RETURN(const RecordingFormat* format, Recognise(input));
  if (format != nullptr) return format->read(input, recording);
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const RecordingFormat* known : kFormats) names.emplace_back(known->name);
  return BadInput(AtLine(input.name(), 1), "this is not recorded HTTP traffic in a known format",
                  fmt::format("give a {} file", Join(names, " or ")));
}

}  // namespace tracelore
