#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/delivery.h"
#include "standin/conditions.h"
#include "standin/stubs/matcher.h"
#include "standin/stubs/request_pattern.h"
#include "standin/stubs/stub_response.h"
#include "standin/stubs/stub_webhook.h"
#include "traffic/recording.h"

namespace tracelore {

// The state of each scenario that has left the one at the start.
using Scenarios = std::map<std::string, std::string>;
constexpr std::string_view kScenarioStart = "Started";

// A WireMock stub.
struct Stub {
  Tree json;
  std::string id;
  std::int64_t priority = 0;  // The lowest wins.
  RequestPattern pattern;
  StubResponse response;
  std::vector<StubWebhook> webhooks;
  Delay delay;
  Fault fault = Fault::kNone;
  std::string scenario;
  std::optional<std::string> required_state;
  std::optional<std::string> new_state;
  std::optional<std::string> learned_origin;  // As in Mapping.
};

// The newest first.
using Stubs = std::vector<std::shared_ptr<const Stub>>;

// Gives it an id if it has none. An error's message is "JSON POINTER: CAUSE".
StatusOr<std::shared_ptr<const Stub>> ReadStub(Tree json);

// If only its response is at fault, `flaw` says how, and the stub answers with that. Otherwise its
// requests would quietly go to another.
StatusOr<std::shared_ptr<const Stub>> ReadStub(const Mapping& mapping, std::string& flaw);

// Takes the place of a stub with the same id.
void PutStub(std::shared_ptr<const Stub> stub, Stubs& stubs);

// Null if none matches.
std::shared_ptr<const Stub> FindStub(const Stubs& stubs, const Addressed& asked,
                                     const Scenarios& scenarios);

bool HasMetadata(const Stub& stub, const Matcher& matches);

std::string StateOf(const Scenarios& scenarios, const std::string& scenario);

// In the form of a UUID.
std::string IdOf(std::string_view text);

}  // namespace tracelore
