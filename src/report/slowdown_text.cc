#include "report/slowdown_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/finding_text.h"
#include "report/style.h"

namespace tracelore {
namespace {

using PlaceKind = TimePlace::Kind;

constexpr std::size_t kOperationBytes = 100;

std::string PlaceText(const TimePlace& place) {
  switch (place.kind) {
    case PlaceKind::kOwn:
      return "the own time of " + place.service;
    case PlaceKind::kWay:
      return fmt::format("the way from {} to {}", place.service, place.callee);
    case PlaceKind::kSilent:
      return place.callee.empty() ? fmt::format("a call by {} to an unnamed callee", place.service)
                                  : "a call to " + place.callee;
    case PlaceKind::kCalls:
      return fmt::format("the number of calls from {} to {}", place.service, place.callee);
    case PlaceKind::kRequest:
      break;
  }
  return "the duration";
}

}  // namespace

std::string Lasting(double milliseconds) {
  if (milliseconds >= 10'000) return fmt::format("{:.1f} s", milliseconds / 1000);
  return (milliseconds < 10 ? fmt::format("{:.2g}", milliseconds) : Grouped(milliseconds)) + " ms";
}

std::string SlowdownTitle(const Finding& finding) {
  const Rule& rule = finding.rule;
  return fmt::format("Slow{}{}", rule.origin.empty() ? " requests" : " in " + rule.origin,
                     rule.conditions.empty() ? "" : " with " + ToString(rule));
}

std::string SlowdownSentence(const Finding& finding) {
  const Slowness& it = *finding.slowness;
  const auto amount = [&](double value) {
    return it.place.kind == PlaceKind::kCalls ? fmt::format("{:.3g}", value) : Lasting(value);
  };
  std::string text = it.operation.empty()
                         ? "Here "
                         : fmt::format("For {}, ", Abbreviated(it.operation, kOperationBytes));
  const bool has_start = finding.kind != Finding::Kind::kStanding;
  text += has_start ? fmt::format("{} went from {} to {} at {}", PlaceText(it.place),
                                  amount(it.from), amount(it.to), When(finding.first_fault))
                    : fmt::format("{} is {}, against {} otherwise", PlaceText(it.place),
                                  amount(it.to), amount(it.from));
  if (it.percentile != 50) text += fmt::format(" ({}th percentile)", it.percentile);
  return text + fmt::format(
                    ", which adds {} to {} of {}.", Lasting(it.added_ms), Percent(it.request_share),
                    it.request.empty() ? "the requests"
                                       : Abbreviated(it.request, kOperationBytes) + " requests");
}

std::vector<std::string> SlowdownDetails(const Finding& finding) {
  const Slowness& slowness = *finding.slowness;
  std::vector<std::string> lines = {SlowdownSentence(finding)};
  if (finding.rule.lifetime.last)
    lines.push_back(fmt::format("It ended at {}.", When(finding.last_fault)));
  lines.push_back(fmt::format("Matches {}, of which {} were slow ({}). Of like traces, {} are.",
                              Counted(finding.inside.traces, "trace"),
                              Grouped(finding.inside.faults), Percent(finding.inside.rate()),
                              Percent(finding.outside.rate())));
  std::vector<std::string> others;
  for (const TimePlace& place : slowness.other_places) others.push_back(PlaceText(place));
  if (!others.empty()) lines.push_back(fmt::format("Also grown: {}.", Join(others, "; ")));
  for (const Rollout& rollout : finding.rollouts) lines.push_back(RolloutText(rollout));
  for (const auto& [conditions, change, slow] : finding.working)
    lines.push_back(fmt::format("Fast with {} ({} of {} slow).", ToString(change),
                                Grouped(slow.faults), Grouped(slow.traces)));
  lines.push_back(fmt::format("Slow: {}. A like fast one: {}.", Join(finding.examples, ", "),
                              slowness.fast_example));
  return lines;
}

}  // namespace tracelore
