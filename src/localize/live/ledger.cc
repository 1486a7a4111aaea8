#include "localize/live/ledger.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tracelore {
namespace {

constexpr std::size_t kMaxEnded = 200;
// A rule is ended by chance about once in e^this runs of as many matches as it has had.
constexpr double kRepairNats = 7;
// One that has never matched a success gets that chance only once, and so needs less.
constexpr double kFirstRepairNats = 4.5;
// A rule is gone once this many matches are overdue, and its gap is this many times its longest.
constexpr double kOverdueMatches = 25;
constexpr std::uint64_t kLongestGaps = 4;
constexpr std::uint64_t kShortestGap = 200;
constexpr Duration kSoon = std::chrono::minutes(15);
constexpr std::uint32_t kMaxReturns = 6;

RowId AsRow(std::uint64_t sequence) { return std::min<std::uint64_t>(sequence, ~RowId{0} - 1); }

void Count(const RowInfo& row, bool is_fault, Finding& finding) {
  finding.inside.traces += row.weight;
  if (!is_fault) return;
  finding.inside.faults += row.weight;
  finding.last_fault = {AsRow(row.sequence), row.time, std::string(row.trace_id)};
  if (row.trace_id.empty()) finding.last_fault.trace = "row " + std::to_string(row.sequence + 1);
  finding.examples.insert(finding.examples.begin(), finding.last_fault.trace);
  finding.examples.resize(std::min(finding.examples.size(), Finding::kMostExamples));
}

// The nats by which one match fits a repair better than the rule.
double EvidenceOfRepair(const TrackedRule& rule, bool is_fault) {
  const Finding& finding = rule.finding;
  const double usual =
      std::max(finding.outside.rate(), finding.before ? finding.before->rate() : 0);
  const double rate = rule.rate();
  const double healthy = std::clamp(usual, rate / 1000, rate / 2);
  return std::log(is_fault ? healthy / rate : (1 - healthy) / (1 - rate));
}

void Close(TrackedRule& rule, TrackedRule::End end, Time now) {
  rule.end = end;
  rule.ended = now;
  if (end != TrackedRule::End::kRepaired) return;
  // The successes that showed the repair are no part of the rule's life.
  FailureRate& inside = rule.finding.inside;
  inside.traces = std::max(inside.faults, inside.traces - std::exchange(rule.successes_since, 0));
  rule.finding.rule.rate = inside.rate();
}

}  // namespace

void TrackedRule::Follow(const Table& table, const RowSet& faulty,
                         const std::vector<RowId>& matching, Time now, std::uint64_t counted_from) {
  for (const RowId row : matching) {
    const RowInfo info = table.info(row);
    if (info.sequence < next) continue;
    const bool is_fault = faulty.Has(row);
    if (doubt == 0) doubted_since = now;
    doubt = std::max(0.0, doubt + EvidenceOfRepair(*this, is_fault));
    if (info.sequence > last_match)
      longest_gap = std::max(longest_gap, info.sequence - std::exchange(last_match, info.sequence));
    matched = now;
    next = info.sequence + 1;
    if (info.sequence >= counted_from) Count(info, is_fault, finding);
    successes_since += is_fault ? 0 : 1;
    // Faults amid doubt may be the background's, and must not wear the rule's rate down.
    if (!is_fault || doubt > 0) continue;
    last_fault = info.sequence;
    faults += 1;
    matches += 1 + std::exchange(successes_since, 0);
  }
  finding.rule.rate = finding.inside.rate();
}

void TrackedRule::FollowReturn(const Judged& judged, const RowSet& matching) {
  matching.ForEach([&](RowId row) {
    doubt = std::max(0.0, doubt + EvidenceOfRepair(*this, judged.faults.Has(row)));
  });
  if (doubt > kRepairNats + std::log(std::max(matches, 1.0))) end = End::kRepaired;
}

TrackedRule::End TrackedRule::DueEnd(std::uint64_t sequence, Time now, Duration patience) const {
  if (now < calm_until) return End::kNone;
  const double caution = std::ldexp(1.0, static_cast<int>(returns));
  const double nats = matches == faults ? kFirstRepairNats : kRepairNats;
  if (doubt > caution * (nats + std::log(matches)) && now - doubted_since >= patience)
    return End::kRepaired;
  const std::uint64_t gap = sequence - std::min(sequence, last_match);
  const double spacing = static_cast<double>(last_match - first_fault) / std::max(matches - 1, 1.0);
  const bool is_gone = gap > std::max(kShortestGap, kLongestGaps * longest_gap) &&
                       static_cast<double>(gap) > caution * kOverdueMatches * spacing;
  return is_gone && now - matched >= patience ? End::kGone : End::kNone;
}

bool AreAlike(const Rule& a, const Rule& b) {
  return a.origin == b.origin && std::ranges::is_permutation(a.conditions, b.conditions);
}

Finding InStream(Finding finding, const Table& table) {
  for (Moment* moment : {&finding.first_fault, &finding.last_fault})
    moment->row = AsRow(table.sequence(moment->row));
  for (Rollout& rollout : finding.rollouts)
    rollout.first_seen.row = AsRow(table.sequence(rollout.first_seen.row));
  return finding;
}

TrackedRule* Ledger::Live(const std::string& id) {
  const auto found = std::ranges::find_if(
      rules, [&](const TrackedRule& rule) { return rule.is_live() && rule.rule().id == id; });
  return found == rules.end() ? nullptr : &*found;
}

const TrackedRule* Ledger::Like(const Rule& rule) const {
  const TrackedRule* like = nullptr;
  for (const TrackedRule& known : rules) {
    if (AreAlike(known.rule(), rule) && (like == nullptr || !like->is_live())) like = &known;
  }
  return like;
}

void Ledger::Announce(TrackedRule rule, Time now) {
  std::string id = rule.finding.slowness ? rule.rule().id
                                         : NewRuleId(rule.rule().conditions, rule.rule().origin);
  if (const TrackedRule* earlier = Like(rule.rule())) {
    id = earlier->rule().id;
    if (now - earlier->ended < kSoon && earlier->found != Time()) {
      rule.returns = std::min(earlier->returns + 1, kMaxReturns);
      if (rule.returns > 1) rule.calm_until = now + (now - earlier->found) * 2;
    }
  }
  // A live rule may have been revised away from these conditions.
  while (Live(id) != nullptr) id = NewRuleId(rule.rule().conditions, id);
  rule.finding.rule.id = id;
  rule.found = now;
  changes.push_back({RuleChange::Kind::kFound, rule, now});
  File(std::move(rule), TrackedRule::End::kNone, {});
}

void Ledger::Revise(TrackedRule& rule, TrackedRule revision, Time now) {
  revision.finding.rule.id = rule.rule().id;
  revision.found = rule.found;
  revision.returns = rule.returns;
  revision.calm_until = rule.calm_until;
  rule = std::move(revision);
  changes.push_back({RuleChange::Kind::kRevised, rule, now});
}

void Ledger::Resolve(TrackedRule& rule, TrackedRule::End end, Time now) {
  Close(rule, end, now);
  changes.push_back({RuleChange::Kind::kResolved, rule, now});
}

void Ledger::File(TrackedRule rule, TrackedRule::End end, Time now) {
  Close(rule, end, now);
  rules.push_back(std::move(rule));
  const auto is_over = std::not_fn(&TrackedRule::is_live);
  if (std::ranges::count_if(rules, is_over) > std::ptrdiff_t{kMaxEnded})
    rules.erase(std::ranges::find_if(rules, is_over));
}

}  // namespace tracelore
