// Collections whose members were there before, or go by names that clients choose.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "engines/state_testing.h"

namespace tracelore::state {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string Shelf(int id, const std::string& name, int height) {
  return fmt::format(
      "{{'id':{0},'link':'https://depot.test/shelves/{1}','name':'{1}','height':{2}}}", id, name,
      height);
}

// It renames nothing, and lists only the shelves that were there before.
Session Shelves() {
  return Script({
      {"GET /shelves", 200,
       "[" + Shelf(1500000011, "north", 20) + "," + Shelf(1500000012, "south", 30) + "]"},
      {"GET /shelves/north", 200, Shelf(1500000011, "north", 20)},
      {"POST /shelves {'name':'spare','height':40}", 201, Shelf(1900000345, "spare", 40)},
      {"PATCH /shelves/spare {'name':'spare','height':50}", 200, Shelf(1900000345, "spare", 50)},
      {"GET /shelves/spare", 200, Shelf(1900000345, "spare", 50)},
      {"DELETE /shelves/spare", 204, ""},
      {"GET /shelves/spare", 404, "{'error':'not found'}"},
  });
}

TEST(ChosenNames, AreCreatedRenamedListedAndDeleted) {
  Client client({Shelves()});
  const auto create = [&](const std::string& name) {
    client("POST /shelves {'name':'" + name + "','height':7}");
    return static_cast<int>(ParseInteger(client.json()["id"].text()).value_or(0));
  };
  const int attic = create("attic");
  const int porch = create("porch");
  EXPECT_NE(attic, porch);
  EXPECT_EQ(client("GET /shelves/attic"), "200 " + Shelf(attic, "attic", 7));
  EXPECT_EQ(client("PATCH /shelves/attic {'name':'loft'}"), "200 " + Shelf(attic, "loft", 7));
  EXPECT_THAT(client("GET /shelves/attic"), StartsWith("404"));
  EXPECT_EQ(client("GET /shelves/loft"), "200 " + Shelf(attic, "loft", 7));
  client("PATCH /shelves/north {'name':'east'}");
  EXPECT_EQ(client("DELETE /shelves/south"), "204 ");
  EXPECT_EQ(client("GET /shelves"), fmt::format("200 [{},{},{}]", Shelf(1500000011, "east", 20),
                                                Shelf(attic, "loft", 7), Shelf(porch, "porch", 7)));
}

TEST(ChosenNames, ThatAreTakenGiveAGuess) {
  Client client({Shelves()});
  client("POST /shelves {'name':'attic','height':7}");
  EXPECT_EQ(client.basis(), Basis::kLearned);
  client("PATCH /shelves/attic {'name':'north'}");
  EXPECT_EQ(client.basis(), Basis::kGuessed);
  client("POST /shelves {'name':'south','height':7}");
  EXPECT_EQ(client.basis(), Basis::kGuessed);
}

TEST(ChosenNames, StayTheAddressWhereARecordingSaysSo) {
  Client client({Script({
      {"POST /rooms {'name':'hall','seats':4}", 201, "{'name':'hall','seats':4}"},
      {"PATCH /rooms/hall {'name':'Great hall'}", 200, "{'name':'Great hall','seats':4}"},
      {"GET /rooms/hall", 200, "{'name':'Great hall','seats':4}"},
  })});
  client("POST /rooms {'name':'den','seats':2}");
  client("PATCH /rooms/den {'name':'Study'}");
  EXPECT_EQ(client("GET /rooms/den"), "200 {'name':'Study','seats':2}");
}

TEST(Collection, ListsWhatPutCreatesWhereverTheRecordingListed) {
  const std::string fern = "{'name':'fern','water':3}";
  const std::string palm = "{'name':'palm','water':9}";
  const Turn put = {"PUT /plants/fern {'water':3}", 201, fern};
  const Turn get = {"GET /plants/fern", 200, fern};
  const auto list = [](const std::string& items) -> Turn {
    return {"GET /plants", 200, "{'plants':[" + items + "]}"};
  };
  const std::vector<std::vector<Turn>> recordings = {{list(""), put, get},
                                                     {list(""), put},
                                                     {put, list(fern)},
                                                     {list(palm), put, get},
                                                     {put, list(palm + "," + fern)}};
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    Client client({Script(recordings[i])});
    client("PUT /plants/ivy {'water':5}");
    EXPECT_THAT(client("GET /plants"), HasSubstr("{'name':'ivy','water':5}]}")) << i;
  }
}

TEST(Collection, ListsWhatPutCreatesBesideWhatPostDoes) {
  const std::string note = "{'id':1,'title':'First note'}";
  const std::string other = "{'id':1,'title':'Other note'}";
  const Turn post = {"POST /notes {'title':'First note'}", 201, note};
  const Turn put = {"PUT /notes/1 {'title':'Other note'}", 200, other};
  for (const std::vector<Turn>& turns :
       {std::vector<Turn>{post, {"GET /notes", 200, "[" + note + "]"}, put},
        std::vector<Turn>{post, put, {"GET /notes", 200, "[" + other + "]"}}}) {
    Client client({Script(turns)});
    client("POST /notes {'title':'a'}");
    ASSERT_EQ(client("PUT /notes/5 {'title':'b'}"), "200 {'id':5,'title':'b'}");
    EXPECT_EQ(client("GET /notes"), "200 [{'id':1,'title':'a'},{'id':5,'title':'b'}]");
  }
}

