// Each origin is searched apart: its faults against the successes that reached it. So a rule names
// where it fails, and each service has its own background rate.
#include "localize/origin_search.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "base/text.h"
#include "learn/statistics.h"
#include "localize/diagnosis.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/values.h"

namespace tracelore {
namespace {

using Rules = std::vector<FoundRule>;

constexpr std::size_t kRulesPerReport = 5;
constexpr std::size_t kMaxSymptomsAtOnce = 5;
// Nats, for the number of attributes and rules that are tried.
constexpr double kAbsenceMargin = 6;
constexpr double kTellingVersionRate = 0.2;
// In a table, where a symptom has given itself away, a weaker rule will do.
constexpr double kTellingBeneath = 0.05;
constexpr std::ptrdiff_t kFewValues = 4;
constexpr Code kManyValues = 20;

class OriginSearch {
 public:
  OriginSearch(PreparedTraces& traces, const LocalizeOptions& options)
      : traces_(traces), options_(options), is_ordered_(IsInOrderOfTime(traces)) {}

  std::vector<Rules> Run() {
    for (const Origin& origin : traces_.origins) found_.push_back(Search(origin));
    if (ConfirmAbsences()) SearchAgain();
    for (std::set<std::string> tried; tried.size() < kMaxSymptomTrials;) {
      const std::map<std::string, Marks> lone = LoneInputs();
      const auto next = std::ranges::find_if(
          lone, [&](const auto& entry) { return !tried.contains(entry.first); });
      if (next == lone.end()) break;
      tried.insert(next->first);
      const std::vector<std::string> symptoms = traces_.source.from_spans()
                                                    ? Symptoms(next->first, next->second)
                                                    : SymptomsInTable(next->first, next->second);
      for (const Column& column : traces_.table.TakeColumns(symptoms))
        traces_.set_aside.push_back(
            {column.name(), "a symptom of faults that other attributes explain"});
      if (!symptoms.empty()) SearchAgain();
    }
    for (FoundRule& rule : beneath_) {
      const auto is_known = [&](const FoundRule& it) {
        return it.rule.conditions == rule.rule.conditions;
      };
      const auto is_gone = [&](const Condition& it) {
        return traces_.table.Find(it.attribute) == nullptr;
      };
      if (std::ranges::none_of(found_[0], is_known) &&
          std::ranges::none_of(rule.rule.conditions, is_gone))
        found_[0].push_back(std::move(rule));
    }
    return found_;
  }

 private:
  // For each origin, the faults that one attribute marks.
  using Marks = std::map<std::size_t, RowSet>;

  Rules Search(const Origin& origin, const std::vector<std::string>& left_out = {}) const {
    const Table& table = traces_.table;
    const auto faults = static_cast<double>(origin.faults.Count());
    if (Weight(origin.faults, table) < 2) return {};
    // Of several requests to the origin, the failing one is set against a random one. All their
    // values together would only tell how many there were.
    std::deque<Column> of_one_request;
    std::vector<const Column*> columns;
    for (const Column& column : table.columns()) {
      if (std::ranges::count(left_out, column.name()) > 0) continue;
      columns.push_back(&column);
      if (column.extras().empty() || ServiceOf(column.name()) != origin.service ||
          !traces_.source.from_spans() || traces_.source.inner_columns.contains(column.name()))
        continue;
      of_one_request.emplace_back(column).DropExtras();
      columns.back() = &of_one_request.back();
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
                              {options_.alpha * share, is_ordered_,
                               [&](std::size_t count) {
                                 if (count % kRulesPerReport == 0)
                                   options_.Announce(fmt::format("{}, {} so far", stage, count));
                               },
                               traces_.is_stream});
    for (FoundRule& rule : found) rule.rule.origin = origin.service;
    return found;
  }

  bool IsVersion(const Condition& condition) const {
    return traces_.table.Find(condition.attribute)->role() == Column::Role::kVersion;
  }

  void SearchAgain() {
    for (std::size_t i = 0; i < found_.size(); ++i) found_[i] = Search(traces_.origins[i]);
  }

