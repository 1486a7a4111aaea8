#pragma once

#include <optional>
#include <string>
#include <vector>

#include "learn/rule.h"
#include "localize/prepare/prepared_traces.h"

// docs/canary.md gives the method.
namespace tracelore {

struct CanaryQuestion {
  // Tests such as "version=1.1". Without a baseline, it is all other values.
  std::string candidate;
  std::string baseline;
  std::string at;  // In place of both: a time, from which on the traces are the candidate's.
  // The harm that must be ruled out. With these, 2,000 requests of a usual service are enough.
  double failure_points = 1.5;
  double slowness_percent = 20;
};

// One way in which the candidate could be worse.
struct CanaryCheck {
  enum class Measure : std::uint8_t { kFailures, kTime, kStalls };
  enum class Result : std::uint8_t { kPass, kUnknown, kWorse };

  Measure measure = Measure::kFailures;
  Result result = Result::kUnknown;
  // On the baseline's mix of traffic: a share of the requests, or typical milliseconds.
  double baseline = 0;
  double candidate = 0;
  // The most harm that is not ruled out, and the most that is tolerated: a difference of shares, or
  // a factor.
  double at_most = 0;
  double tolerance = 0;
  double needed = 0;  // The candidate's requests, in all, that an unknown result calls for.
  // If it is worse only for some requests: which, and the same two figures for those.
  std::optional<Condition> only_for;
  double baseline_there = 0;
  double candidate_there = 0;
};

struct CanaryVerdict {
  CanaryCheck::Result result = CanaryCheck::Result::kUnknown;  // The worst of the checks.
  std::vector<Condition> conditions;                           // Of the candidate; none for a time.
  std::string candidate;                                       // In words.
  std::string baseline;
  double candidate_requests = 0;
  double baseline_requests = 0;
  std::vector<CanaryCheck> checks;
  std::vector<std::string> notes;
};

// So that the attribute which tells the two apart is not set aside.
void KeepArms(const CanaryQuestion& question, LocalizeOptions& options);

StatusOr<CanaryVerdict> JudgeCanary(const CanaryQuestion& question, PreparedTraces& traces);

}  // namespace tracelore
