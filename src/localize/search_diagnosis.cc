// Turns the rules of each origin into findings, and ranks them.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "localize/diagnosis.h"
#include "localize/origin_search.h"
#include "localize/outages.h"
#include "localize/sharpen.h"
#include "localize/working.h"

namespace tracelore {
namespace {

using FindingKind = Finding::Kind;
using Standing = FoundRule::Standing;

constexpr double kOutageRate = 0.5;
constexpr double kLeastUnorderedOutage = 20;
constexpr std::size_t kLatestSuccesses = 200;
constexpr double kTellingLift = 1.5;

bool IsTimed(const FoundRule& found) {
  return found.standing != Standing::kSuspect &&
         (found.rule.lifetime.first || found.rule.lifetime.last);
}

// The rules of one origin.
class RuleInterpreter {
 public:
  RuleInterpreter(const Origin& origin, const std::vector<FoundRule>& rules, Diagnosis& diagnosis)
      : origin_(origin), rules_(rules), traces_(diagnosis.traces), diagnosis_(diagnosis) {
    for (const FoundRule& found : rules)
      covers_.push_back(Cover(Rule{found.rule.conditions}, traces_.table) &
                        RowsDuring(found.rule.lifetime, traces_.table) & origin.at_risk);
  }

  void AddAll() {
    RowSet explained(traces_.table.row_count());
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const FoundRule& found = rules_[i];
      if (!IsSuperseded(found)) Add(found);
      if (found.standing == Standing::kHeadline || found.standing == Standing::kEnded)
        explained |= covers_[i];
    }
    if (std::optional<Finding> outage = StandingOutage(origin_, explained, traces_)) {
      (outage->rule.conditions.empty() ? diagnosis_.outages : diagnosis_.findings)
          .push_back(*std::move(outage));
      std::erase_if(diagnosis_.suspects,
                    [&](const Finding& suspect) { return suspect.rule.origin == origin_.service; });
      explained = origin_.at_risk;
    }
    diagnosis_.explained |= explained;
  }

 private:
  // Whether the same conditions got worse later. The finding of that change tells both rates.
  bool IsSuperseded(const FoundRule& found) const {
    return std::ranges::any_of(rules_, [&](const FoundRule& later) {
      return later.standing == Standing::kHeadline &&
             later.rule.conditions == found.rule.conditions &&
             later.rule.lifetime.first > found.rule.lifetime.first &&
             later.rule.rate > found.rule.rate;
    });
  }

  // The rows at risk, without the periods in which other causes distort the rule's rates.
  RowSet Undisturbed(const FoundRule& found) const {
    RowSet rows = origin_.at_risk;
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const bool is_worse =
          rules_[i].rule.rate > found.rule.rate || rules_[i].rule.conditions.empty();
      if (&rules_[i] != &found && IsTimed(rules_[i]) && is_worse && !IsTimed(found) &&
          !found.is_new)
        rows -= covers_[i];
    }
    return rows;
  }

  // In a file without times that is sorted by an attribute, each of its values looks new.
  bool IsArtefactOfSorting(const Rule& rule) const {
    return !traces_.table.has_times() && !rule.lifetime.first &&
           std::ranges::any_of(rule.conditions, [&](const Condition& condition) {
             const Column& column = *traces_.table.Find(condition.attribute);
             std::size_t runs = 1;
             for (RowId row = 1; row < column.size(); ++row)
               runs += column[row] != column[row - 1] ? 1 : 0;
             return runs == column.code_count() - kFirstValue &&
                    column.role() != Column::Role::kVersion;
           });
  }

