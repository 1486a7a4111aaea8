#include "localize/incidents.h"

#include <algorithm>
#include <numeric>

#include "learn/versions.h"
#include "localize/segments.h"
#include "localize/working.h"

namespace tracelore {
namespace {

using FindingKind = Finding::Kind;

// A rule under which so many requests fail is no matter of degree.
constexpr double kSharpRate = 0.9;
constexpr std::size_t kMostHeadlines = 4;
// A further headline needs so many damped nats among the other segments, and this part of the
// first one's.
constexpr double kLeastIncidentGain = 15;
constexpr double kLeastPartOfFirst = 0.15;
// A finding keeps its own conditions if the equalities explain less than this part of its gain.
constexpr double kLeastKeptGain = 0.5;
// A slice has at least this share of its faults within the headlines.
constexpr double kSliceShare = 0.6;
constexpr double kSupportedShare = 0.5;

class Folder {
 public:
  Folder(const Origin& origin, bool of_changes, Diagnosis& diagnosis)
      : origin_(origin),
        of_changes_(of_changes),
        diagnosis_(diagnosis),
        traces_(diagnosis.traces),
        table_(traces_.table) {}

  void Run() {
    RowSet rows = origin_.at_risk;
    std::vector<Finding> group;
    std::vector<Rule> rules;
    for (const Finding& finding : diagnosis_.findings) {
      if (finding.rule.origin != origin_.service) continue;
      if (IsInGroup(finding)) {
        group.push_back(finding);
        rules.push_back(finding.rule);
      } else if (!of_changes_ || finding.inside.rate() >= kSharpRate) {
        rows -= Cover(finding.rule, table_);
      }
    }
    if (group.empty()) return;
    const Finding lead =
        std::ranges::max(group, {}, [](const Finding& it) { return it.inside.faults; });
    const RowSet during = rows & RowsDuring(lead.rule.lifetime, table_);
    Segments segments(traces_, during, rows - during, rules);
    if (!segments.AreOverdispersed(rules)) return;
    // What is new without a start names a new value, which was never there to be compared.
    const bool may_restate = segments.Spans(lead.rule) &&
                             (!of_changes_ || lead.rule.lifetime.first) && !NamesRelease(lead);
    std::vector<Finding> headlines =
        may_restate ? Restated(lead, group, rows, segments) : std::vector<Finding>();
    if (headlines.empty()) headlines = {lead};
    Replace(group, std::move(headlines), segments);
  }

 private:
  bool IsInGroup(const Finding& finding) const {
    return finding.rule.origin == origin_.service && finding.kind != FindingKind::kOutage &&
           (finding.kind != FindingKind::kStanding) == of_changes_ &&
           finding.inside.rate() < kSharpRate;
  }

  bool NamesRelease(const Finding& finding) const {
    return std::ranges::any_of(finding.rule.conditions, [&](const Condition& it) {
      return HoldsVersions(*table_.Find(it.attribute));
    });
  }

  double ShareWithin(const Rule& rule, const RowSet& rows) const {
    const RowSet faults = Cover(rule, table_) & origin_.faults;
    return faults.empty() ? 0 : Weight(faults & rows, table_) / Weight(faults, table_);
  }

  // Only what the search has accepted is restated, so its test of significance stands.
  std::vector<Finding> Restated(const Finding& lead, const std::vector<Finding>& group,
                                const RowSet& rows, Segments segments) const {
    RowSet accepted(table_.row_count());
    for (const std::vector<Finding>* list : {&group, &std::as_const(diagnosis_.minor)}) {
      for (const Finding& finding : *list) accepted |= Cover(Rule{finding.rule.conditions}, table_);
    }
    const double own_gain = segments.Gain(lead.rule);
    std::vector<Finding> headlines;
    std::vector<double> gains;
    while (headlines.size() < kMostHeadlines) {
      const auto [conditions, gain] = segments.Best();
      Rule rule = lead.rule;
      rule.conditions = conditions;
      if (conditions.empty() ||
          (!gains.empty() && gain < std::max(kLeastIncidentGain, kLeastPartOfFirst * gains[0])) ||
          ShareWithin(rule, accepted) < kSupportedShare)
        break;
      // One that includes an earlier headline says that the cause is wider, and is no second one.
      const auto is_inside = [&](const Finding& earlier) { return Subsumes(rule, earlier.rule); };
      if (std::ranges::any_of(headlines, is_inside)) break;
      const auto known = std::ranges::find_if(group, [&](const Finding& it) {
        return std::ranges::is_permutation(it.rule.conditions, rule.conditions);
      });
      headlines.push_back(known != group.end() ? *known : Described(rule, lead, rows));
      gains.push_back(gain);
      segments.Remove(rule);
    }
    return std::reduce(gains.begin(), gains.end()) >= kLeastKeptGain * own_gain
               ? headlines
               : std::vector<Finding>();
  }

