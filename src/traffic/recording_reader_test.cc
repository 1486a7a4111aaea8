#include "traffic/recording_reader.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "traffic/session_lines.h"

namespace tracelore {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Recording RecordingOf(const std::vector<std::string>& entries) {
  Input input = Input::FromText("f", R"({"log":{"entries":[)" + Join(entries, ",") + "]}}");
  Recording recording;
  EXPECT_EQ(ReadRecording(input, recording), OkStatus());
  return recording;
}

std::string Get(const std::string& page, const std::string& time, const std::string& url) {
  return R"({"pageref":")" + page + R"(","startedDateTime":"2024-01-01T)" + time +
         R"(","request":{"method":"GET","url":")" + url + R"("},"response":{"status":200}})";
}

constexpr const char* kEncoded = R"({"request":{"method":"post","url":"https://h.test/p?q=1",
  "headers":[{"name":":authority","value":"h.test"}],
  "postData":{"mimeType":"application/x-www-form-urlencoded","params":[{"name":"a","value":"1 2"}]}},
  "response":{"status":201,"headers":[{"name":"Content-Encoding","value":"gzip"},
  {"name":"set-cookie","value":"a=1\nb=2"}],"content":{"encoding":"base64","text":"/wA="}}})";

TEST(Har, MakesEachPageASessionInTimeOrder) {
  const Recording recording =
      RecordingOf({Get("a", "09:00:00Z", "/late"), Get("b", "09:00:00Z", "/other"),
                   Get("a", "10:00:00+02:00", "/early")});
  ASSERT_EQ(recording.sessions.size(), 2);
  EXPECT_EQ(recording.sessions[0].exchanges.at(0).request.target, "/early");
  EXPECT_EQ(recording.sessions[0].exchanges.at(1).request.target, "/late");
}

TEST(Har, DecodesBodiesAndDropsTransferHeaders) {
  const Exchange exchange = RecordingOf({kEncoded}).sessions.at(0).exchanges.at(0);
  EXPECT_EQ(exchange.origin, "https://h.test");
  EXPECT_EQ(
      exchange.request,
      (Request{
          "POST", "/p?q=1", {{"Content-Type", "application/x-www-form-urlencoded"}}, "a=1%202"}));
  EXPECT_THAT(exchange.response.headers,
              ElementsAre(Field{"set-cookie", "a=1"}, Field{"set-cookie", "b=2"}));
  EXPECT_EQ(exchange.response.body, std::string("\xff\0", 2));
}

TEST(Har, CountsWhatIsNotAnExchange) {
  const Recording recording = RecordingOf(
      {R"({"request":{"method":"GET","url":"/"},"response":{"status":0}})",
       R"({"request":{"method":"GET","url":"/"},"response":{"status":200,"content":{"size":9}}})",
       Get("", "", "data:text/plain,x"), "7", Get("", "", "/kept")});
  EXPECT_EQ(recording.skipped.reasons().size(), 4);
  EXPECT_EQ(recording.ExchangeCount(), 1);
}

TEST(SessionLines, RoundTripAndNameADamagedLine) {
  std::vector<Session> sessions = RecordingOf({kEncoded, Get("b", "09:00:00.5Z", "/x")}).sessions;
  sessions[0].exchanges[0].origin.clear();
  std::vector<std::string> lines = ToSessionLines(sessions);
  const std::vector<Session> read = FromSessionLines(lines, "f", 10).value();
  EXPECT_EQ(read.at(0).exchanges, sessions[0].exchanges);
  EXPECT_EQ(read.at(1).exchanges, sessions[1].exchanges);
  lines[1].pop_back();
  EXPECT_THAT(FromSessionLines(lines, "f", 10).status().ToString(), HasSubstr("f:11:"));
}

}  // namespace
}  // namespace tracelore
