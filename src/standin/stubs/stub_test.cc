#include "standin/stubs/stub.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "engines/testing.h"

namespace tracelore {
namespace {

using ::testing::StartsWith;

std::string Complaint(const std::string& stub) {
  return std::string(ReadStub(ParseJson(stub).value()).status().message());
}

bool PatternMatches(const std::string& pattern, const Request& request) {
  return RequestPattern::Read(ParseJson(pattern).value(), "")
      .value()
      .Matches({request, "http://a"});
}

TEST(Stub, RefusesByNameWhatItLacks) {
  EXPECT_EQ(
      Complaint(R"({"request": {"bodyPatterns": [{"not": {"equalToNumber": 1}}]}})"),
      "/request/bodyPatterns/0/not/equalToNumber: the matcher 'equalToNumber' is not supported");
  for (const auto& [stub, pointer] : std::vector<std::pair<std::string, std::string>>{
           {R"({"request": {"customMatcher": {"name": "a"}}})", "/request/customMatcher"},
           {R"json({"request": {"urlPattern": "/(?!a)"}})json", "/request/urlPattern"},
           {R"({"request": {"host": {"absent": false}}})", "/request/host/absent"},
           {R"({"request": {"host": {"equalToJson": ["${json-unit.matches:a}"]}}})",
            "/request/host/equalToJson"},
           {R"({"response": {"transformers": ["body-transformer"]}})", "/response/transformers"},
           {R"({"request": {"basicAuthCredentials": "a"}})", "/request/basicAuthCredentials"},
           {R"({"response": {"headers": "a"}})", "/response/headers"},
           {R"({"response": {"fault": "FIRE"}})", "/response/fault"},
           {R"({"response": {}, "priority": "high"})", "/priority"},
           {R"({"response": {}, "newScenarioState": "a"})", "/scenarioName"}})
    EXPECT_THAT(Complaint(stub), StartsWith(pointer + ": "));
}

TEST(Stub, MatchesThePartsOfARequest) {
  EXPECT_TRUE(
      PatternMatches(R"({"method": "GET_OR_HEAD", "url": "/?a=1&b=2"})", Ask("HEAD /?b=2&a=1")));
  EXPECT_FALSE(PatternMatches(R"({"method": "GET_OR_HEAD"})", Ask("PUT /")));
  EXPECT_TRUE(PatternMatches(
      R"({"urlPathTemplate": "/a/{id}", "pathParameters": {"id": {"equalTo": "b%20c"}}})",
      Ask("GET /a/b%20c?d")));
  EXPECT_TRUE(PatternMatches(R"({"basicAuthCredentials": {"username": "a", "password": "b"}})",
                             Ask("GET /", "", {{"Authorization", "basic YTpi"}})));
  const std::string form = R"({"formParameters": {"a": {"equalTo": "1"}}})";
  EXPECT_FALSE(PatternMatches(form, Ask("POST /", "a=1")));
  EXPECT_TRUE(PatternMatches(
      form, Ask("POST /", "a=1", {{"Content-Type", "application/x-www-form-urlencoded"}})));
}

}  // namespace
}  // namespace tracelore