TEST(Collection, FiltersLinksToItselfAndTakesUnrecordedFields) {
  const auto team = [](const std::string& id, const std::string& name, const char* tier) {
    return fmt::format("{{'id':'{}','name':'{}','tier':'{}'}}", id, name, tier);
  };
  const auto page = [](const std::string& query, const std::string& items) {
    return "{'teams':[" + items + "],'self':'https://org.test/teams" + query + "'}";
  };
  const std::string core = team("9f2c7a10d3e84b6f", "core", "free");
  const std::string made = team("51be07c4a9d2f368", "trial", "free");
  Client client({Script({{"GET /teams", 200, page("", core)},
                         {"GET /teams?name=none", 200, page("?name=none", "")}}),
                 Script({{"POST /teams {'name':'trial','secret':'s'}", 201, made},
                         {"GET /teams/51be07c4a9d2f368", 200, made}})});
  EXPECT_THAT(client("POST /teams {'name':'ops','tier':'gold'}"), HasSubstr("'tier':'gold'"));
  EXPECT_EQ(client("GET /teams?name=core"), "200 " + page("?name=core", core));
  EXPECT_EQ(client("GET /teams/9f2c7a10d3e84b6f"), "200 " + core);
}

TEST(Collection, GuessesThatADefaultGivesWayToWhatIsSent) {
  Client client({Script({{"POST /keys {'title':'Front door','pin':'x'}", 201,
                          "{'id':4401,'title':'Front door','uses':10}"}})});
  EXPECT_THAT(client("POST /keys {'title':'Shed','pin':'y'}"), HasSubstr("'uses':10}"));
  EXPECT_EQ(client.basis(), Basis::kLearned);
  EXPECT_THAT(client("POST /keys {'title':'Shed','pin':'y','uses':3}"), HasSubstr("'uses':3}"));
  EXPECT_EQ(client.basis(), Basis::kGuessed);
}

TEST(Collection, KeepsWhatAPartialPutLeavesOut) {
  const auto van = [](const char* plate) {
    return fmt::format("{{'id':4401,'plate':'{}','depot':'Leeds'}}", plate);
  };
  Client client({Script({{"POST /vans {'plate':'AB 12','depot':'Leeds'}", 201, van("AB 12")},
                         {"PUT /vans/4401 {'plate':'CD 34'}", 200, van("CD 34")}})});
  client("POST /vans {'plate':'EF 56','depot':'York'}");
  const std::string put = "PUT /vans/" + client.json()["id"].text();
  EXPECT_THAT(client(put + " {'depot':'Hull'}"), HasSubstr("'plate':'EF 56','depot':'Hull'"));
}

TEST(Collection, IsNotChangedByWebDavReads) {
  Client client({Script({{"PROPFIND /files {'depth':1}", 207, "{'free':7}"},
                         {"POST /files {'name':'memo'}", 201, "{'name':'memo'}"}})});
  client("POST /files {'name':'other'}");
  EXPECT_EQ(client("PROPFIND /files {'depth':1}"), "207 {'free':7}");
  EXPECT_EQ(client.basis(), Basis::kRecorded);
}

Session At(Duration delay, const std::vector<Turn>& turns) {
  Session session = Script(turns);
  for (Exchange& exchange : session.exchanges) exchange.time += delay;
  return session;
}

std::string PlanJson(int id, int price) {
  return fmt::format("{{'id':{0},'title':'Plan {0}','price':{1}}}", id, price);
}

std::vector<Turn> Browse(int price, int other, std::vector<Turn> turns = {}) {
  turns.push_back({"GET /plans", 200, "[" + PlanJson(101, price) + "," + PlanJson(other, 5) + "]"});
  turns.push_back({"GET /plans/101", 200, PlanJson(101, price)});
  turns.push_back({"POST /plans {'title':'Plan 900','price':77}", 201, PlanJson(900, 77)});
  turns.push_back({"GET /plans/900", 200, PlanJson(900, 77)});
  turns.push_back({"GET /plans/999", 404, "{}"});
  return turns;
}

void ExpectNewPlans(const std::vector<Session>& sessions) {
  Client client(sessions);
  const std::string list = "200 [" + PlanJson(101, 12) + "," + PlanJson(103, 5);
  EXPECT_EQ(client("GET /plans/101"), "200 " + PlanJson(101, 12));
  EXPECT_EQ(client("GET /plans"), list + "]");
  client("POST /plans {'title':'Mine','price':1}");
  EXPECT_EQ(client("GET /plans/101"), "200 " + PlanJson(101, 12));
  EXPECT_EQ(client("GET /plans/102"), "404 {}");
  EXPECT_THAT(client("GET /plans"), StartsWith(list + ",{"));
}

TEST(Newest, OutweighsAnyNumberOfOlderRecordings) {
  for (const std::size_t count : {1, 3, 12}) {
    std::vector<Session> sessions(count, Script(Browse(10, 102)));
    sessions.insert(sessions.begin() + 1, At(std::chrono::seconds(5), Browse(12, 103)));
    ExpectNewPlans(sessions);
  }
}

TEST(Newest, WinsAfterAWriteIfItIsMuchNewer) {
  std::vector<Session> sessions(3, Script(Browse(10, 102)));
  sessions.push_back(
      At(std::chrono::days(30), Browse(12, 103, {{"POST /pings {'n':1}", 204, ""}})));
  ExpectNewPlans(sessions);
}

}  // namespace
}  // namespace tracelore::state
