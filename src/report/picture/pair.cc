// A failing or slow trace beside the passing one that is most like it.

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>

#include "localize/slow/slowdowns.h"
#include "report/picture/picture.h"

namespace tracelore {
namespace {

constexpr std::size_t kCandidates = 2000;
constexpr std::size_t kComparedAttributes = 60;
constexpr std::size_t kMostSlowPairs = 12;

bool IsAt(const Outline::Line& line, const TimePlace& place) {
  if (place.kind == TimePlace::Kind::kOwn) return line.is_request && line.service == place.service;
  return !line.is_request && line.callee == place.callee &&
         (place.service.empty() || line.service == place.service);
}

class Pairing {
 public:
  explicit Pairing(const PreparedTraces& traces) : traces_(traces), table_(traces.table) {
    for (const auto& outline : traces.source.outlines) outlines_[outline->trace_id] = outline.get();
  }

  // Those that can be drawn, or else all.
  std::vector<RowId> Preferred(const RowSet& among) const {
    std::vector<RowId> rows = among.ToVector();
    std::vector<RowId> drawn;
    std::ranges::copy_if(rows, std::back_inserter(drawn), [&](RowId row) { return Find(row); });
    return drawn.empty() ? rows : drawn;
  }

  // Of the candidates nearest in time, the one that differs in the fewest attributes.
  RowId MostAlike(RowId fault, std::vector<RowId> candidates) const {
    std::ranges::stable_sort(
        candidates, {}, [&](RowId row) { return std::max(row, fault) - std::min(row, fault); });
    return std::ranges::min(candidates | std::views::take(kCandidates), {}, [&](RowId row) {
      return std::ranges::count_if(table_.columns(), [&](const Column& column) {
        return column.role() != Column::Role::kStandIn && column[fault] != kUnknown &&
               column[fault] != column[row];
      });
    });
  }

  // Marks the spans at `place`, if there is one.
  Tree TraceJson(RowId row, const TimePlace* place = nullptr) const {
    const Time time = table_.time(row);
    Tree json = Tree::Object({{"trace", traces_.Identify(row)},
                              {"has_id", Tree::Bool(!table_.info(row).trace_id.empty())},
                              {"time", time == Time() ? Tree::Null() : FormatTimestamp(time)}});
    const Outline* outline = Find(row);
    if (outline == nullptr) return json;
    Tree spans = Tree::Array();
    for (const Outline::Line& line : outline->lines) {
      spans.Push(
          Tree::Object({{"service", line.service},
                        {"name", line.name},
                        {"message", line.message},
                        {"depth", Tree::Int(line.depth)},
                        {"start_ms", Tree::Number(Milliseconds(line.start))},
                        {"duration_ms", Tree::Number(Milliseconds(line.length))},
                        {"failed", Tree::Bool(line.failed)},
                        {"on_path", Tree::Bool(line.leads_to_failure)},
                        {"at_place", place != nullptr ? Tree::Bool(IsAt(line, *place)) : Tree()}}));
    }
    json.Add("span_count", Tree::Int(outline->spans));
    json.Add("spans", std::move(spans));
    return json;
  }

 private:
  const Outline* Find(RowId row) const {
    const auto found = outlines_.find(table_.info(row).trace_id);
    return found == outlines_.end() ? nullptr : found->second;
  }

