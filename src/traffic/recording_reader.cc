#include "traffic/recording_reader.h"

#include <fmt/core.h>

#include <array>

#include <re2/re2.h>
#include <filesystem>
#include "base/text.h"
#include "base/zip_archive.h"
#include "traffic/formats/format.h"
#include "traffic/formats/wiremock.h"

namespace tracelore {
namespace {

constexpr std::size_t kSniffBytes = 1 << 16;
constexpr std::array kRecordingFormats = {&kHar,       &kZippedHar, &kCassette, &kHoverfly,
                                          &kTestProxy, &kNock,      &kWireMock, &kApiDocument};

// One that cannot be opened may, and its reader says why.
bool MayHoldHar(const std::string& archive) {
  const StatusOr<ZipArchive> opened = ZipArchive::Open(archive);
  return !opened.ok() || std::ranges::any_of(opened->Names(), [](const std::string& name) {
    return Lower(name).ends_with(".har");
  });
}

// Null if no format recognises the input.
StatusOr<const RecordingFormat*> Recognise(Input& input) {
  if (kZippedHar.recognises(input.Peek(4).value_or("")))
    return MayHoldHar(input.name()) ? &kZippedHar : nullptr;
  ASSIGN_OR_RETURN(re2::StringPiece start, input.PeekText(kSniffBytes));
  static const RE2 comments(R"((\s*(//.*|/\*(?s:.*?)\*/))*)", RE2::Latin1);
  RE2::Consume(&start, comments);
  for (const RecordingFormat* format : kRecordingFormats) {
    if (format->recognises({start.data(), start.size()})) return format;
  }
  static const RE2 mapping(R"re("(request|response|mappings)"\s*:\s*[{\[])re", RE2::Latin1);
  return IsAmongMappings(input.name()) && RE2::PartialMatch(start, mapping) ? &kWireMock : nullptr;
}

}  // namespace

StatusOr<bool> IsRecording(Input& input) {
  ASSIGN_OR_RETURN(const RecordingFormat* format, Recognise(input));
  return format != nullptr;
}

Status ReadRecording(Input& input, Recording& recording, const std::string& name) {
  ASSIGN_OR_RETURN(const RecordingFormat* format, Recognise(input));
  const std::string file = std::filesystem::path(input.name()).filename();
  if (format != nullptr)
    return format->read(input, RecordingName(name.empty() ? file : name), recording);
  std::vector<std::string> names;
  names.reserve(kRecordingFormats.size());
  for (const RecordingFormat* known : kRecordingFormats) names.emplace_back(known->name);
  return BadInput(AtLine(input.name(), 1), "this is not recorded HTTP traffic in a known format",
                  fmt::format("give one of: {}", Join(names, ", ")));
}

void FinishRecording(Recording& recording) { AddMappedSessions(recording); }

std::string RecordingName(std::string_view path) {
  static const RE2 ending(R"((?i)(~\d+)?(\.(har|json|ya?ml))?(\.(gz|zst|zip))?$)");
  std::string name(path);
  RE2::Replace(&name, ending, "");
  return name;
}

bool IsHar(std::string_view start) { return kHar.recognises(start); }

}  // namespace tracelore
