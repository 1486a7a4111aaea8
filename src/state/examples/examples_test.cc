// A stand-in from one run of a test suite, in which each operation occurs once or twice.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "engines/engines.h"
#include "engines/state_testing.h"

namespace tracelore::state {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kTeam = "5f0c2a9e71d34b68a1c4";
constexpr const char* kOtherTeam = "9b7e41c0d25a4f13e8d6";

std::string Team(const std::string& id, const std::string& name, const std::string& more = "") {
  return fmt::format("{{'id':'{}','name':'{}','url':'/teams/{}/{}','plan':'free'{}}}", id, name, id,
                     name, more);
}

// Independent tests, with fixed names.
std::vector<std::vector<Turn>> SuiteOfTeams() {
  const std::string team = std::string("/teams/") + kTeam;
  const std::string other = std::string("/teams/") + kOtherTeam;
  return {{{"POST /teams {'name':'otters'}", 201, Team(kTeam, "otters")},
           {"GET " + team, 200, Team(kTeam, "otters")},
           {"DELETE " + team, 200, "{'deleted':'otters'}"},
           {"GET " + team, 404, "{'error':'no such team'}"}},
          {{"POST /teams {'name':'badgers'}", 201, Team(kOtherTeam, "badgers")},
           {"POST " + other + "/labels {'name':'urgent','colour':'red'}", 201,
            "{'name':'urgent','colour':'red','uses':0}"},
           {"PATCH " + other + "/labels/urgent {'colour':'pink'}", 200,
            "{'name':'urgent','colour':'pink','uses':0}"},
           {"GET " + other + "/labels", 200, "[{'name':'urgent','colour':'pink','uses':0}]"}},
          {{"POST /teams {'name':'x'}", 422, "{'error':'the name is too short'}"}},
          {{"GET /plans", 200, "[{'id':'free'},{'id':'gold'}]"}}};
}

std::vector<Session> AsOneRun(const std::vector<std::vector<Turn>>& tests) {
  std::vector<Turn> all;
  for (const std::vector<Turn>& test : tests) all.insert(all.end(), test.begin(), test.end());
  return {Script(all)};
}

// As where the examples have won every contest.
Client ByExamples(const std::vector<Session>& sessions) {
  ModelFile file = LearnModel(sessions, {.engine = "state"}).value();
  for (Tree& operation : file.program.Find("operations")->items()) {
    operation.Set("examples", "all");
    operation.Erase("outcome");
  }
  return Client(LoadModel(file).value());
}

std::string MakeTeam(Client& client, const std::string& name) {
  client("POST /teams {'name':'" + name + "'}");
  return client.json()["id"].text();
}

TEST(OneRun, RecordedTestsPassInAnyOrderAndInterleaved) {
  Client client(AsOneRun(SuiteOfTeams()));
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    client.Reset();
    std::vector<std::vector<Turn>> pending = SuiteOfTeams();
    while (!pending.empty()) {
      std::vector<Turn>& test = pending[random() % pending.size()];
      const Turn turn = test.front();
      ASSERT_EQ(client(turn.request), fmt::format("{} {}", turn.status, turn.body)) << turn.request;
      ASSERT_NE(client.basis(), Basis::kGuessed) << turn.request;
      test.erase(test.begin());
      std::erase_if(pending, [](const std::vector<Turn>& rest) { return rest.empty(); });
    }
  }
}

TEST(OneRun, TwoCopiesWithFreshNamesKeepApart) {
  Client client(AsOneRun(SuiteOfTeams()));
  const std::string first = MakeTeam(client, "otters-81f3");
  const std::string second = MakeTeam(client, "otters-c07a");
  EXPECT_NE(first, second);
  EXPECT_EQ(client("GET /teams/" + first), "200 " + Team(first, "otters-81f3"));
  EXPECT_EQ(client("DELETE /teams/" + second), "200 {'deleted':'otters-c07a'}");
  EXPECT_EQ(client.basis(), Basis::kLearned);
  EXPECT_EQ(client("GET /teams/" + second), "404 {'error':'no such team'}");
  EXPECT_EQ(client("GET /teams/" + first), "200 " + Team(first, "otters-81f3"));
}