  // An attribute that is recorded late is missing from successes at the same rate inside a rule as
  // outside. If those inside seldom lack it, lacking it is what makes the others fail.
  bool ConfirmsAbsence(const Column& column, const RowSet& doubtful, const Origin& origin,
                       const Rule& rule) const {
    const RowSet cover = Cover(rule, traces_.table);
    if (10 * (cover & origin.faults).CountShared(doubtful) < 9 * cover.CountShared(origin.faults))
      return false;
    const RowSet successes = origin.at_risk - origin.faults;
    const RowSet lacking = Cover(Condition{column.name(), Op::kAbsent}, traces_.table) & successes;
    const auto count = [](const RowSet& rows) { return static_cast<double>(rows.Count()); };
    const RowSet outside = successes - cover;
    return LogFisherTail(count(lacking - cover), count(outside), count(lacking), count(successes)) <
           std::log(options_.alpha) - kAbsenceMargin;
  }

  bool ConfirmAbsences() {
    bool confirmed = false;
    for (const auto& [name, doubtful] : traces_.doubtful_absences) {
      const std::optional<std::size_t> index = traces_.table.IndexOf(name);
      if (!index || traces_.table.column(*index).role() != Column::Role::kInput) continue;
      Column& column = traces_.table.column(*index);
      for (std::size_t i = 0; i < found_.size(); ++i) {
        const auto confirms = [&, &rows = doubtful](const FoundRule& found) {
          return found.standing == FoundRule::Standing::kHeadline && found.rule.rate < kDeadly &&
                 ConfirmsAbsence(column, rows, traces_.origins[i], found.rule);
        };
        if (std::ranges::none_of(found_[i], confirms)) continue;
        (doubtful & traces_.origins[i].faults).ForEach([&](RowId row) {
          column.Set(row, kAbsent);
        });
        confirmed = true;
      }
    }
    return confirmed;
  }

  // Whether one attribute alone all but equals failure.
  bool IsLoneInput(const FoundRule& found) const {
    const std::vector<Condition>& conditions = found.rule.conditions;
    return !conditions.empty() && found.standing != FoundRule::Standing::kSuspect &&
           found.rule.rate >= kDeadly && conditions.back().attribute == conditions[0].attribute &&
           !IsVersion(conditions[0]) && !MatchesAny(conditions[0].attribute, traces_.kept);
  }

  std::map<std::string, Marks> LoneInputs() const {
    std::map<std::string, Marks> lone;
    for (std::size_t i = 0; i < found_.size(); ++i) {
      for (const FoundRule& found : found_[i]) {
        if (!IsLoneInput(found)) continue;
        RowSet& marked = lone[found.rule.conditions[0].attribute]
                             .try_emplace(i, traces_.table.row_count())
                             .first->second;
        marked |= Cover(found.rule, traces_.table) & traces_.origins[i].faults;
      }
    }
    return lone;
  }

  // By rules that name a version, or that are as sharp and lie in other services than the
  // attribute.
  // With `by_any_pair`, also by any of several conditions.
  RowSet Explained(const Rules& rules, const std::string& attribute, bool by_any_pair) const {
    const std::string_view service = ServiceOf(attribute);
    const bool is_downstream = std::ranges::any_of(
        traces_.source.calls, [&](const auto& call) { return call.second == service; });
    RowSet rows(traces_.table.row_count());
    for (const FoundRule& found : rules) {
      const std::vector<Condition>& conditions = found.rule.conditions;
      const bool names_version =
          (by_any_pair && conditions.size() > 1) ||
          std::ranges::any_of(conditions, [&](const Condition& c) { return IsVersion(c); });
      const bool lies_elsewhere = is_downstream && !conditions.empty() &&
                                  std::ranges::none_of(conditions, [&](const Condition& c) {
                                    return ServiceOf(c.attribute) == service;
                                  });
      if (found.standing != FoundRule::Standing::kSuspect &&
          found.rule.rate >= (names_version    ? kTellingVersionRate
                              : lies_elsewhere ? kDeadly
                                               : 2))
        rows |= Cover(found.rule, traces_.table);
    }
    return rows;
  }

  // Whether its name or a failing value says how far a request got.
  bool ReadsAsProgress(const std::string& attribute, const RowSet& faults) const {
    const Column& column = *traces_.table.Find(attribute);
    const Code code = column[faults.ToVector().front()];
    return code < kFirstValue ||
           HasWord(KeyOf(attribute),
                   {"state", "phase", "stage", "step", "completed", "done", "success", "ok"}) ||
           HasWord(column.text(code),
                   {"aborted", "cancelled", "canceled", "failed", "failure", "error", "rejected",
                    "rollback", "incomplete", "skipped", "timeout", "unavailable"});
  }

