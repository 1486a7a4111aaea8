#include "standin/stand_in.h"

#include <gtest/gtest.h>

#include "virtualize/testing.h"

namespace tracelore {
namespace {

StandIn Counter(StandInOptions options = {}) {
  return {Learned({{"s", {Recorded(Ask("GET /n"), 200, "1"), Recorded(Ask("GET /n"), 200, "2")}}},
                  {.engine = "replay"}),
          std::move(options)};
}

Request As(const std::string& session, const std::string& line) {
  return Ask(line, "", {{"x-tracelore-session", session}});
}

TEST(StandIn, KeepsSessionsApartAndResetsOneOrAll) {
  StandIn stand_in = Counter();
  EXPECT_EQ(stand_in.Handle(As("a", "GET /n")).body, "1");
  EXPECT_EQ(stand_in.Handle(As("b", "GET /n")).body, "1");
  EXPECT_EQ(stand_in.Handle(As("a", "POST /__admin/reset")).status, 200);
  EXPECT_EQ(stand_in.Handle(As("a", "GET /n")).body, "1");
  EXPECT_EQ(stand_in.Handle(As("b", "GET /n")).body, "2");
  EXPECT_EQ(stand_in.Handle(Ask("POST /__admin/reset")).status, 200);
  EXPECT_EQ(stand_in.Handle(As("b", "GET /n")).body, "1");
}

TEST(StandIn, MarksEachAnswerWithItsBasis) {
  StandIn stand_in = Counter();
  EXPECT_EQ(FindHeader(stand_in.Handle(Ask("GET /n")).headers, "X-Tracelore-Basis"), "recorded");
  EXPECT_EQ(FindHeader(stand_in.Handle(Ask("GET /m")).headers, "X-Tracelore-Basis"), "unknown");
}

TEST(StandIn, RefusesTooManySessions) {
  StandIn stand_in = Counter({.max_sessions = 1});
  EXPECT_EQ(stand_in.Handle(As("a", "GET /n")).status, 200);
  EXPECT_EQ(stand_in.Handle(As("b", "GET /n")).status, 429);
}

}  // namespace
}  // namespace tracelore
