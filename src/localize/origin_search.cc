// Each origin is searched apart: its faults against the successes that reached it. So a rule names
// where it fails, and each service has its own background rate.
#include "localize/origin_search.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"

namespace tracelore {
namespace {

using Rules = std::vector<FoundRule>;

constexpr double kAlpha = 0.01;
constexpr double kDeadly = 0.95;
constexpr std::size_t kRulesPerReport = 5;
constexpr double kTelling = 0.2;
constexpr std::size_t kMaxSymptomTrials = 8;

class OriginSearch {
 public:
  OriginSearch(PreparedTraces& traces, const LocalizeOptions& options)
      : traces_(traces), options_(options), is_ordered_(IsInOrderOfTime(traces)) {}

  std::vector<Rules> Run() {
    for (const Origin& origin : traces_.origins) found_.push_back(Search(origin, ""));
    const auto& columns = traces_.table.columns();
    if (!traces_.source.from_spans() &&
        std::ranges::count(columns, Column::Role::kVersion, &Column::role) == 0)
      return found_;
    for (std::set<std::string> tried; tried.size() < kMaxSymptomTrials;) {
      const std::map<std::string, Marks> lone = LoneInputs();
      const auto next = std::ranges::find_if(
          lone, [&](const auto& entry) { return !tried.contains(entry.first); });
      if (next == lone.end()) break;
      tried.insert(next->first);
      if (IsSymptom(next->first, next->second)) Remove(next->first);
    }
    return found_;
  }

 private:
  // For each origin, the faults that one attribute marks.
  using Marks = std::map<std::size_t, RowSet>;

  Rules Search(const Origin& origin, const std::string& left_out) const {
    const Table& table = traces_.table;
    const auto faults = static_cast<double>(origin.faults.Count());
    if (Weight(origin.faults, table) < 2) return {};
    std::vector<const Column*> columns;
    for (const Column& column : table.columns()) {
      if (column.name() != left_out) columns.push_back(&column);
    }
    const std::string stage =
        "searching for rules" + (origin.service.empty() ? "" : " in " + origin.service);
    options_.Announce(stage);
    const double share = (faults / static_cast<double>(traces_.faults.Count()) +
                          1.0 / static_cast<double>(traces_.origins.size())) /
                         2;
    const search::Sample sample = search::DrawSample(
        table, origin.faults, origin.at_risk - traces_.repeats.rows, traces_.weights_are_counts);
    Rules found = SearchRules(table, columns, origin.faults, sample,
                              {kAlpha * share, is_ordered_, [&](std::size_t count) {
                                 if (count % kRulesPerReport == 0)
                                   options_.Announce(fmt::format("{}, {} so far", stage, count));
                               }});
    for (FoundRule& rule : found) rule.rule.origin = origin.service;
    return found;
  }

  bool IsVersion(const Condition& condition) const {
    return traces_.table.Find(condition.attribute)->role() == Column::Role::kVersion;
  }

  // The attributes that alone all but equal failure.
  std::map<std::string, Marks> LoneInputs() const {
    std::map<std::string, Marks> lone;
    for (std::size_t i = 0; i < found_.size(); ++i) {
      for (const FoundRule& found : found_[i]) {
        const std::vector<Condition>& conditions = found.rule.conditions;
        if (conditions.empty() || found.standing == FoundRule::Standing::kSuspect ||
            found.rule.rate < kDeadly)
          continue;
        const std::string& name = conditions[0].attribute;
        if (conditions.back().attribute != name || IsVersion(conditions[0]) ||
            MatchesAny(name, traces_.kept))
          continue;
        lone[name].try_emplace(i, traces_.table.row_count()).first->second |=
            Cover(found.rule, traces_.table) & traces_.origins[i].faults;
      }
    }
    return lone;
  }

  // By rules that name a version, or that are as sharp and lie in other services than the
  // attribute.
  RowSet Explained(const Rules& rules, const std::string& attribute) const {
    const std::string_view service = ServiceOf(attribute);
    const bool is_downstream = std::ranges::any_of(
        traces_.source.calls, [&](const auto& call) { return call.second == service; });
    RowSet rows(traces_.table.row_count());
    for (const FoundRule& found : rules) {
      const std::vector<Condition>& conditions = found.rule.conditions;
      const bool names_version =
          std::ranges::any_of(conditions, [&](const Condition& c) { return IsVersion(c); });
      const bool lies_elsewhere = is_downstream && !conditions.empty() &&
                                  std::ranges::none_of(conditions, [&](const Condition& c) {
                                    return ServiceOf(c.attribute) == service;
                                  });
      if (found.standing != FoundRule::Standing::kSuspect &&
          found.rule.rate >= (names_version    ? kTelling
                              : lies_elsewhere ? kDeadly
                                               : 2))
        rows |= Cover(found.rule, traces_.table);
    }
    return rows;
  }

  bool IsSymptom(const std::string& attribute, const Marks& marks) const {
    const auto marks_nearly_all = [&](const auto& mark) {
      return 10 * mark.second.Count() >= 9 * traces_.origins[mark.first].faults.Count();
    };
    if (std::ranges::count_if(marks, marks_nearly_all) > 1) return true;
    return std::ranges::any_of(marks, [&](const auto& mark) {
      const auto& [origin, faults] = mark;
      const RowSet newly = Explained(Search(traces_.origins[origin], attribute), attribute) -
                           Explained(found_[origin], attribute);
      return 2 * faults.CountShared(newly) >= faults.Count();
    });
  }

  void Remove(const std::string& attribute) {
    traces_.table.TakeColumns({attribute});
    traces_.set_aside.push_back({attribute, "a symptom of faults that other attributes explain"});
    for (std::size_t i = 0; i < found_.size(); ++i) found_[i] = Search(traces_.origins[i], "");
  }

  PreparedTraces& traces_;
  const LocalizeOptions& options_;
  bool is_ordered_;
  std::vector<Rules> found_;
};

}  // namespace

bool IsInOrderOfTime(const PreparedTraces& traces) {
  const Table& table = traces.table;
  const std::vector<RowId> faults = traces.faults.ToVector();
  if (faults.empty()) return true;
  const auto last = static_cast<RowId>(table.row_count() - 1);
  if (table.time(0) != table.time(last)) return true;
  const bool are_together = faults.back() - faults.front() + 1 == faults.size() &&
                            (faults.front() == 0 || faults.back() == last);
  return !traces.weights_are_counts && !are_together;
}

std::vector<std::vector<FoundRule>> SearchOrigins(PreparedTraces& traces,
                                                  const LocalizeOptions& options) {
  return OriginSearch(traces, options).Run();
}

}  // namespace tracelore
