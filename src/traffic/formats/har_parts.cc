#include "traffic/formats/har_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.h"

namespace tracelore {
namespace {

constexpr std::array<std::string_view, 3> kBeatNames = {"send", "receive", "end"};
constexpr int kTextOpcode = 1;
constexpr int kBinaryOpcode = 2;
constexpr double kMaxBeatMilliseconds = 1e9;

Beat ReadBeat(const Tree& part, double milliseconds) {
  const std::string type = Lower(part["type"].text());
  return {type == kBeatNames[0]   ? Beat::Kind::kSent
          : type == kBeatNames[2] ? Beat::Kind::kEnd
                                  : Beat::Kind::kReceived,
          FromMilliseconds(std::clamp(milliseconds, 0.0, kMaxBeatMilliseconds))};
}

Tree Part(const Beat& beat, std::string time) {
  return Tree::Object({{"type", std::string(kBeatNames.at(static_cast<std::size_t>(beat.kind)))},
                       {"time", Tree(Tree::Kind::kNumber, std::move(time))}});
}

}  // namespace

Tree PartsOf(const Exchange& exchange) {
  Tree parts = Tree::Array();
  for (const Beat& beat : exchange.beats)
    parts.Push(Part(beat, fmt::format("{:.1f}", Milliseconds(beat.at))));
  return parts;
}

std::vector<Beat> ReadParts(const Tree& parts) {
  std::vector<Beat> beats;
  for (const Tree& part : parts.items())
    beats.push_back(ReadBeat(part, ParseNumber(part["time"].text()).value_or(0)));
  return beats;
}

Tree SocketMessagesOf(const Exchange& exchange) {
  const std::array sides = {ParseJson(exchange.request.body).value_or(Tree()),
                            ParseJson(exchange.response.body).value_or(Tree())};
  std::array<std::size_t, 2> next{};
  Tree messages = Tree::Array();
  for (const Beat& beat : exchange.beats) {
    const auto side = static_cast<std::size_t>(beat.kind);
    if (side >= sides.size() || next.at(side) == sides.at(side).size()) continue;
    const Tree& data = sides.at(side).items()[next.at(side)++];
    Tree message = Part(
        beat,
        fmt::format("{:.4f}", Milliseconds((exchange.time + beat.at).time_since_epoch()) / 1000));
    message.Add("opcode", Tree::Int(data.is_object() ? kBinaryOpcode : kTextOpcode));
    message.Add("data", data.is_object() ? data["base64"] : data);
    messages.Push(std::move(message));
  }
  return messages;
}

void ReadSocketMessages(const Tree& messages, Exchange& exchange) {
  Tree sent = Tree::Array();
  Tree received = Tree::Array();
  exchange.beats.clear();
  for (const Tree& message : messages.items()) {
    const std::int64_t opcode = ParseInteger(message["opcode"].text()).value_or(kTextOpcode);
    if (opcode != kTextOpcode && opcode != kBinaryOpcode) continue;
    const Beat beat = ReadBeat(message, 1000 * ParseNumber(message["time"].text()).value_or(0) -
                                            Milliseconds(exchange.time.time_since_epoch()));
    if (beat.kind == Beat::Kind::kEnd) continue;
    exchange.beats.push_back(beat);
    const Tree data = message["data"].text();
    (beat.kind == Beat::Kind::kSent ? sent : received)
        .Push(opcode == kTextOpcode ? data : Tree::Object({{"base64", data}}));
  }
  exchange.request.body = ToJson(sent);
  exchange.response.body = ToJson(received);
}

}  // namespace tracelore
