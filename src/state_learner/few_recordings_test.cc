// What one short recording must be enough for.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "engines/state_testing.h"

namespace tracelore::state {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Session Crud() {
  return Script({
      {"POST /notes {'title':'First note','done':false}", 201,
       "{'id':1,'title':'First note','done':false}"},
      {"GET /notes/1", 200, "{'id':1,'title':'First note','done':false}"},
      {"PATCH /notes/1 {'done':true}", 200, "{'id':1,'title':'First note','done':true}"},
      {"GET /notes", 200, "[{'id':1,'title':'First note','done':true}]"},
      {"DELETE /notes/1", 204, ""},
      {"GET /notes/1", 404, "{'error':'no note 1'}"},
  });
}

TEST(OneRecording, ServesNewValuesAndSeveralRecords) {
  Client client({Crud()});
  EXPECT_EQ(client("GET /notes"), "200 []");
  EXPECT_EQ(client("POST /notes {'title':'a','done':true}"),
            "201 {'id':1,'title':'a','done':true}");
  EXPECT_EQ(client("POST /notes {'title':'b','done':false}"),
            "201 {'id':2,'title':'b','done':false}");
  EXPECT_EQ(client("PATCH /notes/2 {'title':'c'}"), "200 {'id':2,'title':'c','done':false}");
  EXPECT_EQ(client.basis(), Basis::kLearned);
  EXPECT_EQ(client("DELETE /notes/1"), "204 ");
  EXPECT_EQ(client("GET /notes"), "200 [{'id':2,'title':'c','done':false}]");
  EXPECT_EQ(client("GET /notes/1"), "404 {'error':'no note 1'}");
  EXPECT_EQ(client("PATCH /notes/9 {'done':true}"), "404 {'error':'no note 9'}");
}

TEST(TwoRecordings, DoubtAFixedNumberWhereTheClientSendsAFarOne) {
  Client client(Sessions(2, [](int n, const std::string& id) -> std::vector<Turn> {
    const std::string order = fmt::format("{{'id':'{}','quantity':{},'fee':490}}", id, n);
    return {{fmt::format("POST /orders {{'quantity':{}}}", n), 201, order},
            {"GET /orders/" + id, 200, order}};
  }));
  client("POST /orders {'quantity':3}");
  EXPECT_EQ(client.basis(), Basis::kLearned);
  client("POST /orders {'quantity':12}");
  EXPECT_EQ(client.basis(), Basis::kGuessed);
}

TEST(OneRecording, NeverIssuesAnIdThatAClientHasTaken) {
  Client client({Script({
      {"POST /notes {'title':'First note'}", 201, "{'id':1,'title':'First note'}"},
      {"PUT /notes/1 {'title':'Other note'}", 200, "{'id':1,'title':'Other note'}"},
      {"GET /notes/1", 200, "{'id':1,'title':'Other note'}"},
  })});
  ASSERT_EQ(client("PUT /notes/2 {'title':'a'}"), "200 {'id':2,'title':'a'}");
  EXPECT_EQ(client("POST /notes {'title':'b'}"), "201 {'id':3,'title':'b'}");
  EXPECT_EQ(client("GET /notes/2"), "200 {'id':2,'title':'a'}");
}

RC_GTEST_PROP(OneRecording, BehavesLikeAMap, ()) {
  static Client client({Crud()});
  client.Reset();
  std::map<int, std::string> notes;
  int made = 0;
  const auto shown = [](int id, const std::string& title) {
    return fmt::format("{{'id':{},'title':'{}','done':false}}", id, title);
  };
  for (const int choice : *rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 40))) {
    const int id = 1 + choice / 4;
    const std::string title = fmt::format("t{}", choice);
    const std::string path = fmt::format("/notes/{}", id);
    if (choice % 4 == 0) {
      notes[++made] = title;
      RC_ASSERT(client("POST /notes {'title':'" + title + "','done':false}") ==
                "201 " + shown(made, title));
    } else if (choice % 4 == 1) {
      client("DELETE " + path);
      RC_ASSERT(client.status() == (notes.erase(id) == 1 ? 204 : 404));
    } else if (choice % 4 == 2 && notes.contains(id)) {
      RC_ASSERT(client("PATCH " + path + " {'title':'" + title + "'}") ==
                "200 " + shown(id, notes[id] = title));
    }
    std::vector<std::string> items;
    items.reserve(notes.size());
    for (const auto& [key, text] : notes) items.push_back(shown(key, text));
    RC_ASSERT(client("GET /notes") == "200 [" + Join(items, ",") + "]");
  }
}

