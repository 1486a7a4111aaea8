// How often traces fail as the conditions of a rule hold or do not.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "localize/working.h"
#include "report/picture/picture.h"
#include "report/rules_file.h"

namespace tracelore {
namespace {

// Further conditions hold in the whole grid.
constexpr std::size_t kMaxAxes = 6;
constexpr double kFarWorse = 4;

struct Level {
  std::string label;
  RowSet rows;
};

Tree CountsJson(const RowSet& rows, const PreparedTraces& traces) {
  return Tree::Object(
      {{"traces", Tree::Number(std::round(Weight(rows, traces.table)))},
       {"faults", Tree::Number(std::round(Weight(rows & traces.faults, traces.table)))}});
}

// The condition without its attribute.
std::string Predicate(const Condition& condition) {
  const std::string text = ToString(Condition{"", condition.op, condition.values, condition.bound});
  return Abbreviated(Trim(condition.op == Op::kEquals ? condition.values[0] : text), 80);
}

// The first meets the condition. The commonest values that do not meet it follow, and then the
// rest.
std::vector<Level> Levels(const Condition& condition, const RowSet& among, const Table& table,
                          std::size_t most) {
  std::vector<Level> levels = {{Predicate(condition), among & Meeting(condition, table)}};
  const Column* column = table.Find(condition.attribute);
  if (column == nullptr) return levels;
  RowSet rest = among - levels[0].rows;
  std::vector<std::size_t> counts(column->code_count());
  for (const RowId row : rest.ToVector()) {
    if ((*column)[row] == kUnknown) {
      rest.Remove(row);
    } else {
      ++counts[(*column)[row]];
    }
  }
  const std::size_t values = counts.size() - std::ranges::count(counts, 0);
  const std::size_t named = condition.is_comparison() ? 0 : values < most ? values : most - 2;
  for (std::size_t i = 0; i < named; ++i) {
    const Code code = std::ranges::max_element(counts) - counts.begin();
    counts[code] = 0;
    RowSet rows(table.row_count());
    rest.ForEach([&](RowId row) {
      if ((*column)[row] == code) rows.Add(row);
    });
    rest -= rows;
    levels.push_back({ShownValue(*column, code), std::move(rows)});
  }
  if (!rest.empty())
    levels.push_back(
        {condition.is_comparison() ? "not " + levels[0].label : "(other)", std::move(rest)});
  return levels;
}

void AddCells(std::span<const std::vector<Level>> axes, const RowSet& rows,
              std::vector<RowSet>& cells) {
  if (axes.empty()) return cells.push_back(rows);
  for (const Level& level : axes[0]) AddCells(axes.subspan(1), rows & level.rows, cells);
}

// The rates of what fails and of what is usual, by which cells are judged. The first cell meets
// every condition.
std::pair<double, double> Yardsticks(const Subject& subject, const std::vector<RowSet>& cells,
                                     const PreparedTraces& traces) {
  const FailureRate own = RateAmong(cells.front(), traces);
  if (!subject.is_tried)
    return {std::min(own.rate(), subject.rule.rate), UsualRate(subject.rule, traces)};
  // Either side may be the healthy one, and no cell need stand out.
  const FailureRate rest = RateAmong(RowsBeside(subject.rule, traces) - cells.front(), traces);
  const FailureRate& healthier = own.high < rest.high ? own : rest;
  double worst = 0;
  for (const RowSet& rows : cells) worst = std::max(worst, RateAmong(rows, traces).low);
  return {worst > kFarWorse * healthier.high ? worst : 1, healthier.rate()};
}

}  // namespace

Tree StepsJson(const Subject& subject, const PreparedTraces& traces) {
  std::vector<RowSet> covers;
  for (const Condition& condition : subject.rule.conditions)
    covers.push_back(Meeting(condition, traces.table));
  RowSet so_far = subject.at_risk;
  Tree steps = Tree::Array({CountsJson(so_far, traces)});
  for (std::size_t i = 0; i < covers.size(); ++i) {
    RowSet others = subject.at_risk - covers[i];
    for (std::size_t j = 0; j < covers.size(); ++j) {
      if (j != i) others &= covers[j];
    }
    Tree step = CountsJson(so_far &= covers[i], traces);
    step.Add("condition", ConditionsJson({subject.rule.conditions[i]}).items()[0]);
    step.Add("without", CountsJson(others, traces));
    steps.Push(std::move(step));
  }
  return steps;
}

Tree GridJson(const Subject& subject, const PreparedTraces& traces) {
  const std::vector<Condition>& conditions = subject.rule.conditions;
  const std::size_t most_levels = conditions.size() <= 2 ? 6 : conditions.size() == 3 ? 4 : 2;
  RowSet among = RowsBeside(subject.rule, traces);
  for (const Condition& held : conditions | std::views::drop(kMaxAxes))
    among &= Meeting(held, traces.table);
  std::vector<std::vector<Level>> axes;
  Tree headings = Tree::Array();
  for (const Condition& condition : conditions | std::views::take(kMaxAxes)) {
    Tree labels = Tree::Array();
    for (const Level& level :
         axes.emplace_back(Levels(condition, among, traces.table, most_levels)))
      labels.Push(level.label);
    headings.Push(Tree::Object({{"attribute", condition.attribute}, {"values", labels}}));
  }
  Tree cells = Tree::Array();
  std::vector<RowSet> parts;
  AddCells(axes, among, parts);
  const auto [failing, usual] = Yardsticks(subject, parts, traces);
  for (const RowSet& rows : parts) {
    constexpr std::array kHealth = {"too few", "works", "fails"};
    Tree cell = CountsJson(rows, traces);
    const Health health = HealthOf(RateAmong(rows, traces), failing, usual);
    cell.Add("health", kHealth.at(static_cast<std::size_t>(health)));
    cells.Push(std::move(cell));
  }
  return Tree::Object({{"axes", headings}, {"cells", cells}});
}

}  // namespace tracelore
