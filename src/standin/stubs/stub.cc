#include "standin/stubs/stub.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/hash.h"
#include "base/json.h"

namespace tracelore {
namespace {

constexpr std::int64_t kDefaultPriority = 5;

Status ReadResponse(const Tree& whole, const std::string& files, Stub& stub) {
  RETURN_IF_ERROR(
      RefuseOthers(whole, "",
                   {"id", "uuid", "name", "priority", "persistent", "request", "response",
                    "scenarioName", "requiredScenarioState", "newScenarioState", "metadata",
                    "insertionIndex", "$schema", "serveEventListeners", "postServeActions"}));
  ASSIGN_OR_RETURN(stub.webhooks, StubWebhook::ReadAll(whole));
  ASSIGN_OR_RETURN(stub.response, StubResponse::Read(whole, files));
  const Tree& json = whole["response"];
  // A body that would come in drops comes at once, when the last would.
  const Tree& fixed = IsGiven(json["fixedDelayMilliseconds"])
                          ? json["fixedDelayMilliseconds"]
                          : json["chunkedDribbleDelay"]["totalDuration"];
  ASSIGN_OR_RETURN(stub.delay, ReadDelay(fixed, json["delayDistribution"], "/response"));
  if (!IsGiven(json["fault"])) return OkStatus();
  static const std::map<std::string, Fault> faults = {
      {"CONNECTION_RESET_BY_PEER", Fault::kReset},
      {"EMPTY_RESPONSE", Fault::kClose},
      {"MALFORMED_RESPONSE_CHUNK", Fault::kBrokenBody},
      {"RANDOM_DATA_THEN_CLOSE", Fault::kGarbage}};
  const auto fault = faults.find(json["fault"].text());
  if (fault == faults.end())
    return BadStub("/response/fault",
                   fmt::format("the fault '{}' is not supported", json["fault"].text()));
  stub.fault = fault->second;
  return OkStatus();
}

std::optional<std::string> TextOf(const Tree& member) {
  return IsGiven(member) ? std::optional(member.text()) : std::nullopt;
}

// All but its response.
StatusOr<Stub> ReadSelection(Tree json) {
  static std::atomic<std::uint64_t> unnamed = 0;
  if (!json.is_object()) return BadStub("", "this must be a JSON object");
  if (json["request"].absent() && json["response"].absent())
    return BadStub("/request", "a stub needs a request or a response");
  if (IsGiven(json["priority"]) && !ParseInteger(json["priority"].text()))
    return BadStub("/priority", "a priority is a whole number");
  Stub stub{
      .id = TextOf(json["id"])
                .value_or(TextOf(json["uuid"]).value_or(IdOf(fmt::format("stub {}", ++unnamed)))),
      .priority = ParseInteger(json["priority"].text()).value_or(kDefaultPriority),
      .scenario = TextOf(json["scenarioName"]).value_or(""),
      .required_state = TextOf(json["requiredScenarioState"]),
      .new_state = TextOf(json["newScenarioState"])};
  if (stub.scenario.empty() && (stub.required_state || stub.new_state))
    return BadStub("/scenarioName", "a state needs the name of its scenario");
  if (!IsGiven(json["request"])) json.Set("request", Tree::Object({{"method", "ANY"}}));
  if (!IsGiven(json["response"])) json.Set("response", Tree::Object({{"status", Tree::Int(200)}}));
  ASSIGN_OR_RETURN(stub.pattern, RequestPattern::Read(json["request"], "/request"));
  json.Set("id", stub.id);
  json.Set("uuid", stub.id);
  stub.json = std::move(json);
  return stub;
}

}  // namespace

StatusOr<std::shared_ptr<const Stub>> ReadStub(Tree json) {
  ASSIGN_OR_RETURN(Stub stub, ReadSelection(std::move(json)));
  RETURN_IF_ERROR(ReadResponse(stub.json, "", stub));
  return std::make_shared<const Stub>(std::move(stub));
}

StatusOr<std::shared_ptr<const Stub>> ReadStub(const Mapping& mapping, std::string& flaw) {
  ASSIGN_OR_RETURN(Stub stub, ReadSelection(mapping.stub));
  stub.learned_origin = mapping.learned_origin;
  flaw = !mapping.flaw.empty()
             ? mapping.flaw
             : std::string(ReadResponse(stub.json, mapping.files, stub).message());
  if (!flaw.empty()) stub.response = StubResponse::Unsupported(mapping.place + ": " + flaw);
  return std::make_shared<const Stub>(std::move(stub));
}

void PutStub(std::shared_ptr<const Stub> stub, Stubs& stubs) {
  const auto same = std::ranges::find(stubs, stub->id, &Stub::id);
  (same != stubs.end() ? *same : *stubs.emplace(stubs.begin())) = std::move(stub);
}

std::shared_ptr<const Stub> FindStub(const Stubs& stubs, const Addressed& asked,
                                     const Scenarios& scenarios) {
  std::shared_ptr<const Stub> best;
  for (const std::shared_ptr<const Stub>& stub : stubs) {
    if ((!best || stub->priority < best->priority) && stub->pattern.Matches(asked) &&
        (!stub->required_state || stub->required_state == StateOf(scenarios, stub->scenario)))
      best = stub;
  }
  return best;
}

bool HasMetadata(const Stub& stub, const Matcher& matches) {
  return IsGiven(stub.json["metadata"]) && matches({ToJson(stub.json["metadata"])});
}

std::string StateOf(const Scenarios& scenarios, const std::string& scenario) {
  const auto found = scenarios.find(scenario);
  return found == scenarios.end() ? std::string(kScenarioStart) : found->second;
}

std::string IdOf(std::string_view text) {
  const std::string hex = Md5(text);
  return fmt::format("{}-{}-4{}-a{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

}  // namespace tracelore
