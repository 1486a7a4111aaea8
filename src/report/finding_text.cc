#include "report/finding_text.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/slowdown_text.h"
#include "report/style.h"

namespace tracelore {
namespace {

using FindingKind = Finding::Kind;

constexpr std::size_t kMessageBytes = 160;
// Below this lead, a clearly different rule fits about as well.
constexpr double kClearLead = 3;

std::string Counts(const FailureRate& rate) {
  return fmt::format("{} of {} failed", Grouped(rate.faults), Grouped(rate.traces));
}

// Counts that are scaled up from a sample look surer than they are.
std::string Caution(const FailureRate& rate) {
  constexpr double kOwnMargin = 10;
  return rate.high * rate.traces <= 2 * rate.faults + kOwnMargin
             ? ""
             : fmt::format(", by a sample that allows up to {}", Percent(rate.high));
}

std::string History(const Finding& finding) {
  const std::string since = When(finding.first_fault);
  if (finding.before && finding.before->traces > 0) {
    return fmt::format("{} since {}: from {} ({}) to {}.",
                       finding.kind == FindingKind::kWorse ? "Worse" : "Failing", since,
                       Percent(finding.before->rate()), Counts(*finding.before),
                       Percent(finding.inside.rate()));
  }
  const bool is_new = finding.kind == FindingKind::kNew || finding.kind == FindingKind::kWorse;
  return fmt::format("{} {}, last at {}.", is_new ? "New since" : "First failed at", since,
                     When(finding.last_fault));
}

}  // namespace

std::string When(const Moment& moment) {
  if (moment.time == Time()) return moment.trace;
  return FormatTimestamp(std::chrono::floor<std::chrono::seconds>(moment.time));
}

std::string RolloutText(const Rollout& rollout) {
  return fmt::format("Suspect: the rollout of {}, first seen at {}.", ToString(rollout.condition),
                     When(rollout.first_seen));
}

std::string FindingTitle(const Finding& finding) {
  if (finding.slowness) return SlowdownTitle(finding);
  if (!finding.rule.conditions.empty()) return ToString(finding.rule);
  const std::string place = finding.rule.origin.empty() ? "" : " in " + finding.rule.origin;
  if (finding.rule.lifetime.last) return "A burst of failures" + place;
  return (finding.kind == FindingKind::kOutage ? "Ongoing outage" : "Ongoing rise in failures") +
         place;
}

std::vector<std::string> FindingDetails(const Finding& finding) {
  if (finding.slowness) return SlowdownDetails(finding);
  const FailureRate& inside = finding.inside;
  const std::string& origin = finding.rule.origin;
  std::vector<std::string> lines;
  if (!origin.empty() && !finding.rule.conditions.empty())
    lines.push_back(fmt::format(
        fmt::runtime(finding.kind == FindingKind::kOutage ? "Outage in {}." : "Fails in {}."),
        origin));
  lines.push_back(fmt::format("Matches {}, of which {} failed ({}).",
                              Counted(inside.traces, "trace"), Grouped(inside.faults),
                              Percent(inside.rate())));
  if (finding.outside.traces > 0)
    lines.back() += fmt::format(" Elsewhere {} fail.", Percent(finding.outside.rate()));
  lines.push_back(fmt::format("The rate is {} to {} (95% interval). These are {} of all faults.",
                              Percent(inside.low), Percent(inside.high), Percent(finding.share)));
  lines.push_back(History(finding));
  for (const Rollout& rollout : finding.rollouts) lines.push_back(RolloutText(rollout));
  if (!finding.message.empty())
    lines.push_back(fmt::format("Commonest error ({}): {}", Percent(finding.message_share),
                                Abbreviated(finding.message, kMessageBytes)));
  for (const auto& [conditions, change, failures] : finding.working)
    lines.push_back(fmt::format("Works with {} ({}{}).", ToString(change), Counts(failures),
                                Caution(failures)));
  for (const Alternative& alternative : finding.alternatives)
    lines.push_back(fmt::format("Equivalent: {}, in place of {}.",
                                ToString(Rule{alternative.conditions}), alternative.replaces));
  if (finding.lead && *finding.lead < kClearLead)
    lines.emplace_back("A different rule fits almost as well, so more traces may revise this one.");
  lines.push_back("Examples: " + Join(finding.examples, ", "));
  return lines;
}

std::string FindingSummary(const Finding& finding) {
  if (finding.slowness)
    return fmt::format("{}, until {}. {}", SlowdownTitle(finding), When(finding.last_fault),
                       SlowdownSentence(finding));
  const Rule& rule = finding.rule;
  std::string notes = Counts(finding.inside);
  if (!rule.origin.empty() && !rule.conditions.empty()) notes += " in " + rule.origin;
  if (rule.lifetime.first) notes += ", from " + When(finding.first_fault);
  if (rule.lifetime.last) notes += ", until " + When(finding.last_fault);
  return fmt::format("{} ({})", FindingTitle(finding), notes);
}

}  // namespace tracelore
