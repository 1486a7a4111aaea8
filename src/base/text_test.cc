#include "base/text.h"

#include <gmock/gmock.h>
#include <re2/re2.h>

#include <array>
#include <random>

#include "base/clock.h"
#include "base/url.h"

namespace tracelore {
namespace {

using testing::ElementsAre;

TEST(Words, SplitsEveryNamingStyle) {
  EXPECT_THAT(Words("http.statusCode"), ElementsAre("http", "status", "code"));
  EXPECT_THAT(Words("Trace ID"), ElementsAre("trace", "id"));
}

TEST(ParseNumber, TakesOnlyWholeFiniteNumbers) {
  EXPECT_EQ(ParseNumber("-1.5e2"), -150);
  for (const char* text : {"", "1.2.3", "12 kg", "nan", "inf"})
    EXPECT_FALSE(ParseNumber(text)) << text;
}

TEST(Printable, EscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\né"), "a\\x1b[2J\\x0aé");
}

TEST(Abbreviated, KeepsCharactersWhole) { EXPECT_EQ(Abbreviated("aéé", 2), "a..."); }

TEST(Counted, GroupsDigitsAndAgrees) {
  EXPECT_EQ(Counted(1, "trace"), "1 trace");
  EXPECT_EQ(Counted(1234567, "trace"), "1,234,567 traces");
}

TEST(ParseTimestamp, HonoursZonesAndFractions) {
  EXPECT_EQ(FormatTimestamp(ParseTimestamp("2024-03-01T01:30:00.1234567+02:00").value()),
            "2024-02-29T23:30:00.1234567Z");
  EXPECT_FALSE(ParseTimestamp("2024-02-30T00:00:00Z"));
}

TEST(SplitUrl, DropsCredentialsAndFragment) {
  const Url url = SplitUrl("HTTPS://user:pw@example.test:8443?q={a|b}#top");
  EXPECT_EQ(url.scheme, "https");
  EXPECT_EQ(url.authority, "example.test:8443");
  EXPECT_EQ(url.target, "/?q={a|b}");
}

TEST(SplitUrl, FollowsTheGrammarOnAnyText) {
  const RE2 grammar(R"((?:([a-z][\w+.-]*):)?(?://(?:[^/?#]*@)?([^/?#]*))?([^#]*).*)");
  const std::array pieces = {"a", "1", ".", ":", "/", "//", "://", "@", "?", "#"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto count = random() % 9; count > 0; --count) text += pieces.at(random() % pieces.size());
    Url expected;
    ASSERT_TRUE(
        RE2::FullMatch(text, grammar, &expected.scheme, &expected.authority, &expected.target));
    const Url url = SplitUrl(text);
    ASSERT_EQ(url.scheme + " " + url.authority, expected.scheme + " " + expected.authority) << text;
    ASSERT_EQ(url.target, (expected.target.starts_with('/') ? "" : "/") + expected.target) << text;
  }
}

TEST(Form, DecodesAndRoundTrips) {
  const std::vector<Field> fields = ParseForm("a=1+2&b=%26%3D&flag&a=%zz");
  EXPECT_THAT(fields, ElementsAre(Field{"a", "1 2"}, Field{"b", "&="}, Field{"flag", ""},
                                  Field{"a", "%zz"}));
  EXPECT_EQ(ParseForm(FormatForm(fields)), fields);
}

}  // namespace
}  // namespace tracelore
