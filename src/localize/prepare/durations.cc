#include "localize/prepare/durations.h"

#include <re2/re2.h>

#include "base/templates.h"
#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/values.h"
#include "traces/time_column.h"

namespace tracelore {
namespace {

// With more, the column holds free text.
constexpr std::size_t kMostRoutes = 2000;
// A clock that is named like a duration counts from 1970.
constexpr Duration kLongestRequest = std::chrono::hours(24 * 7);

// That of the whole request comes before that of a part, such as upstream_response_time.
int DurationRank(const std::string& name) {
  static const RE2 whole(
      "((http|request|response|total|req|server|event)_)*(duration|latency|elapsed|took|rt)(_time)?"
      "(_[a-z]+)?|"
      "(http_)?(request|response|total|req|elapsed|run|exec|execution)_?time(_[a-z]+)?|time_(taken|"
      "ms)(_[a-z]+)?");
  if (!NamesDuration(name) && !HasWord(name, {"responsetime", "runtime"})) return 0;
  if (RE2::FullMatch(Join(Words(name), "_"), whole)) return 2;
  return HasWord(name, {"duration", "latency", "elapsed", "took"}) ||
                 name == "upstream_response_time"
             ? 1
             : 0;
}

const Column* FindRoutes(const Table& table) {
  for (const char* wanted : {"route", "endpoint", "operation", "path", "uri", "url", "request"}) {
    for (const Column& column : table.columns()) {
      const std::vector<std::string> words = Words(column.name());
      if (words.empty() || words.back() != wanted) continue;
      const Column* shapes = table.Find(column.name() + std::string(kTemplateSuffix));
      return shapes != nullptr ? shapes : &column;
    }
  }
  return nullptr;
}

}  // namespace

std::optional<Durations> ReadDurations(const Table& table, std::vector<std::string>& notes) {
  std::multimap<std::pair<int, std::size_t>, const Column*> ranked;
  for (const Column& column : table.columns()) {
    if (const int rank = DurationRank(column.name()); rank > 0)
      ranked.insert({{-rank, column.name().size()}, &column});
  }
  for (const auto& [rank, column] : ranked) {
    Durations durations{column->name(), "", {std::nullopt, std::nullopt}, *column};
    std::vector<std::string> guesses;
    if (!column->is_numeric()) ReadAsNumbers(durations.codes, true, guesses);
    durations.unit = UnitOf(durations.codes);
    const Duration unit = ParseDuration("1", durations.unit).value_or(Duration());
    std::size_t read = 0;
    for (Code code = kFirstValue; code < durations.codes.code_count(); ++code) {
      std::optional<Duration>& duration = durations.by_code.emplace_back();
      if (!durations.codes.is_numeric()) {
        duration = ParseDuration(durations.codes.text(code), durations.unit);
      } else if (const double ms = durations.codes.number(code) * Milliseconds(unit);
                 ms >= 0 && ms < Milliseconds(kLongestRequest)) {
        duration = FromMilliseconds(ms);
      }
      read += duration ? 1 : 0;
    }
    if (2 * read <= durations.by_code.size() - kFirstValue) continue;
    std::ranges::move(guesses, std::back_inserter(notes));
    return durations;
  }
  return std::nullopt;
}

void TimeRows(const LocalizeOptions& options, PreparedTraces& traces) {
  Table& table = traces.table;
  if (traces.source.from_spans() || traces.weights_are_counts || !options.finds_slowdowns()) return;
  // The column gets its notes when its type is decided.
  std::vector<std::string> notes;
  const std::optional<Durations> durations = ReadDurations(table, notes);
  if (!durations || MatchesAny(durations->column, options.ignore)) return;
  traces.durations = durations->column + ", read in " + durations->unit;
  const Column* routes = FindRoutes(table);
  TimeSteps& steps = traces.source.steps;
  const StepId unnamed = steps.Add({});
  std::vector<std::optional<StepId>> by_code(routes != nullptr ? routes->code_count() : 0);
  const auto step_of = [&](RowId row) {
    if (routes == nullptr || (*routes)[row] < kFirstValue) return unnamed;
    std::optional<StepId>& step = by_code[(*routes)[row]];
    if (!step) {
      step = steps.Add({.operation = routes->text((*routes)[row])});
      if (steps.by_id.size() > kMostRoutes) steps.by_id.erase(*std::exchange(step, unnamed));
    }
    return *step;
  };
  Timing timing;
  for (RowId row = 0; row < table.row_count(); ++row) {
    timing.stands_for = TimingWeight(row, table.row_count());
    if (timing.stands_for == 0 || !(*durations)[row]) continue;
    timing.request = step_of(row);
    timing.total = static_cast<float>(Milliseconds(*(*durations)[row]));
    timing.parts = {{timing.request, 1, timing.total, timing.total}};
    table.AddTiming(row, timing.Packed());
  }
}

}  // namespace tracelore