  // Since the last change before this one.
  FailureRate Before(const Rule& rule) const {
    Lifetime earlier{.last = *rule.lifetime.first - 1};
    RowSet rows = origin_.at_risk & Cover(Rule{rule.conditions}, traces_.table);
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      const Rule& other = rules_[i].rule;
      if (other.lifetime.last && (other.conditions != rule.conditions || other.rate > rule.rate))
        rows -= covers_[i];
      if (other.conditions == rule.conditions && other.lifetime.first < rule.lifetime.first &&
          !other.lifetime.last)
        earlier.first = std::max(earlier.first, other.lifetime.first);
    }
    return RateAmong(rows & RowsDuring(earlier, traces_.table), traces_);
  }

  void Add(const FoundRule& found) {
    std::optional<Finding> finding = Substantiate(found.rule, Undisturbed(found), traces_);
    if (!finding) return;
    finding->evidence = found.evidence;
    if (found.rule.lifetime.first > 0) finding->before = Before(found.rule);
    if (found.is_new && !IsArtefactOfSorting(found.rule))
      finding->kind =
          finding->before && finding->before->faults > 0 ? FindingKind::kWorse : FindingKind::kNew;
    if (found.standing == Standing::kSuspect &&
        finding->inside.rate() < kTellingLift * finding->outside.rate())
      return;
    if (found.standing == Standing::kSuspect)
      return diagnosis_.suspects.push_back(*std::move(finding));
    if (found.standing == Standing::kEnded) return diagnosis_.ended.push_back(*std::move(finding));
    if (found.standing == Standing::kMinor) return diagnosis_.minor.push_back(*std::move(finding));
    if (found.rule.conditions.empty()) {
      if (finding->inside.rate() >= kOutageRate) finding->kind = FindingKind::kOutage;
      finding->rollouts = RolloutsBefore(*finding, traces_);
      return diagnosis_.outages.push_back(*std::move(finding));
    }
    finding->lead = found.lead;
    finding->alternatives = found.alternatives;
    finding->working = NearestWorking(*finding, traces_);
    diagnosis_.findings.push_back(*std::move(finding));
  }

  const Origin& origin_;
  const std::vector<FoundRule>& rules_;
  const PreparedTraces& traces_;
  Diagnosis& diagnosis_;
  std::vector<RowSet> covers_;
};

// With all faults last and no times, the file is sorted by outcome or ends in an outage. It is an
// outage if no rule tells the faults from the successes just before them.
void SuspectFinalOutage(Diagnosis& diagnosis) {
  PreparedTraces& traces = diagnosis.traces;
  const std::size_t rows = traces.table.row_count();
  const std::size_t successes = rows - traces.faults.Count();
  if (IsInOrderOfTime(traces) || traces.weights_are_counts || traces.faults.Has(0) ||
      traces.fault_count() < kLeastUnorderedOutage)
    return;
  RowSet latest = RowSet::Full(rows);
  latest.KeepBetween(successes - std::min(successes, kLatestSuccesses), successes);
  const auto tells = [&](const Finding& finding) {
    const auto matching =
        static_cast<double>(Cover(finding.rule, traces.table).CountShared(latest));
    return finding.share > kTellingLift * matching / static_cast<double>(latest.Count());
  };
  if (std::ranges::any_of(diagnosis.findings, tells)) return;
  diagnosis.findings.clear();
  diagnosis.outages.clear();
  const Rule rule{.lifetime = {traces.table.sequence(successes)}, .id = NewRuleId({})};
  Finding& outage = diagnosis.outages.emplace_back(*Substantiate(rule, traces.faults, traces));
  outage.kind = FindingKind::kOutage;
  outage.before = RateAmong(RowSet::Full(rows) - traces.faults, traces);
  outage.rollouts = RolloutsBefore(outage, traces);
  diagnosis.explained = traces.faults;
  traces.warnings.emplace_back(
      "All faults come last, and the traces have no times. If the file is only sorted by outcome, "
      "there is no outage.");
}

