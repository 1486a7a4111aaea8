// Each stage that finds the store's structure, on recordings of a few lines.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "engines/state_testing.h"
#include "state_learner/programs.h"
#include "state_learner/refit.h"
#include "state_learner/structure/effects.h"
#include "state_learner/structure/seeds.h"
#include "state_learner/structure/shapes.h"
#include "state_learner/structure/sharing.h"

namespace tracelore::state {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Fit {
 public:
  explicit Fit(const std::vector<Session>& sessions, const Structure& structure = {})
      : evidence(sessions, {}), corpus(evidence, structure) {}

  std::size_t IndexOf(const std::string& operation) const {
    const std::vector<std::string> names = corpus.program.schema.router.Names();
    return std::ranges::find(names, operation) - names.begin();
  }
  // Each as "PLACE KIND".
  std::vector<std::string> Slots(const std::string& operation) const {
    std::vector<std::string> slots;
    for (const Slot& slot : corpus.program.schema.operations.at(IndexOf(operation)).slots)
      slots.push_back(slot.place.text() + " " + slot.domain->text);
    return slots;
  }
  std::string Effects(const std::string& operation) const {
    return Describe(corpus.program.behaviours.at(IndexOf(operation)).outcomes.at("ok").effects);
  }

  const Evidence evidence;
  Corpus corpus;
};

std::vector<Session> Notes() {
  return Sessions(6, [](int n, const std::string& id) -> std::vector<Turn> {
    const std::string note = fmt::format("{{'id':'{}','text':'Note {}'}}", id, n);
    return {{"GET /pens", 200, "[{'id':1,'ink':'blue'},{'id':2,'ink':'red'}]"},
            {"GET /pens/1", 200, "{'id':1,'ink':'blue'}"},
            {fmt::format("POST /notes {{'text':'Note {}'}}", n), 201, note},
            {"GET /notes/" + id, 200, note},
            {"POST /shredder {'victim':'" + id + "'}", 200, "{}"},
            {"GET /notes/" + id, 404, "{'error':'no note " + id + "'}"}};
  });
}

TEST(Evidence, AValueOfOneSessionIsAToken) {
  Fit fit(Notes());
  EXPECT_TRUE(fit.evidence.IsToken(fit.corpus.pool.String("Note 3")));
  EXPECT_FALSE(fit.evidence.IsToken(fit.corpus.pool.String("blue")));
  EXPECT_EQ(fit.evidence.Spread(fit.corpus.pool.String("blue")), 6U);
}

TEST(Shapes, FailuresThatQuoteDifferentKeysAreAlike) {
  Fit fit(Notes());
  FindShapes(fit.corpus);
  const auto& sessions = fit.corpus.sessions;
  EXPECT_EQ(sessions[0].back().shape, sessions[1].back().shape);
  EXPECT_NE(sessions[0].back().shape, sessions[0][3].shape);
}

TEST(Domains, AFieldOfAnyNameIsLinkedToWhereItsValuesComeFrom) {
  Fit fit(Notes());
  FindShapes(fit.corpus);
  FindDomains(fit.corpus);
  EXPECT_THAT(fit.Slots("POST /shredder"), ElementsAre("json.victim note"));
}

TEST(Domains, TheStructureCanCutALink) {
  Fit fit(Notes(), {.plain_places = {{"POST /shredder", "json.victim"}}});
  FitStore(fit.corpus);
  EXPECT_THAT(fit.Slots("POST /shredder"), IsEmpty());
}

TEST(Domains, AKindIsNamedAfterTheThingAndNotItsKey) {
  Fit fit(Sessions(4, [](int, const std::string& id) -> std::vector<Turn> {
    return {{"POST /createQueue {}", 200, "{'QueueUrl':'queue-" + id + "'}"},
            {"POST /describeQueue {'QueueUrl':'queue-" + id + "'}", 200, "{'size':0}"},
            {"PUT /n" + id, 201, "{'ok':true}"},
            {"GET /n" + id, 200, "{'shelf_name':'n" + id + "','size':0}"}};
  }));
  FitStore(fit.corpus);
  EXPECT_THAT(fit.Slots("POST /describeQueue"), ElementsAre("json.QueueUrl queue"));
  EXPECT_THAT(fit.Slots("GET /{key}"), ElementsAre("path.key shelf"));
}

TEST(Domains, AKindWithoutANameOfItsOwnIsNamedAfterWhatHoldsItsKeys) {
  Fit fit(Sessions(4, [](int, const std::string& id) -> std::vector<Turn> {
    const std::string key = "{'city':{'S':'c" + id + "'},'street':{'S':'s" + Md5(id) + "'}}";
    return {{"POST /putItem {'Item':" + key + "}", 200, "{}"},
            {"POST /getItem {'Key':" + key + "}", 200, "{'Item':" + key + "}"}};
  }));
  FitStore(fit.corpus);
  EXPECT_THAT(fit.Slots("POST /getItem"),
              ElementsAre("json.Key.city.S item", "json.Key.street.S item_street"));
}

TEST(Domains, ASecondCredentialIsALoginToo) {
  Fit fit(Sessions(4, [](int, const std::string& id) -> std::vector<Turn> {
    const std::string other = Md5(id);
    return {{"POST /sessions {}", 200, "{'token':'" + id + "'}"},
            {"POST /robots {}", 200, "{'token':'" + other + "'}"},
            {"GET /a", 200, "{}", {{"Authorization", "Bearer " + id}}},
            {"GET /b", 200, "{}", {{"X-Auth-Token", other}}}};
  }));
  FitStore(fit.corpus);
  for (const char* operation : {"GET /a", "GET /b"})
    EXPECT_THAT(fit.Slots(operation), ElementsAre(HasSubstr(" login")));
}

TEST(Seeds, WhatIsReadBeforeAnyWriteWasThereAtTheStart) {
  Fit fit(Notes());
  FindShapes(fit.corpus);
  FindSeeds(fit.corpus, FindDomains(fit.corpus));
  std::vector<std::string> seeds;
  for (const Seed& seed : fit.corpus.program.schema.seeds)
    seeds.push_back(seed.kind->text + " " + seed.key->text);
  EXPECT_THAT(seeds, ElementsAre("pen 1", "pen 2"));
}

TEST(Effects, LaterAnswersOverruleConvention) {
  Fit fit(Notes());
  FitStore(fit.corpus);
  EXPECT_EQ(fit.Effects("POST /notes"), "create note");
  EXPECT_EQ(fit.Effects("POST /shredder"), "delete at json.victim");
}

TEST(Effects, TheStructureOverrulesBoth) {
  Fit fit(Notes(), {.effects = {{"POST /shredder", {Effect::Verb::kUpdate, "json.victim"}}}});
  FitStore(fit.corpus);
  EXPECT_EQ(fit.Effects("POST /shredder"), "update at json.victim");
}

TEST(Responses, AWrongEffectMakesTheDescriptionLonger) {
  const auto length = [](const Structure& structure) {
    Fit fit(Notes(), structure);
    FitStore(fit.corpus);
    FitResponses(fit.corpus);
    return fit.corpus.description_length();
  };
  EXPECT_LT(length({}), length({.intents = {{"POST /notes", Intent::kRead}}}));
}

TEST(Responses, AnEditRefitsOnlyWhatItTouches) {
  const std::vector<Session> sessions = Sessions(12, [](int, const std::string& id) {
    std::vector<Turn> turns;
    for (const char* kind : {"cart", "coupon"}) {
      const std::string key = Md5(id + kind).substr(0, 16);
      const std::string made = fmt::format("{{'id':'{}','note':'Note {}{}'}}", key, kind, id);
      turns.push_back({fmt::format("POST /{0}s {{'note':'Note {0}{1}'}}", kind, id), 201, made});
      turns.push_back({fmt::format("GET /{}s/{}", kind, key), 200, made});
    }
    return turns;
  });
  const Structure edit{.intents = {{"GET /carts/{cart}", Intent::kRemove}},
                       .effects = {{"GET /carts/{cart}", {Effect::Verb::kDelete, "path.cart"}}}};
  Fit before(sessions);
  Fit whole(sessions, edit);
  Fit part(sessions, edit);
  for (Fit* fit : {&before, &whole, &part}) FitStore(fit->corpus);
  FitResponses(before.corpus);
  FitResponses(whole.corpus);
  RefitTouched(part.corpus, before.corpus);
  EXPECT_NEAR(part.corpus.description_length(), whole.corpus.description_length(), 0.01);
  for (std::size_t i = 0; i < part.corpus.operations().size(); ++i) {
    const std::string name = part.corpus.operations()[i].name();
    EXPECT_EQ(part.corpus.program.behaviours[i].outcome != nullptr, Contains(name, "cart")) << name;
  }
}

TEST(Outcomes, ABorrowedFailureSpeaksOfTheRightKind) {
  Fit fit(Sessions(12, [](int n, const std::string& id) {
    std::vector<Turn> turns;
    for (const char* kind : {"cart", "coupon"}) {
      const std::string key = Md5(id + kind).substr(0, 16);
      const std::string made =
          fmt::format("{{'id':'{}','{}_note':'Note {}{}'}}", key, kind, kind, id);
      turns.push_back(
          {fmt::format("POST /{0}s {{'{0}_note':'Note {0}{1}'}}", kind, id), 201, made});
      for (int i = 0; i <= n % 2; ++i)
        turns.push_back({fmt::format("GET /{}s/{}", kind, key), 200, made});
    }
    turns.push_back({"GET /carts/" + id, 404, "{'code':'CART_MISSING','text':'Cart not found'}"});
    return turns;
  }));
  FitStore(fit.corpus);
  FitResponses(fit.corpus);
  const Tree program = ToTree(fit.corpus.program);
  EXPECT_THAT(ToJson(program["operations"]["GET /coupons/{coupon}"]["outcome"]),
              HasSubstr("failure-404-coupon"));
  EXPECT_THAT(ToJson(program["failures"]["failure-404-coupon"]),
              HasSubstr(R"({"code":"COUPON_MISSING","text":"Coupon not found"})"));
}

TEST(Sharing, TestsThatSeeOnlyTheirOwnNamesStartAfresh) {
  EXPECT_FALSE(SharesServer(Fit(Notes()).corpus));
}

}  // namespace
}  // namespace tracelore::state