TEST(OneRecording, WorksWithEnvelopesAndMadeUpIds) {
  const std::string id = "0b6f1c52-77aa-4c1e-9d3b-5e8f0a21c7d4";
  const auto user = [&](const std::string& name) {
    return "{'id':'" + id + "','name':'" + name +
           "','region':'us-west','created':'2024-05-01T10:00:00Z'}";
  };
  Client client({Script({
      {"POST /v2/users {'user':{'name':'test'}}", 201, "{'user':" + user("test") + "}"},
      {"GET /v2/users/" + id, 200, "{'user':" + user("test") + "}"},
      {"PUT /v2/users/" + id + " {'user':{'name':'other'}}", 200, "{'user':" + user("other") + "}"},
      {"GET /v2/users", 200, "{'users':[" + user("other") + "],'total':1}"},
      {"DELETE /v2/users/" + id, 204, ""},
  })});
  client("POST /v2/users {'user':{'name':'x'}}");
  const std::string first = client.json()["user"]["id"].text();
  client("POST /v2/users {'user':{'name':'y'}}");
  EXPECT_NE(client.json()["user"]["id"].text(), first);
  EXPECT_EQ(first.size(), id.size());
  EXPECT_EQ(client("GET /v2/users/" + first),
            "200 {'user':{'id':'" + first +
                "','name':'x','region':'us-west','created':'2025-05-01T10:00:00Z'}}");
  client("GET /v2/users");
  EXPECT_EQ(client.json()["total"].text(), "2");
  EXPECT_EQ(client.json()["users"].size(), 2);
  // No recording shows a missing user, so there is no honest answer.
  EXPECT_THAT(client("GET /v2/users/" + id), StartsWith("501"));
  EXPECT_EQ(client.basis(), Basis::kUnknown);
}

TEST(OneRecording, FollowsUnrecordedParametersByConvention) {
  Client client({Crud()});
  for (const char* note : {"'b','done':true", "'c','done':false", "'a','done':true"}) {
    client(fmt::format("POST /notes {{'title':{}}}", note));
  }
  EXPECT_EQ(client("GET /notes?done=false"), "200 [{'id':2,'title':'c','done':false}]");
  EXPECT_EQ(client.basis(), Basis::kGuessed);
  EXPECT_EQ(client("GET /notes?sort=-title&limit=1&page=3"),
            "200 [{'id':3,'title':'a','done':true}]");
  EXPECT_EQ(client("GET /notes?id_gt=2&unheard=1"), "200 [{'id':3,'title':'a','done':true}]");
}

TEST(OneRecording, SurvivesBodiesThatItCannotRead) {
  Client client({Crud()});
  client("POST /notes {'title':'kept','done':false}");
  for (const char* body :
       {"{'title':", "[1,2]", "<a/>", "\xff\xfe", "null", "{'title':{'a':[[]]}}x"}) {
    EXPECT_THAT(client(std::string("POST /notes ") + body), StartsWith("501")) << body;
    EXPECT_THAT(client(std::string("PATCH /notes/1 ") + body), StartsWith("501")) << body;
  }
  EXPECT_EQ(client("GET /notes"), "200 [{'id':1,'title':'kept','done':false}]");
}

