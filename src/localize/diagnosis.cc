// Learning proceeds in three steps, so that rules name causes and not what accompanies them.
//   1. Learn from versions and inputs.
//   2. Where one input alone all but equals failure, learn again without it. It is a symptom if
//      rules about versions then explain half its faults.
//   3. Let the stand-ins (hosts, ports, SDKs) try the faults that are still unexplained.
#include "localize/diagnosis.h"

#include <algorithm>

namespace tracelore {
namespace {

constexpr double kDeadly = 0.95;
constexpr std::size_t kMaxSymptomTrials = 8;

struct Attempt {
  std::unique_ptr<Classifier> classifier;
  std::vector<Finding> findings;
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
  attempt.findings = Weigh(FaultRules(*attempt.classifier, traces.table, traces), traces,
                           RowSet::Full(traces.table.row_count()));
  return attempt;
}

bool Names(const Rule& rule, Column::Role role, const Table& table) {
  return std::ranges::any_of(rule.conditions, [&](const Condition& condition) {
    return condition.op != Op::kAbsent && table.Find(condition.attribute)->role() == role;
  });
}

RowSet Explained(const std::vector<Finding>& findings, const Table& table,
                 bool by_versions_only = false) {
  RowSet rows(table.row_count());
  for (const Finding& finding : findings) {
    if (!finding.significant) continue;
    if (!by_versions_only || Names(finding.rule, Column::Role::kVersion, table)) {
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

bool IsLoneInput(const Finding& finding, const Table& table) {
  const std::vector<Condition>& conditions = finding.rule.conditions;
  return finding.significant && finding.rule.rate >= kDeadly &&
         !Names(finding.rule, Column::Role::kVersion, table) &&
         std::ranges::count(conditions, conditions[0].attribute, &Condition::attribute) ==
             std::ssize(conditions);
}

void RemoveSymptoms(Attempt& attempt, PreparedTraces& traces, const Learner& learner) {
  Table& table = traces.table;
  if (ColumnsWith(Column::Role::kVersion, table).empty()) return;
  std::vector<std::string> tried;
  while (tried.size() < kMaxSymptomTrials) {
    const auto lone = std::ranges::find_if(attempt.findings, [&](const Finding& finding) {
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
                [&](const Rule& rule) { return !Names(rule, Column::Role::kStandIn, table); });
  for (Finding& finding : Weigh(std::move(rules), traces, open)) {
    if (finding.significant) attempt.findings.push_back(std::move(finding));
  }
}

}  // namespace

Diagnosis Diagnose(PreparedTraces traces, const Learner& learner) {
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
  Diagnosis diagnosis{.confusion = {.true_positives = Weight(explained & traces.faults, table),
                                    .false_positives = Weight(explained - traces.faults, table),
                                    .false_negatives = Weight(traces.faults - explained, table)},
                      .classifier = std::move(attempt.classifier)};
  for (Finding& finding : attempt.findings) {
    const RowSet its_faults = Cover(finding.rule, table) & traces.faults;
    if (finding.significant) {
      diagnosis.findings.push_back(std::move(finding));
    } else if (2 * its_faults.CountShared(explained) < its_faults.Count()) {
      diagnosis.suspects.push_back(std::move(finding));
    }
  }
  diagnosis.traces = std::move(traces);
  return diagnosis;
}

}  // namespace tracelore
