#include "workflows/sources.h"

#include <fmt/core.h>

#include <filesystem>

#include "localize/settings.h"
#include "traces/trace_reader.h"
#include "traffic/recording_reader.h"

namespace tracelore {
namespace {

constexpr const char* kDefaultSettings = "tracelore.yaml";

Status ReadSettings(const std::string& path, LocalizeOptions& options) {
  if (path.empty() && !std::filesystem::exists(kDefaultSettings)) return OkStatus();
  ASSIGN_OR_RETURN(Input input, Input::Open(path.empty() ? kDefaultSettings : path));
  ASSIGN_OR_RETURN(const std::string_view text, input.ReadRest());
  return ApplySettings(text, input.name(), options);
}

}  // namespace

StatusOr<Input*> Sources::First() {
  ASSIGN_OR_RETURN(Input input, Take(0));
  return &first_.emplace(std::move(input));
}

StatusOr<Input> Sources::Take(std::size_t index) {
  if (index > 0 || !first_) return Input::Open(paths[index], encoding);
  Input input = std::move(*first_);
  first_.reset();
  return input;
}

StatusOr<PreparedTraces> Sources::ReadTraces(LocalizeOptions options, const std::string& settings) {
  RETURN_IF_ERROR(ReadSettings(settings, options));
  TraceReader reader;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    ASSIGN_OR_RETURN(Input input, Take(i));
    ASSIGN_OR_RETURN(const bool is_traffic, IsRecording(input));
    if (is_traffic) {
      return BadInput(AtLine(input.name(), 1), "this is recorded HTTP traffic, not traces",
                      "give it to `tracelore learn`, or inspect it on its own");
    }
    RETURN_IF_ERROR(reader.Read(input));
  }
  ASSIGN_OR_RETURN(TraceData data, reader.Finish());
  return Prepare(std::move(data), options);
}

StatusOr<Recording> Sources::ReadTraffic() {
  Recording recording;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    ASSIGN_OR_RETURN(Input input, Take(i));
    RETURN_IF_ERROR(ReadRecording(input, recording));
  }
  return recording;
}

StatusOr<Recording> Sources::ReadUsableTraffic() {
  ASSIGN_OR_RETURN(Recording recording, ReadTraffic());
  if (!recording.sessions.empty()) return recording;
  const auto& reasons = recording.skipped.reasons();
  if (reasons.empty())
    return BadInput(paths.front(), "it holds no exchanges", "record some traffic first");
  return BadInput(reasons.begin()->second.first_place,
                  fmt::format("{}, and no other entry is usable", reasons.begin()->first),
                  "record again, and save the responses with their content");
}

}  // namespace tracelore