  const PreparedTraces& traces_;
  const Table& table_;
  absl::flat_hash_map<std::string_view, const Outline*> outlines_;
};

// The rule's own attributes come first, and then those that differ.
Tree ComparedAttributes(const Rule& rule, const Table& table, RowId fault,
                        std::optional<RowId> success) {
  const auto is_named = [&](const Column* column) {
    return std::ranges::count(rule.conditions, column->name(), &Condition::attribute) > 0;
  };
  std::vector<const Column*> columns;
  for (const Column& column : table.columns()) {
    const bool has_value = std::max(column[fault], column[success.value_or(fault)]) >= kFirstValue;
    if (is_named(&column) || (has_value && column.role() != Column::Role::kStandIn))
      columns.push_back(&column);
  }
  const auto differs = [&](const Column* column) {
    return (*column)[fault] != kUnknown && (*column)[fault] != (*column)[success.value_or(fault)];
  };
  std::ranges::stable_sort(columns, std::greater(), [&](const Column* column) {
    return std::pair(is_named(column), differs(column));
  });
  Tree list = Tree::Array();
  for (const Column* column : columns | std::views::take(kComparedAttributes)) {
    list.Push(Tree::Object(
        {{"name", column->name()},
         {"failing", ShownValue(*column, (*column)[fault])},
         {"passing", success ? ShownValue(*column, (*column)[*success]) : Tree::Null()},
         {"differs", Tree::Bool(differs(column))},
         {"in_rule", Tree::Bool(is_named(column))}}));
  }
  return list;
}

// What the request waited for at the slowdown's place.
double WaitedAt(const Slowness& slowness, const Table& table, RowId row) {
  Timing timing;
  double waited = 0;
  timing.Unpack(table.timing(row));
  for (const Timing::Part& part : timing.parts)
    waited += slowness.norms.contains(part.step) ? part.waited : 0;
  return waited;
}

Tree SlowPairJson(const Finding& finding, const PreparedTraces& traces) {
  const Table& table = traces.table;
  const Slowness& slowness = *finding.slowness;
  const SlowRows own = RowsOfSlowdown(finding, table);
  const RowSet during = RowsDuring(finding.rule.lifetime, table);
  Finding anywhere = finding;
  anywhere.rule.conditions.clear();
  const SlowRows all = RowsOfSlowdown(anywhere, table);
  const RowSet fast = all.matching - all.slow - traces.faults;
  if ((own.slow & during).empty() || fast.empty()) return Tree::Null();
  const Pairing pairing(traces);
  // A typical one, since the slowest may have stalled for another reason.
  const RowId slow = std::ranges::min(pairing.Preferred(own.slow & during), {}, [&](RowId row) {
    return std::abs(WaitedAt(slowness, table, row) -
                    slowness.added_ms * slowness.to / (slowness.to - slowness.from));
  });
  const RowSet unmatched = fast - (own.matching & during);
  const RowId like =
      pairing.MostAlike(slow, pairing.Preferred(unmatched.empty() ? fast : unmatched));
  return Tree::Object({{"failing", pairing.TraceJson(slow, &slowness.place)},
                       {"passing", pairing.TraceJson(like, &slowness.place)},
                       {"added_ms", Tree::Number(WaitedAt(slowness, table, slow) -
                                                 WaitedAt(slowness, table, like))},
                       {"attributes", ComparedAttributes(finding.rule, table, slow, like)}});
}

}  // namespace

void AddSlowPairs(const std::vector<Finding>& slowdowns, const PreparedTraces& traces,
                  Tree& listed) {
  for (Tree& json : listed.items() | std::views::take(kMostSlowPairs)) {
    const auto finding = std::ranges::find(slowdowns, json["id"].text(),
                                           [](const Finding& it) { return it.rule.id; });
    if (finding != slowdowns.end()) json.Add("pair", SlowPairJson(*finding, traces));
  }
}

Tree PairJson(const Subject& subject, const PreparedTraces& traces) {
  if (subject.faults.empty() || traces.weights_are_counts) return Tree::Null();
  const Pairing pairing(traces);
  const RowId fault = pairing.Preferred(subject.faults).back();
  RowSet successes = subject.at_risk - traces.faults;
  if (successes.empty()) successes = RowSet::Full(traces.table.row_count()) - traces.faults;
  std::optional<RowId> success;
  if (!successes.empty()) success = pairing.MostAlike(fault, pairing.Preferred(successes));
  return Tree::Object(
      {{"failing", pairing.TraceJson(fault)},
       {"passing", success ? pairing.TraceJson(*success) : Tree::Null()},
       {"attributes", ComparedAttributes(subject.rule, traces.table, fault, success)}});
}

}  // namespace tracelore