TEST(OneRun, AListShowsTheClientsOwnRecords) {
  Client client = ByExamples(AsOneRun(SuiteOfTeams()));
  const std::string labels = "/teams/" + MakeTeam(client, "herons") + "/labels";
  EXPECT_EQ(client("GET " + labels), "200 []");
  client("POST " + labels + " {'name':'later','colour':'grey'}");
  client("POST " + labels + " {'name':'never','colour':'black'}");
  client("PATCH " + labels + "/later {'colour':'white'}");
  EXPECT_EQ(
      client("GET " + labels),
      "200 "
      "[{'name':'later','colour':'white','uses':0},{'name':'never','colour':'black','uses':0}]");
}

TEST(OneRun, AnOperationThatWasNeverRecordedFollowsItsSiblings) {
  Client client = ByExamples(AsOneRun(SuiteOfTeams()));
  const std::string id = MakeTeam(client, "herons");
  EXPECT_EQ(client("PATCH /teams/" + id + " {'plan':'gold'}"),
            "200 " + ReplaceAll(Team(id, "herons"), "free", "gold"));
  EXPECT_EQ(client.basis(), Basis::kGuessed);
  const std::string hooks = "/teams/" + id + "/hooks";
  client("POST " + hooks + " {'name':'deploy','retries':3,'paused':false}");
  EXPECT_EQ(client.status(), 201);
  client("PATCH " + hooks + "/deploy {'paused':true}");
  EXPECT_EQ(client.json()["retries"].text() + client.json()["paused"].text(), "3true");
  EXPECT_THAT(client("GET /invoices"), HasSubstr("501"));
}

TEST(OneRun, ARecordThatOnlyTheRecordingMadeIsMissing) {
  Client client = ByExamples(AsOneRun(SuiteOfTeams()));
  EXPECT_EQ(client(std::string("GET /teams/") + kOtherTeam), "404 {'error':'no such team'}");
  const std::string labels = "/teams/" + MakeTeam(client, "herons") + "/labels";
  client("POST " + labels + " {'name':'later','colour':'grey'}");
  client("PATCH " + labels + "/later {'name':'sooner'}");
  EXPECT_THAT(client("PATCH " + labels + "/later {'colour':'red'}"), HasSubstr("404"));
  EXPECT_THAT(client("PATCH " + labels + "/sooner {'colour':'red'}"), HasSubstr("'name':'sooner'"));
}

std::string Tag(const std::string& name) {
  return fmt::format("{{'name':'{0}','url':'/tags/{0}','hue':1}}", name);
}

TEST(OneRun, LinksFollowShortNamesAndRenames) {
  Client client = ByExamples({Script({{"GET /tags", 200, "[" + Tag("bug") + "]"},
                                      {"GET /tags/bug", 200, Tag("bug")},
                                      {"POST /tags {'name':'test'}", 201, Tag("test")},
                                      {"PATCH /tags/test {'name':'test'}", 200, Tag("test")},
                                      {"DELETE /tags/test", 204, ""},
                                      {"GET /tags/test", 404, "{}"}})});
  client("GET /tags");
  EXPECT_EQ(client("POST /tags {'name':'triage'}"), "201 " + Tag("triage"));
  for (const std::string name : {"triage", "bug"}) {
    EXPECT_EQ(client(fmt::format("PATCH /tags/{0} {{'name':'{0}2'}}", name)),
              "200 " + Tag(name + "2"));
    EXPECT_EQ(client("GET /tags/" + name + "2"), "200 " + Tag(name + "2"));
    EXPECT_EQ(client("GET /tags/" + name), "404 {}");
  }
}

TEST(OneRun, ARecordedTestGetsItsLayoutAlthoughTimesMove) {
  const auto note = [](const char* year) {
    return fmt::format("{{'id': 70412, 'created': '{}-05-01T10:00:00Z'}}", year);
  };
  Client client({Script(
      {{"POST /notes {'a':1}", 201, note("2024")}, {"GET /notes/70412", 200, note("2024")}})});
  EXPECT_EQ(client("POST /notes {'a':1}"), "201 " + note("2025"));
  EXPECT_EQ(client("GET /notes/70412"), "200 " + note("2025"));
}