  Finding Described(Rule rule, const Finding& lead, const RowSet& rows) const {
    rule.id = NewRuleId(rule.conditions, rule.origin);
    Finding finding = *Substantiate(rule, rows, traces_);
    finding.kind = lead.kind;
    finding.evidence = lead.evidence;
    if (lead.before)
      finding.before = RateAmong(
          Cover(Rule{rule.conditions}, table_) & (rows - RowsDuring(rule.lifetime, table_)),
          traces_);
    finding.working = NearestWorking(finding, traces_);
    return finding;
  }

  void Replace(const std::vector<Finding>& group, std::vector<Finding> headlines,
               Segments& segments) {
    RowSet shown(table_.row_count());
    const double first_gain = segments.Gain(headlines[0].rule);
    for (const Finding& headline : headlines) {
      shown |= Cover(Rule{headline.rule.conditions}, table_);
      segments.Remove(headline.rule);
    }
    const auto is_slice = [&](const Finding& finding) {
      return finding.rule.origin == origin_.service &&
             ShareWithin(finding.rule, shown) >= kSliceShare;
    };
    const auto is_shown = [&](const Finding& finding) {
      return std::ranges::any_of(headlines, [&](const Finding& it) {
        return it.rule.conditions == finding.rule.conditions;
      });
    };
    std::erase_if(diagnosis_.minor, [&](const Finding& it) {
      return is_shown(it) || (!of_changes_ && is_slice(it));
    });
    for (const Finding& finding : group) {
      if (is_shown(finding) || (is_slice(finding) && !NamesRelease(finding))) continue;
      const bool stands_alone = of_changes_ || NamesRelease(finding) ||
                                !segments.Spans(finding.rule) ||
                                segments.Gain(finding.rule) >=
                                    std::max(kLeastIncidentGain, kLeastPartOfFirst * first_gain);
      (stands_alone ? headlines : diagnosis_.minor).push_back(finding);
    }
    std::vector<Finding>& findings = diagnosis_.findings;
    const auto in_group = [&](const Finding& it) { return IsInGroup(it); };
    const std::ptrdiff_t place = std::ranges::find_if(findings, in_group) - findings.begin();
    std::erase_if(findings, in_group);
    findings.insert(findings.begin() + place, headlines.begin(), headlines.end());
    for (const Finding& finding : group)
      diagnosis_.explained -= Cover(finding.rule, table_) & origin_.at_risk;
    for (const std::vector<Finding>* list :
         {&diagnosis_.findings, &diagnosis_.outages, &diagnosis_.ended}) {
      for (const Finding& finding : *list) {
        if (finding.rule.origin == origin_.service)
          diagnosis_.explained |= Cover(finding.rule, table_) & origin_.at_risk;
      }
    }
  }

  const Origin& origin_;
  const bool of_changes_;
  Diagnosis& diagnosis_;
  const PreparedTraces& traces_;
  const Table& table_;
};

}  // namespace

void FoldIncidents(Diagnosis& diagnosis) {
  // Weights that come from sampling make segments differ by themselves.
  if (diagnosis.traces.table.is_weighted() && !diagnosis.traces.weights_are_counts) return;
  for (const Origin& origin : diagnosis.traces.origins) {
    for (const bool of_changes : {true, false}) Folder(origin, of_changes, diagnosis).Run();
  }
}

}  // namespace tracelore
