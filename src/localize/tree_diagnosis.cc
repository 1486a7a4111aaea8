// Learning proceeds in three steps, so that rules name causes and not what accompanies them.
//   1. Learn from versions and inputs.
//   2. Where one input alone all but equals failure, learn again without it. It is a symptom if
//      rules about versions then explain half its faults.
//   3. Let the stand-ins (hosts, ports, SDKs) try the faults that are still unexplained.
#include <algorithm>
#include <cmath>

#include "learn/c45/c45.h"
#include "localize/diagnosis.h"
#include "localize/working.h"

namespace tracelore {
namespace {

// Bounds the chance of any significant rule where faults are independent and have no cause.
constexpr double kAlphaOfAnyRule = 0.01;

struct Weighed : Finding {
  // Whether chance is an unlikely explanation, given how many such rules could have been tried.
  bool significant = false;
};

// ln of the number of rules as complex as this one.
double LogRivals(const Rule& rule, const Table& table) {
  double rivals = -std::lgamma(static_cast<double>(rule.conditions.size()) + 1);
  for (const Condition& condition : rule.conditions) {
    const double values = table.Find(condition.attribute)->code_count() - kFirstValue;
    rivals += std::log(static_cast<double>(table.columns().size()) * std::max(values, 2.0));
  }
  return rivals;
}

// Orders rules by the faults that they match. A rule is significant only on those `unexplained`
// rows that no significant rule before it matches.
std::vector<Weighed> WeighRules(std::vector<Rule> rules, const PreparedTraces& traces,
                                RowSet unexplained) {
  const Table& table = traces.table;
  std::vector<Weighed> findings;
  for (Rule& rule : rules) {
    if (auto finding = Substantiate(std::move(rule), RowSet::Full(table.row_count()), traces))
      findings.push_back({*std::move(finding)});
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Weighed& finding) { return finding.inside.faults; });
  const auto count = [&](const RowSet& rows) {
    return traces.weights_are_counts ? Weight(rows & unexplained, table)
                                     : static_cast<double>(rows.CountShared(unexplained));
  };
  for (Weighed& finding : findings) {
    const RowSet cover = Cover(finding.rule, table);
    finding.significant = LogFisherTail(count(cover & traces.faults), count(cover),
                                        count(traces.faults), count(unexplained)) <=
                          std::log(kAlphaOfAnyRule) - LogRivals(finding.rule, table);
    if (finding.significant) unexplained -= cover;
  }
  return findings;
}

struct Attempt {
  std::unique_ptr<Classifier> classifier;
  std::vector<Weighed> findings;
};

std::vector<Rule> FaultRules(const Classifier& classifier, const Table& table,
                             const PreparedTraces& traces) {
  std::vector<Rule> rules;
  for (const std::string& label : traces.fault_labels) {
    std::ranges::move(classifier.Rules(table, label), std::back_inserter(rules));
  }
  return rules;
}

Attempt Learn(const PreparedTraces& traces, const Learner& learner) {
  Attempt attempt{learner.Learn(traces.table, nullptr)};
  attempt.findings = WeighRules(FaultRules(*attempt.classifier, traces.table, traces), traces,
                                RowSet::Full(traces.table.row_count()));
  return attempt;
}

bool NamesRole(const Rule& rule, Column::Role role, const Table& table) {
  return std::ranges::any_of(rule.conditions, [&](const Condition& condition) {
    return condition.op != Op::kAbsent && table.Find(condition.attribute)->role() == role;
  });
}

RowSet Explained(const std::vector<Weighed>& findings, const Table& table,
                 bool by_versions_only = false) {
  RowSet rows(table.row_count());
  for (const Weighed& finding : findings) {
    if (!finding.significant) continue;
    if (!by_versions_only || NamesRole(finding.rule, Column::Role::kVersion, table)) {
      rows |= Cover(finding.rule, table);
    }
  }
  return rows;
}

std::vector<std::string> ColumnsWith(Column::Role role, const Table& table) {
  std::vector<std::string> names;
  for (const Column& column : table.columns()) {
    if (column.role() == role) names.push_back(column.name());
  }
  return names;
}

bool IsLoneInput(const Weighed& finding, const Table& table) {
  const std::vector<Condition>& conditions = finding.rule.conditions;
  return finding.significant && finding.rule.rate >= kDeadly &&
         !NamesRole(finding.rule, Column::Role::kVersion, table) &&
         std::ranges::count(conditions, conditions[0].attribute, &Condition::attribute) ==
             std::ssize(conditions);
}

void RemoveSymptoms(Attempt& attempt, PreparedTraces& traces, const Learner& learner) {
  Table& table = traces.table;
  if (ColumnsWith(Column::Role::kVersion, table).empty()) return;
  std::vector<std::string> tried;
  while (tried.size() < kMaxSymptomTrials) {
    const auto lone = std::ranges::find_if(attempt.findings, [&](const Weighed& finding) {
      return IsLoneInput(finding, table) &&
             std::ranges::count(tried, finding.rule.conditions[0].attribute) == 0;
    });
    if (lone == attempt.findings.end()) return;
    const std::string name = tried.emplace_back(lone->rule.conditions[0].attribute);
    const RowSet its_faults = Cover(lone->rule, table) & traces.faults;

    Column column = std::move(table.TakeColumns({name}).front());
    Attempt without = Learn(traces, learner);
    if (2 * its_faults.CountShared(Explained(without.findings, table, true)) >=
        its_faults.Count()) {
      traces.set_aside.push_back({name, "a symptom of faults that versions explain"});
      attempt = std::move(without);
    } else {
      table.PutColumn(std::move(column));
    }
  }
}

void TryStandIns(Attempt& attempt, const PreparedTraces& traces, const Learner& learner) {
  const Table& table = traces.table;
  const RowSet open = RowSet::Full(table.row_count()) - Explained(attempt.findings, table);
  if (open.CountShared(traces.faults) == 0) return;
  const Table rest = table.Select(open.ToVector());
  std::vector<Rule> rules = FaultRules(*learner.Learn(rest, nullptr), rest, traces);
  std::erase_if(rules,
                [&](const Rule& rule) { return !NamesRole(rule, Column::Role::kStandIn, table); });
  for (Weighed& finding : WeighRules(std::move(rules), traces, open)) {
    if (finding.significant) attempt.findings.push_back(std::move(finding));
  }
}

}  // namespace