TEST(OneRun, WhatChangesWithEveryCallDoesNotLeaveTheRecording) {
  const auto signed_as = [](const std::string& nonce) {
    return Headers{{"Authorization", "HMAC Signature=" + nonce}, {"X-Request-Id", nonce}};
  };
  Client client({Script(
      {{"POST /jobs?nonce=11 {'task':'export'}", 202, "{'state':'queued'}", signed_as("a1")},
       {"GET /jobs/last?nonce=12", 200, "{'state':'running'}", signed_as("a2")},
       {"GET /jobs/last?nonce=13", 200, "{'state':'done'}", signed_as("a3")}})});
  client("POST /jobs?nonce=71 {'task':'export'}", signed_as("f7"));
  EXPECT_EQ(client("GET /jobs/last?nonce=72", signed_as("f8")), "200 {'state':'running'}");
  EXPECT_EQ(client("GET /jobs/last?nonce=73", signed_as("f9")), "200 {'state':'done'}");
  EXPECT_EQ(client.basis(), Basis::kRecorded);
}

TEST(OneRun, AHeaderThatSelectedTheAnswerStillDoes) {
  Client client({Script({{"GET /motd", 200, "{'text':'Hello'}", {{"Accept-Language", "en"}}},
                         {"GET /motd", 200, "{'text':'Hallo'}", {{"Accept-Language", "de"}}}})});
  EXPECT_EQ(client("GET /motd", {{"Accept-Language", "de"}}), "200 {'text':'Hallo'}");
  EXPECT_EQ(client("GET /motd", {{"Accept-Language", "en"}}), "200 {'text':'Hello'}");
}

TEST(OneRun, PasswordsAreToldApartInAnyOrder) {
  const auto login = [](const std::string& pin) {
    return "POST /login {'user':'ops','password':'" + pin + "'}";
  };
  Client client({Script({{login("481516"), 200, "{'ok':true}"},
                         {login("000000"), 401, "{'ok':false}"},
                         {login("123456"), 401, "{'ok':false}"}})});
  for (const std::string pin : {"123456", "481516", "000000", "999999", "481516"}) {
    client(login(pin));
    EXPECT_EQ(client.status(), pin == "481516" ? 200 : 401) << pin;
  }
}

TEST(OneRun, AWriteThatShowsNothingIsReadBack) {
  Client client({Script({{"PUT /vault/mailer-1 {'phrase':'first words'}", 200, "{'ok':true}"},
                         {"GET /vault/mailer-1", 200, "{'data':{'phrase':'first words'}}"},
                         {"PUT /vault/backup-2 {'phrase':'other words'}", 200, "{'ok':true}"}})});
  client("PUT /vault/billing-3 {'phrase':'my own words'}");
  EXPECT_EQ(client("GET /vault/billing-3"), "200 {'data':{'phrase':'my own words'}}");
}

TEST(OneRun, NamesInsideATextBodyAreRenamed) {
  const auto upload = [](const std::string& key, const std::string& title) {
    return fmt::format("POST /bulk {{'id':'{}'}}\n{{'title':'{}','price':3}}\n", key, title);
  };
  Client client({Script({{upload("sku-601", "Pliers"), 200, "{'stored':['sku-601']}"},
                         {"GET /search", 200, "{'hits':[{'ref':'sku-601','title':'Pliers'}]}"}})});
  EXPECT_EQ(client(upload("sku-601-9f", "Pliers-c2")), "200 {'stored':['sku-601-9f']}");
  EXPECT_EQ(client("GET /search"), "200 {'hits':[{'ref':'sku-601-9f','title':'Pliers-c2'}]}");
}

TEST(OneRun, AWriteMayGiveARecordAnotherKey) {
  const std::string ports = std::string("/teams/") + kTeam + "/ports";
  Client client({Script({{"POST /teams {'name':'otters'}", 201, Team(kTeam, "otters")},
                         {"POST " + ports + " {'id':4}", 201, "{'id':4,'up':true}"},
                         {"PUT " + ports + "/4 {'id':5}", 200, "{'id':5,'up':true}"}})});
  const std::string own = "/teams/" + MakeTeam(client, "otters-77") + "/ports";
  client("POST " + own + " {'id':4}");
  EXPECT_EQ(client("PUT " + own + "/4 {'id':5}"), "200 {'id':5,'up':true}");
}

