#include "virtualize/http_rules.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "engines/testing.h"

namespace tracelore {
namespace {

constexpr const char* kNoon = "Wed, 01 May 2024 12:00:00 GMT";

Response Download(const std::string& range, Response response) {
  EXPECT_TRUE(FitToBody(Ask("GET /file", "", {{"Range", range}}), response));
  return response;
}

RC_GTEST_PROP(HttpRules, RangesAddUpToTheBody, (const std::string& tail)) {
  const Response whole{200, {{"Accept-Ranges", "bytes"}}, "x" + tail};
  const auto step = *rc::gen::inRange<std::size_t>(1, 9);
  std::string joined;
  for (std::size_t at = 0; at < whole.body.size(); at += step) {
    const Response part = Download(fmt::format("bytes={}-{}", at, at + step - 1), whole);
    RC_ASSERT(FindHeader(part.headers, "content-range").value() ==
              fmt::format("bytes {}-{}/{}", at, at + part.body.size() - 1, whole.body.size()));
    joined += part.body;
  }
  RC_ASSERT(joined == whole.body);
  RC_ASSERT(Download(fmt::format("bytes={}-", whole.body.size()), whole).status == 416);
}

TEST(HttpRules, AStaleRangeAndDigestFollowTheBody) {
  const Response fitted = Download(
      "bytes=0-99", {206, {{"Content-Range", "bytes 0-10/11"}, {"Content-MD5", "old"}}, "abc"});
  EXPECT_EQ(FindHeader(fitted.headers, "content-range"), "bytes 0-2/3");
  EXPECT_EQ(FindHeader(fitted.headers, "content-md5"), "kAFQmDzST7DWlj99KOF/cg==");
}

TEST(HttpRules, APartDoesNotAnswerForAnother) {
  Response part{206, {{"Content-Range", "bytes 0-2/100"}}, "abc"};
  EXPECT_FALSE(FitToBody(Ask("GET /file", "", {{"Range", "bytes=50-59"}}), part));
}

int StatusUnder(Headers conditions) {
  Response response{200, {{"ETag", "\"v2\""}, {"Last-Modified", kNoon}}, "text"};
  ApplyConditions(Ask("GET /file", "", std::move(conditions)), *ParseHttpDate(kNoon), response);
  return response.status;
}

TEST(HttpRules, Conditions) {
  EXPECT_EQ(StatusUnder({{"If-None-Match", "\"v1\", W/\"v2\""}}), 304);
  EXPECT_EQ(StatusUnder({{"If-None-Match", "\"v1\""}, {"If-Modified-Since", kNoon}}), 200);
  EXPECT_EQ(StatusUnder({{"If-Modified-Since", kNoon}}), 304);
  EXPECT_EQ(StatusUnder({{"If-Match", "\"v1\""}}), 412);
  EXPECT_EQ(StatusUnder({{"If-Unmodified-Since", "Wed, 01 May 2024 11:00:00 GMT"}}), 412);
}

TEST(HttpRules, AConditionIsByTheClientsClock) {
  const Field frozen{"Date", "Thu, 09 May 2019 10:00:00 GMT"};
  EXPECT_EQ(StatusUnder({frozen, {"If-Modified-Since", "Thu, 09 May 2019 10:15:00 GMT"}}), 304);
  EXPECT_EQ(StatusUnder({frozen, {"If-Modified-Since", "Thu, 09 May 2019 09:45:00 GMT"}}), 200);
  EXPECT_EQ(StatusUnder({frozen, {"If-Modified-Since", kNoon}}), 304);
}

TEST(HttpRules, ADecimalChecksumIsThatOfTheBody) {
  Response response{200, {{"x-amz-crc32", "1"}, {"x-amz-checksum-crc32", "AAAAAQ=="}}, "123456789"};
  Rechecksum(response);
  EXPECT_EQ(response.headers[0].value, "3421780262");
  EXPECT_EQ(response.headers[1].value, "AAAAAQ==");
}

}  // namespace
}  // namespace tracelore