TEST(Cassette, IsRepeatedWithTimesMovedAndThenLeftInStep) {
  Client client({Script({
      {"POST /jobs {'name':'build'}", 201,
       "{'id':41,'name':'build','odd':7,'expires':'2024-05-01T11:00:00Z'}"},
      {"GET /jobs/41", 200, "{'id':41,'name':'build','odd':93,'expires':'2024-05-01T11:00:00Z'}"},
  })});
  EXPECT_EQ(client("POST /jobs {'name':'build'}"),
            "201 {'id':41,'name':'build','odd':7,'expires':'2025-05-01T11:00:00Z'}");
  EXPECT_EQ(client("GET /jobs/41"),
            "200 {'id':41,'name':'build','odd':93,'expires':'2025-05-01T11:00:00Z'}");
  EXPECT_EQ(client.basis(), Basis::kRecorded);
  EXPECT_THAT(client("GET /jobs/41"), HasSubstr("'name':'build'"));
  EXPECT_THAT(client("POST /jobs {'name':'new'}"), Not(HasSubstr("'id':41")));
}

TEST(Cassette, AnswersAReadThatNoWriteAffectsWithTheNewestBody) {
  Client client({Script({{"GET /status", 200, "{'load':3,'zones':['a']}"},
                         {"GET /plans?kind=big", 200, "[{'cpu':64}]"}}),
                 Script({{"GET /plans?kind=small", 200, "[{'cpu':1},{'cpu':2}]"},
                         {"GET /status", 200, "{'load':8,'zones':['a','b']}"}}),
                 Crud()});
  client("GET /notes");
  EXPECT_EQ(client("GET /status"), "200 {'load':8,'zones':['a','b']}");
  EXPECT_EQ(client("GET /plans?kind=big"), "200 [{'cpu':64}]");
  EXPECT_EQ(client("GET /plans?kind=small"), "200 [{'cpu':1},{'cpu':2}]");
}

TEST(Cassette, KnowsRecordsFromOutsideTheSession) {
  const Headers token = {{"X-Auth-Token", "gAAAAABk3x9Qw7Lp2Zr8"}};
  Client client({Script({
      {"GET /projects/9f2c7a10d3e84b6f", 200,
       "{'project':{'id':'9f2c7a10d3e84b6f','name':'admin'}}", token},
      {"PATCH /projects/9f2c7a10d3e84b6f {'project':{'name':'root'}}", 200,
       "{'project':{'id':'9f2c7a10d3e84b6f','name':'root'}}", token},
      {"GET /projects/0000aaaa1111bbbb", 404, "{'error':'not found'}", token},
  })});
  const Headers other = {{"X-Auth-Token", "gAAAAABzz1Yy2Xx3Ww4V"}};
  EXPECT_THAT(client("PATCH /projects/9f2c7a10d3e84b6f {'project':{'name':'ops'}}", other),
              StartsWith("200"));
  EXPECT_EQ(client("GET /projects/9f2c7a10d3e84b6f", other),
            "200 {'project':{'id':'9f2c7a10d3e84b6f','name':'ops'}}");
  EXPECT_THAT(client("GET /projects/1234aaaa1111bbbb", other), StartsWith("404"));
}

TEST(Cassette, FindsKeysThatEverySessionSpellsAlike) {
  const Session session = Script({
      {"POST /buckets {'name':'test','size':1}", 201, "{'name':'test','size':1}"},
      {"GET /buckets/test", 200, "{'name':'test','size':1}"},
      {"DELETE /buckets/test", 204, ""},
      {"GET /buckets/test", 404, "{}"},
  });
  Client client(std::vector(20, session));
  EXPECT_EQ(client("POST /buckets {'name':'mine','size':5}"), "201 {'name':'mine','size':5}");
  EXPECT_EQ(client("GET /buckets/mine"), "200 {'name':'mine','size':5}");
  EXPECT_EQ(client("GET /buckets/test"), "404 {}");
}

}  // namespace
}  // namespace tracelore::state