TEST(OneRun, PagesOfRecordsThatWereThereBeforeComeToAnEnd) {
  Client client =
      ByExamples({Script({{"GET /bills?limit=2", 200,
                           "{'data':[{'id':'bill_a1'},{'id':'bill_b2'}],'has_more':true}"}})});
  EXPECT_EQ(client("GET /bills?limit=2&starting_after=bill_b2"),
            "200 {'data':[],'has_more':false}");
}

TEST(OneRun, AnUnmetConditionGetsTheServicesOwnRefusal) {
  Session run =
      Script({{"PUT /docs/plan-1 {'v':1}", 201, "{}"},
              {"PUT /docs/plan-1 {'v':2}", 200, "{}"},
              {"PUT /docs/memo-2 {'v':1}", 201, "{}"},
              {"DELETE /docs/memo-2", 412, "{'error':'stale'}", {{"If-Match", "\"0\""}}}});
  for (std::size_t i = 0; i < 3; ++i)
    run.exchanges[i].response.headers.push_back({"ETag", fmt::format("\"7c1e90a{}\"", i)});
  Client client({run});
  client("PUT /docs/mine-3 {'v':1}");
  EXPECT_EQ(client("PUT /docs/mine-3 {'v':9}", {{"If-Match", "\"other\""}}),
            "412 {'error':'stale'}");
  EXPECT_THAT(client("PUT /docs/mine-3 {'v':9}"), Not(HasSubstr("412")));
}

TEST(OneRun, TheModelHoldsNoProgramThatLost) {
  const std::string text =
      FormatModelFile(LearnModel(AsOneRun(SuiteOfTeams()), {.engine = "state"}).value());
  EXPECT_THAT(text, HasSubstr("examples: all"));
  EXPECT_THAT(text, Not(HasSubstr(" outcome:")));
}

TEST(OneRun, ACopyHasTheBodyOfItsSourceAndOtherObjectsKeepTheirs) {
  Client client =
      ByExamples({Script({{"PUT /files/plan-1 {'v':'first'}", 200, ""},
                          {"PUT /files/memo-2", 200, "", {{"X-Copy-From", "files/plan-1"}}},
                          {"GET /files/memo-2", 200, "{'v':'first'}"}})});
  client("PUT /files/old {'w':'stale'}");
  client("PUT /files/new {'w':'fresh'}");
  EXPECT_EQ(client("GET /files/new"), "200 {'w':'fresh'}");
  client("PUT /files/kept", {{"X-Copy-From", "/files/old"}});
  client("PUT /files/old {'w':'changed'}");
  EXPECT_EQ(client("GET /files/kept"), "200 {'w':'stale'}");
}

TEST(OneRun, TheTypeOfAnErrorIsNeverDrawnAnew) {
  const std::string taken = "{'__type':'api.v20120810#NameIsTaken'}";
  Client client = ByExamples({Script({{"POST /teams {'name':'otters'}", 201, Team(kTeam, "otters")},
                                      {"POST /teams {'name':'otters'}", 400, taken}})});
  MakeTeam(client, "herons");
  EXPECT_EQ(client("POST /teams {'name':'herons'}"), "400 " + taken);
}

TEST(OneRun, AVersionCountsTheWritesOfItsRecord) {
  Client client = ByExamples({Script({{"PUT /flags/beta-1 {'on':'no'}", 200, "{'version':1}"},
                                      {"PUT /flags/beta-1 {'on':'yes'}", 200, "{'version':2}"},
                                      {"GET /flags/gamma-2", 404, "{}"},
                                      {"PUT /flags/delta-3 {'on':'no'}", 200, "{'version':1}"}})});
  for (const char* value : {"one", "two"})
    client(fmt::format("PUT /flags/mine-7 {{'on':'{}'}}", value));
  EXPECT_EQ(client("PUT /flags/mine-7 {'on':'three'}"), "200 {'version':3}");
}

}  // namespace
}  // namespace tracelore::state