  // The attribute, and any that would take its place, if they only follow from failure.
  std::vector<std::string> Symptoms(const std::string& attribute, const Marks& marks) const {
    const auto marks_nearly_all = [&](const auto& mark) {
      return 10 * mark.second.Count() >= 9 * traces_.origins[mark.first].faults.Count();
    };
    // A bad input may fail in several places too, so that alone is not enough.
    const bool is_everywhere = std::ranges::count_if(marks, marks_nearly_all) > 1;
    if (is_everywhere && ReadsAsProgress(attribute, marks.begin()->second)) return {attribute};
    for (const auto& [origin, faults] : marks) {
      const auto has_most = [&, &marked = faults](const RowSet& rows) {
        return 2 * marked.CountShared(rows) >= marked.Count();
      };
      const RowSet known = Explained(found_[origin], attribute, is_everywhere);
      for (std::vector<std::string> left_out = {attribute};
           left_out.size() <= kMaxSymptomsAtOnce;) {
        const Rules rules = Search(traces_.origins[origin], left_out);
        const auto successor = std::ranges::find_if(rules, [&](const FoundRule& found) {
          return IsLoneInput(found) && has_most(Cover(found.rule, traces_.table));
        });
        if (has_most(Explained(rules, attribute, is_everywhere) - known)) return left_out;
        if (successor == rules.end()) break;
        left_out.push_back(successor->rule.conditions[0].attribute);
      }
    }
    return {};
  }

  // Whether it is a measure that varies among successes and is all but fixed among these faults, as
  // the size of an error page is.
  bool IsFixedMeasure(const std::string& attribute, const RowSet& faults) const {
    const Column& column = *traces_.table.Find(attribute);
    const std::vector<std::size_t> counts = CountsAmong(column, faults);
    const auto values = std::ranges::count_if(counts, [](std::size_t count) { return count > 0; });
    return column.is_numeric() && values <= kFewValues && column.code_count() > kManyValues;
  }

  // Nothing says in which order a table's columns came about. One that restates the outcome is a
  // symptom if it looks like one, and something else explains most of its faults.
  std::vector<std::string> SymptomsInTable(const std::string& attribute, const Marks& marks) {
    const auto& columns = traces_.table.columns();
    if (std::ranges::count(columns, Column::Role::kVersion, &Column::role) > 0) {
      if (std::vector<std::string> symptoms = Symptoms(attribute, marks); !symptoms.empty())
        return symptoms;
    }
    const RowSet& faults = marks.begin()->second;
    const auto has_most = [&](const FoundRule& found) {
      return 2 * faults.CountShared(Cover(found.rule, traces_.table)) >= faults.Count();
    };
    const auto looks_later = [&](const std::string& name) {
      return ReadsAsProgress(name, faults) || IsFixedMeasure(name, faults);
    };
    for (std::vector<std::string> left_out = {attribute}; left_out.size() <= kMaxSymptomsAtOnce;) {
      Rules rules = Search(traces_.origins[0], left_out);
      std::erase_if(rules, [](const FoundRule& it) {
        return it.standing == FoundRule::Standing::kSuspect ||
               it.standing == FoundRule::Standing::kMinor;
      });
      const auto successor = std::ranges::find_if(rules, [&](const FoundRule& found) {
        return IsLoneInput(found) && has_most(found) &&
               looks_later(found.rule.conditions[0].attribute);
      });
      if (successor != rules.end()) {
        left_out.push_back(successor->rule.conditions[0].attribute);
        continue;
      }
      RowSet explained(traces_.table.row_count());
      for (const FoundRule& found : rules) {
        if (found.rule.rate >= kTellingBeneath && !found.rule.conditions.empty())
          explained |= Cover(found.rule, traces_.table);
      }
      if (2 * faults.CountShared(explained) < faults.Count()) return {};
      if (looks_later(attribute)) return left_out;
      if (rules[0].rule.conditions.empty() || rules[0].rule.rate >= kDeadly) return {};
      beneath_.push_back(rules[0]);
      beneath_.back().standing = FoundRule::Standing::kSuspect;
      break;
    }
    return {};
  }

  PreparedTraces& traces_;
  const LocalizeOptions& options_;
  bool is_ordered_;
  std::vector<Rules> found_;
  Rules beneath_;  // What explains a table's faults without an attribute that may be a symptom.
};

}  // namespace

bool IsInOrderOfTime(const PreparedTraces& traces) {
  const Table& table = traces.table;
  const std::vector<RowId> faults = traces.faults.ToVector();
  if (faults.empty() || traces.is_stream) return true;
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