Diagnosis DiagnoseByTree(PreparedTraces traces, const LocalizeOptions& options) {
  options.Announce("growing the tree");
  const C45Learner learner(options.tree);
  Table& table = traces.table;
  Attempt attempt;
  if (!traces.faults.empty() && traces.faults.Count() < table.row_count()) {
    std::vector<Column> stand_ins = table.TakeColumns(ColumnsWith(Column::Role::kStandIn, table));
    attempt = Learn(traces, learner);
    RemoveSymptoms(attempt, traces, learner);
    for (Column& column : stand_ins) table.PutColumn(std::move(column));
    if (!stand_ins.empty()) TryStandIns(attempt, traces, learner);
  }

  const RowSet explained = Explained(attempt.findings, table);
  Diagnosis diagnosis{.explained = explained, .classifier = std::move(attempt.classifier)};
  for (Weighed& finding : attempt.findings) {
    const RowSet its_faults = Cover(finding.rule, table) & traces.faults;
    if (finding.significant) {
      finding.working = NearestWorking(finding, traces);
      diagnosis.findings.push_back(std::move(finding));
    } else if (2 * its_faults.CountShared(explained) < its_faults.Count()) {
      diagnosis.suspects.push_back(std::move(finding));
    }
  }
  diagnosis.traces = std::move(traces);
  return diagnosis;
}

}  // namespace tracelore