// Keeping all errors and one kind of traffic, and sampling the rest, makes the rest look guilty.
void WarnOfHiddenSampling(Diagnosis& diagnosis) {
  PreparedTraces& traces = diagnosis.traces;
  if (traces.table.is_weighted() || traces.source.traces_with_weights > 0 ||
      !traces.warnings.empty())
    return;
  for (const Finding& finding : diagnosis.findings) {
    const bool is_broad =
        finding.rule.conditions.size() == 1 && 10 * finding.inside.traces > finding.outside.traces;
    if (finding.kind != FindingKind::kStanding || !is_broad || finding.inside.rate() > 0.8 ||
        finding.inside.rate() < 0.05 || finding.outside.faults == 0)
      continue;
    traces.warnings.push_back(
        fmt::format("If traces were sampled by {}, with errors always kept, that alone could "
                    "explain its rule. Then give the weights with --weight.",
                    finding.rule.conditions[0].attribute));
    return;
  }
}

void SharpenAll(Diagnosis& diagnosis) {
  for (Finding& finding : std::exchange(diagnosis.findings, {})) {
    RowSet released = Cover(finding.rule, diagnosis.traces.table) - diagnosis.traces.faults;
    Sharpened sharpened = Sharpen(finding, diagnosis.traces);
    if (sharpened.awaits_evidence) {
      finding.lead = 0;
      sharpened.findings = {std::move(finding)};
    }
    for (Finding& sharp : sharpened.findings) {
      sharp.rule.id = NewRuleId(sharp.rule.conditions);
      released -= Cover(sharp.rule, diagnosis.traces.table);
      diagnosis.findings.push_back(std::move(sharp));
    }
    diagnosis.explained -= released;
  }
}

void NoteRepeats(Diagnosis& diagnosis) {
  PreparedTraces& traces = diagnosis.traces;
  const Repeats& repeats = traces.repeats;
  if (const std::size_t faults = repeats.rows.CountShared(traces.faults);
      20 * faults > traces.faults.Count()) {
    traces.notes.push_back(fmt::format(
        "{} of the faults follow one of the same request or client, and add no evidence.",
        Grouped(static_cast<double>(faults))));
  }
  if (repeats.attribute.empty()) return;
  const std::vector<Condition> conditions = {{repeats.attribute, Op::kEquals, {repeats.value}}};
  Finding suspect{
      .rule = {.conditions = conditions, .id = NewRuleId(conditions)},
      .inside = {static_cast<double>(repeats.its_traces), static_cast<double>(repeats.its_faults)}};
  suspect.rule.rate = suspect.inside.rate();
  diagnosis.suspects.push_back(std::move(suspect));
}

}  // namespace

Diagnosis DiagnoseBySearch(PreparedTraces traces, const LocalizeOptions& options) {
  const std::vector<std::vector<FoundRule>> rules = SearchOrigins(traces, options);
  Diagnosis diagnosis{.traces = std::move(traces)};
  diagnosis.explained = RowSet(diagnosis.traces.table.row_count());
  for (std::size_t i = 0; i < rules.size(); ++i)
    RuleInterpreter(diagnosis.traces.origins[i], rules[i], diagnosis).AddAll();

  diagnosis.is_incomplete =
      std::ranges::any_of(rules, [](const auto& own) { return own.size() >= kMaxRules; });
  if (diagnosis.is_incomplete) diagnosis.traces.warnings.emplace_back(kIncompleteRules);
  if (diagnosis.traces.success_thinning > 1) SharpenAll(diagnosis);
  for (std::vector<Finding>* list :
       {&diagnosis.outages, &diagnosis.findings, &diagnosis.minor, &diagnosis.ended}) {
    std::ranges::stable_sort(*list, std::greater(), &Finding::urgency);
    for (Finding& finding : *list) {
      // The same conditions may fail in two places.
      if (!finding.rule.origin.empty())
        finding.rule.id = NewRuleId(finding.rule.conditions, finding.rule.origin);
    }
  }
  SuspectFinalOutage(diagnosis);
  WarnOfHiddenSampling(diagnosis);
  NoteRepeats(diagnosis);
  return diagnosis;
}

}  // namespace tracelore
