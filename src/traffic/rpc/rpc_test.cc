#include <gmock/gmock.h>

#include <random>

#include "base/compression.h"
#include "base/grpc_frames.h"
#include "base/json.h"
#include "traffic/message/events.h"
#include "traffic/rpc/numbered.h"
#include "traffic/rpc/recorded_calls.h"
#include "traffic/rpc/sketch.h"
#include "traffic/rpc/status.h"

namespace tracelore::rpc {
namespace {

using Kind = Dialect::Kind;

constexpr std::size_t kRoom = 1 << 20;

std::string Bytes(const std::string& json) {
  return FromNumbers(*ParseJson(ReplaceAll(json, "'", "\"")));
}

std::string RandomBytes(std::mt19937& random) {
  std::string bytes(random() % 12, ' ');
  for (char& byte : bytes)
    byte = static_cast<char>(random() % 2 == 0 ? random() : 'a' + random() % 26);
  return bytes;
}

Tree RandomMessage(std::mt19937& random, int depth) {
  Tree message = Tree::Object();
  for (unsigned number = 1 + random() % 3; number < 8; number += 1 + random() % 3) {
    const std::string key = std::to_string(number);
    switch (random() % (depth > 0 ? 5 : 4)) {
      case 0:
        message.Add(key, Tree::Int(static_cast<std::int32_t>(random())));
        break;
      case 1:
        message.Add(key + "_bytes", EncodeBase64(RandomBytes(random)));
        break;
      case 2:
        message.Add(key + "_double", std::to_string(std::uint64_t{random()} << (random() % 33)));
        break;
      case 3:
        message.Add(key + "_float", std::to_string(random()));
        break;
      default:
        message.Add(
            key, Tree::Array({RandomMessage(random, depth - 1), RandomMessage(random, depth - 1)}));
    }
  }
  return message;
}

TEST(Numbered, AnyMessageKeepsItsBytesThroughJson) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::string bytes = FromNumbers(RandomMessage(random, 3));
    ASSERT_EQ(FromNumbers(*ParseJson(ToJson(*ByNumbers(bytes)))), bytes) << round;
  }
}

TEST(Numbered, AMessageThatIsAlsoATextIsAMessage) {
  const std::string json = R"({"2":{"1":")" + std::string(36, 'a') + R"("},"3":"\nplain"})";
  EXPECT_EQ(ToJson(*ByNumbers(Bytes(json))), json);
}

TEST(Numbered, DeepMessagesStayWithinTheLimitOfTrees) {
  std::string bytes;
  for (int depth = 0; depth < 1000; ++depth)
    bytes = FromNumbers(Tree::Object({{"1", Tree::Strings({bytes, ""})}}));
  EXPECT_EQ(FromNumbers(*ParseJson(ToJson(*ByNumbers(bytes)))).size(), bytes.size());
}

TEST(Dialects, MessagesAndTheEndSurviveAnySplit) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const Dialect dialect{
        std::array{Kind::kWeb, Kind::kWebText, Kind::kConnectStream}.at(round % 3)};
    const std::vector<std::string> messages = {RandomBytes(random), RandomBytes(random)};
    Speech speech;
    for (const std::string& message : messages)
      speech.parts.push_back({WriteMessage(dialect, message)});
    WriteEnd(dialect, StatusFields(absl::StatusCode::kAborted, "50%\n"), speech);
    std::string body;
    for (const Speech::Part& part : speech.parts) body += part.bytes;
    MessageReader reader(dialect, {}, kRoom);
    std::vector<std::string> read;
    for (std::size_t at = 0, size = 0; at < body.size(); at += size) {
      size = 1 + random() % 9;
      ASSERT_TRUE(reader.Read(body.substr(at, size), read).ok());
    }
    Headers trailers = reader.trailers();
    EXPECT_EQ(read, messages);
    EXPECT_EQ(ToJson(TakeStatus(trailers, false)), R"({"code":"aborted","message":"50%\n"})");
  }
}

TEST(Dialects, CompressedMessagesShareTheLimit) {
  const std::string frame = Framed(Gzip(std::string(kRoom / 2 + 1, 'a')), Frame::kCompressed);
  std::vector<std::string> read;
  MessageReader reader({Kind::kGrpc}, {{"grpc-encoding", "gzip"}}, kRoom);
  EXPECT_TRUE(absl::IsResourceExhausted(reader.Read(frame + frame, read)));
}

Exchange Called(const std::string& method, const std::string& sent, const std::string& answered) {
  const Headers type = {{"content-type", "application/grpc"}};
  Exchange exchange{"",
                    {"POST", "/a.Shop/" + method, type, Framed(Bytes(sent))},
                    {200, type, Framed(Bytes(answered))}};
  AddTrailers({{"grpc-status", "0"}}, exchange.response.headers);
  return exchange;
}

TEST(Unify, FieldsAreNamedByTheirValuesAndAListOfOneIsAList) {
  const std::string order = "{'1':'order-a1','2':'Blue pen'}";
  Recording recording{
      {{"s",
        {Called("CreateOrder", "{'1':'Blue pen'}", order),
         Called("GetOrder", "{'1':'order-a1'}", order),
         Called("ListOrders", "{}", "{'3':" + order + "}"), Called("StreamOrders", "{}", order)}}}};
  const Codec codec = Unify({}, recording);
  const std::vector<Exchange>& calls = recording.sessions[0].exchanges;
  const std::string named = R"({"id":"order-a1","f1":"Blue pen"})";
  EXPECT_EQ(calls[0].request.body, R"({"f1":"Blue pen"})");
  EXPECT_EQ(calls[1].response.body, named);
  EXPECT_EQ(calls[2].response.body, R"({"f3":[)" + named + "]}");
  EXPECT_EQ(calls[3].response.body, "[" + named + "]");
  const Schema sketch = Sketched(Codec::From(codec.ToTree()).value());
  EXPECT_EQ(sketch.Find("/a.Shop/GetOrder")->ToJson(Side::kResponse, Bytes(order), true).value(),
            named);
}

TEST(Events, AStreamKeepsItsFieldsAndItsEnd) {
  const std::string stream =
      ": hello\n\nevent: a\nid: 1\ndata: {\"n\":1}\n\ndata: two\ndata: lines\n\n";
  const Tree events = *ParseEvents(ReplaceAll(stream, "\n", "\r\n"));
  EXPECT_EQ(ToJson(events["end"]), R"([{"#data":"two\nlines"}])");
  EXPECT_EQ(FormatEvents(events), stream);
}

}  // namespace
}  // namespace tracelore::rpc
