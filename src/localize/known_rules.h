#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"

// What was learned from traces, for those who act on it without the traces.
namespace tracelore {

struct KnownRule {
  Rule rule;
  double traces = 0;  // That matched it; 0 if unknown.
  double faults = 0;
  std::string since;
  // Of a slowdown. Its rate is then the share of the matching requests that are delayed.
  double added_ms = 0;
};

struct SeenAttribute {
  std::string name;
  bool is_version = false;
  // Of a version: all that were seen, and those in use at the end. The commonest come first.
  std::vector<std::string> values;
  std::vector<std::string> running;
};

// The values of each attribute, such as the versions of each service.
using Bindings = std::map<std::string, std::vector<std::string>>;

// In the warning about a name that is nearly that of an attribute.
constexpr const char* kSuggestion = "did you mean ";

struct KnownRules {
  std::vector<KnownRule> rules;
  // Of a watch: rules that ended only because nothing matches them, as after a rollback.
  std::vector<KnownRule> gone;
  // Versions come first, in the order of their latest rollout.
  std::vector<SeenAttribute> attributes;
  // Why meeting no rule says little. Each is empty if it does not apply.
  std::string unjudged;    // Much of the traces could not be judged.
  std::string outage;      // Many of them failed, and no rule says why.
  std::string incomplete;  // Some causes are missing.

  // Null if there is none of exactly that name.
  const SeenAttribute* Find(std::string_view name) const;
  bool IsVersion(std::string_view name) const;
  // Makes rules of those that are gone, since a deployment can bring them back.
  void RecallGone();
  // Adds those that only the rules name.
  void CompleteAttributes();

  // The attribute that a user means by its name, its service or the end of its key. NotFound names
  // the nearest one.
  StatusOr<std::string> Resolve(std::string_view written) const;
  // Reads ATTRIBUTE=VALUE[,VALUE...]. Unknown attributes and versions add a warning.
  StatusOr<Bindings> ReadBindings(const std::vector<std::string>& written,
                                  std::vector<std::string>& warnings) const;
};

std::vector<SeenAttribute> SeenIn(const PreparedTraces& traces);
// Brings what a thin sample of a stream shows up to date with its latest traces.
std::vector<SeenAttribute> Updated(std::vector<SeenAttribute> all,
                                   std::vector<SeenAttribute> latest);

}  // namespace tracelore
