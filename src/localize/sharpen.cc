#include "localize/sharpen.h"

#include <algorithm>
#include <cmath>

#include "localize/working.h"

namespace tracelore {
namespace {

// Nats against chance, beyond the number of attributes that were tried.
constexpr double kTellingNats = 6;
constexpr double kSuspicious = 1;
constexpr double kDeadlyInsideRate = 0.9;
constexpr double kWeak = 0.5;
constexpr std::size_t kMaxJoinedRules = 3;
constexpr double kFaultsToStandAlone = 10;

const RowSet& AtRisk(const Rule& rule, const PreparedTraces& traces) {
  return std::ranges::find(traces.origins, rule.origin, &Origin::service)->at_risk;
}

Finding Narrowed(const Finding& finding, const Rule& rule, const PreparedTraces& traces) {
  Finding narrower = Substantiate(rule, AtRisk(rule, traces), traces).value_or(finding);
  narrower.kind = finding.kind;
  narrower.evidence = finding.evidence;
  narrower.lead = finding.lead;
  narrower.working = NearestWorking(narrower, traces);
  return narrower;
}

// False if it is too early to tell.
bool AddSharedValues(Finding& finding, const PreparedTraces& traces) {
  const Table& table = traces.table;
  const RowSet& at_risk = AtRisk(finding.rule, traces);
  const RowSet successes = (at_risk - traces.faults) & RowsDuring(finding.rule.lifetime, table);
  const RowSet cover = Cover(finding.rule, table) & at_risk;
  const RowSet faults = cover & traces.faults;
  const RowSet spared = cover - faults;
  const bool is_unchecked = spared.empty() && traces.success_thinning > 1;
  if (!is_unchecked && (finding.inside.rate() > kDeadlyInsideRate || spared.empty())) return true;
  // What goes with the rule's own conditions is as common among its successes. If the sample has
  // none, those that meet one of the conditions stand in.
  std::vector<RowSet> peers = {spared};
  if (is_unchecked) {
    peers.clear();
    for (const Condition& condition : finding.rule.conditions)
      peers.push_back(Cover(condition, table) & successes);
  }
  const auto count = [](const RowSet& rows) { return static_cast<double>(rows.Count()); };
  std::pair<double, Condition> best;
  for (const Column& column : table.columns()) {
    const Code code = column[finding.first_fault.row];
    if (code < kFirstValue || column[finding.last_fault.row] != code ||
        column.role() == Column::Role::kStandIn)
      continue;
    const Condition condition{column.name(), Op::kEquals, {column.text(code)}};
    const RowSet holding = Cover(condition, table);
    if (!(faults - holding).empty()) continue;
    double share = (count(holding & successes) + 1) / (count(successes) + 1);
    for (const RowSet& rows : peers)
      share = std::max(share, rows.empty() ? 1 : count(holding & rows) / count(rows));
    const double nats = -(count(faults) - 1) * std::log(share) -
                        std::log(static_cast<double>(table.columns().size()));
    if (nats > best.first) best = {nats, condition};
  }
  if (best.first < kTellingNats) return best.first < kSuspicious;
  Rule rule = finding.rule;
  rule.conditions.push_back(best.second);
  finding = Narrowed(finding, rule, traces);
  finding.lead = best.first;
  return AddSharedValues(finding, traces);
}

// Nothing if no value of the set has a condition of its own.
std::optional<Sharpened> TakeApart(const Finding& finding, std::size_t place,
                                   const PreparedTraces& traces) {
  Sharpened parts;
  bool differs = false;
  for (const std::string& value : finding.rule.conditions[place].values) {
    Rule rule = finding.rule;
    rule.conditions[place] = {rule.conditions[place].attribute, Op::kEquals, {value}};
    Finding part = Narrowed(finding, rule, traces);
    const bool is_settled = AddSharedValues(part, traces);
    const bool is_longer = part.rule.conditions.size() > rule.conditions.size();
    differs |= is_longer || !is_settled;
    if (is_settled && (is_longer || part.inside.faults >= kFaultsToStandAlone)) {
      parts.findings.push_back(std::move(part));
    } else {
      parts.awaits_evidence = true;
    }
  }
  return differs ? std::optional(std::move(parts)) : std::nullopt;
}

}  // namespace

Sharpened Sharpen(const Finding& finding, const PreparedTraces& traces) {
  Finding whole = finding;
  if (!AddSharedValues(whole, traces)) return {.awaits_evidence = true};
  for (std::size_t i = 0; i < whole.rule.conditions.size() && whole.rule.rate < kWeak; ++i) {
    const Condition& condition = whole.rule.conditions[i];
    if (condition.op != Op::kIn || condition.values.size() > kMaxJoinedRules) continue;
    if (std::optional<Sharpened> parts = TakeApart(whole, i, traces)) return *std::move(parts);
  }
  return {{std::move(whole)}};
}

}  // namespace tracelore
