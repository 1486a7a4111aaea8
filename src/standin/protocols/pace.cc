#include "standin/protocols/pace.h"

#include <algorithm>

namespace tracelore {
namespace {

// A file that does not time the parts has their whole time, which is then shared out evenly.
std::vector<Duration> PausesOf(const Exchange& stream, std::size_t parts) {
  std::vector<Duration> pauses;
  Duration last{};
  for (const Beat& beat : stream.beats) {
    if (beat.kind == Beat::Kind::kReceived)
      pauses.push_back(beat.at - std::exchange(last, beat.at));
  }
  const auto even = stream.duration / static_cast<std::int64_t>(std::max<std::size_t>(
                                          1, pauses.empty() ? parts : pauses.size()));
  pauses.resize(parts, even);
  return pauses;
}

}  // namespace

Speech Pace::Say(std::vector<std::string> parts) const {
  std::vector<Duration> pauses(parts.size());
  if (scale > 0 && streams != nullptr) {
    pauses = PausesOf(**std::ranges::min_element(
                          *streams, {},
                          [&](const Exchange* stream) {
                            return std::abs(std::ranges::count(stream->beats, Beat::Kind::kReceived,
                                                               &Beat::kind) -
                                            std::ssize(parts));
                          }),
                      parts.size());
  }
  Speech speech{.rest = breaks ? Rest::kLost : Rest::kNone};
  for (std::size_t i = 0; i < (breaks ? parts.size() / 2 : parts.size()); ++i)
    speech.parts.push_back({std::move(parts[i]), Scaled(pauses[i])});
  return speech;
}

}  // namespace tracelore
