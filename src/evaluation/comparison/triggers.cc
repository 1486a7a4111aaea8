#include "evaluation/comparison/triggers.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/secrets/names.h"
#include "learn/search/rule_search.h"
#include "traffic/message/message.h"

namespace tracelore::comparison {
namespace {

constexpr const char* kOperation = "operation";
constexpr std::size_t kMaxFields = 400;
// Of a field with more values, only presence or size counts.
constexpr std::size_t kMaxCategories = 12;

using TextByRow = std::map<RowId, std::string>;

void Collect(const Tree& node, const std::string& field, RowId row,
             std::map<std::string, TextByRow>& fields) {
  if (node.is_scalar() && (fields.size() < kMaxFields || fields.contains(field)))
    fields[field].emplace(row, node.text());
  for (std::size_t i = 0; i < node.size(); ++i)
    Collect(node.items()[i], ChildPath(field, node.is_array() ? "*" : node.keys()[i]), row, fields);
}

Column ColumnOf(const std::string& name, const TextByRow& cells, std::size_t rows) {
  std::set<std::string> values;
  for (const auto& [row, value] : cells) values.insert(value);
  const bool is_numeric = std::ranges::all_of(
      values, [](const std::string& value) { return ParseNumber(value).has_value(); });
  const bool is_own = !Contains(name, ".");
  const bool is_varied = values.size() > kMaxCategories;
  const bool is_hidden = NamesSecret(LastName(name)) || (is_varied && !is_numeric && !is_own);
  Column column(name);
  column.Resize(rows, kAbsent);
  for (const auto& [row, value] : cells)
    column.Set(row, column.Encode(is_hidden ? "present" : value));
  column.set_type(is_varied && is_numeric && !is_hidden ? Column::Type::kNumber
                                                        : Column::Type::kText);
  if (name == kOperation) column.set_role(Column::Role::kVersion);
  if (name.starts_with("headers.")) column.set_role(Column::Role::kStandIn);
  return column;
}

// A condition that all of a field's values meet asks only that it is there.
void SpellPresence(Condition& condition, const Column& column) {
  if (condition.op == Op::kAbsent || !Contains(condition.attribute, ".")) return;
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    if (!condition.Accepts(column, code)) return;
  }
  condition = {condition.attribute, Op::kDiffers, {""}};
}

}  // namespace

RequestTable::RequestTable(const std::vector<const evaluation::Cue*>& cues,
                           const std::vector<std::string>& operations) {
  std::map<std::string, TextByRow> fields;
  for (const evaluation::Cue* cue : cues) {
    const RowId row = table_.AddRow({.sequence = table_.row_count()});
    fields[kOperation][row] = operations[cue->operation];
    fields["method"][row] = cue->exchange->request.method;
    fields["recorded_status"][row] = std::to_string(cue->exchange->response.status);
    for (const std::string& part : cue->request.keys()) {
      if (!IsOneOf(part, {"path", "bytes", "text"})) Collect(cue->request[part], part, row, fields);
    }
  }
  for (const auto& [name, cells] : fields) table_.PutColumn(ColumnOf(name, cells, cues.size()));
}

std::vector<Trigger> RequestTable::Triggers(const std::vector<RowId>& differing,
                                            const std::vector<RowId>& silent) const {
  RowSet faults(table_.row_count());
  RowSet tested = RowSet::Full(table_.row_count());
  for (const RowId row : silent) tested.Remove(row);
  for (const RowId row : differing) faults.Add(row);
  tested |= faults;
  std::vector<Trigger> triggers;
  RowSet unexplained = faults;
  const auto add = [&](Rule rule, bool is_significant) {
    const RowSet cover = Cover(rule, table_) & tested;
    unexplained -= cover;
    for (Condition& condition : rule.conditions)
      SpellPresence(condition, *table_.Find(condition.attribute));
    rule.rate = static_cast<double>(cover.CountShared(faults)) / static_cast<double>(cover.Count());
    rule.id = NewRuleId(rule.conditions);
    triggers.push_back({rule, cover.Count(), cover.CountShared(faults), is_significant});
  };
  if (faults == tested && faults.Count() > kMaxCategories) add({}, true);
  std::vector<const Column*> columns;
  for (const Column& column : table_.columns()) columns.push_back(&column);
  for (const FoundRule& found :
       SearchRules(table_, columns, faults, {tested.ToVector()}, {.is_ordered = false})) {
    if (found.standing != FoundRule::Standing::kSuspect && !found.rule.conditions.empty())
      add(found.rule, true);
  }
  const Column& operation = *table_.Find(kOperation);
  std::set<std::string> rest;
  unexplained.ForEach([&](RowId row) { rest.insert(operation.text(operation[row])); });
  if (!rest.empty())
    add({{{kOperation, rest.size() > 1 ? Op::kIn : Op::kEquals, {rest.begin(), rest.end()}}}},
        false);
  return triggers;
}

}  // namespace tracelore::comparison
