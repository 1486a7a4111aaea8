#include "localize/prepare/missing_cells.h"

#include <algorithm>
#include <map>
#include <set>

#include "learn/range_filter.h"
#include "localize/prepare/attribute_names.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

constexpr std::string_view kPresenceKey = "service.name";

RowSet RowsWithCodes(const Column& column, Code low, Code high) {
  RowSet rows = RowSet::Full(column.size());
  KeepInRange(column.cells(), low, high, rows);
  return rows;
}

// At least one in twenty.
bool OftenIn(const RowSet& rows, const RowSet& set) {
  return 20 * rows.CountShared(set) > rows.Count();
}

class MissingCellInterpreter {
 public:
  MissingCellInterpreter(const std::vector<FailurePath>& paths, PreparedTraces& traces)
      : paths_(paths),
        traces_(traces),
        successes_(RowSet::Full(traces.table.row_count()) - traces.faults) {}

  void Interpret(Column& column, const RowSet& ran) {
    const std::string service(ServiceOf(column.name()));
    const bool is_presence = KeyOf(column.name()) == kPresenceKey;
    const RowSet missing = RowsWithCodes(column, kAbsent, kAbsent);
    const RowSet lacking = is_presence ? missing : missing & ran;
    const bool is_optional = lacking.CountShared(successes_) > 0;
    const bool is_often_optional = OftenIn(successes_ & ran, lacking);

    RowSet absent = lacking & successes_;
    RowSet doubtful(column.size());
    std::set<std::string> recording_stages;
    for (const FailurePath& path : paths_) {
      if (std::ranges::any_of(path.rows, [&](RowId row) { return column[row] >= kFirstValue; }))
        recording_stages.insert(Stage(path, service, is_presence));
    }
    for (const FailurePath& path : paths_) {
      const bool is_origin = path.origin() == service;
      const bool could_have =
          is_presence ? !path.services.empty() && !Below(path.origin()).contains(service)
                      : !(is_origin && path.ending == kEndsInSilence);
      if (!could_have || !(is_origin || path.services.empty() ? is_often_optional : is_optional))
        continue;
      RowSet& marked =
          recording_stages.contains(Stage(path, service, is_presence)) ? absent : doubtful;
      for (const RowId row : path.rows) marked.Add(row);
    }
    absent &= lacking;
    doubtful &= lacking;
    if (!doubtful.empty()) traces_.doubtful_absences.emplace(column.name(), std::move(doubtful));
    const bool is_call = KeyOf(column.name()).starts_with("call.");
    if (!is_presence && !is_call && !is_often_optional && OftenIn(traces_.faults & ran, lacking))
      column.set_role(Column::Role::kStandIn);
    (missing - absent).ForEach([&](RowId row) { column.Set(row, kUnknown); });
  }

 private:
  // How far a failed request got, as far as the service is concerned.
  static std::string Stage(const FailurePath& path, const std::string& service, bool is_presence) {
    if (is_presence) return path.origin();
    const auto place = std::ranges::find(path.services, service);
    if (place == path.services.end()) return "\ndone";
    return std::next(place) == path.services.end() ? "\n" + path.ending : *std::next(place);
  }

  // The services that it calls, directly or not.
  const std::set<std::string>& Below(const std::string& service) {
    const auto [place, is_new] = below_.try_emplace(service);
    const auto& calls = traces_.source.calls;
    for (std::vector<std::string> open(is_new ? 1 : 0, service); !open.empty();) {
      const std::string caller = std::move(open.back());
      open.pop_back();
      for (auto call = calls.lower_bound({caller, ""});
           call != calls.end() && call->first == caller; ++call) {
        if (place->second.insert(call->second).second) open.push_back(call->second);
      }
    }
    return place->second;
  }

  const std::vector<FailurePath>& paths_;
  PreparedTraces& traces_;
  RowSet successes_;
  std::map<std::string, std::set<std::string>> below_;
};

}  // namespace

RowSet Reaching(std::string_view service, const Table& table) {
  const Column* presence = table.Find(std::string(service) + ":" + std::string(kPresenceKey));
  return presence == nullptr ? RowSet(table.row_count())
                             : RowsWithCodes(*presence, kFirstValue, presence->code_count());
}

void InterpretMissingCells(const std::vector<FailurePath>& paths, PreparedTraces& traces) {
  Table& table = traces.table;
  MissingCellInterpreter interpreter(paths, traces);
  for (std::size_t i = 0; i < table.columns().size(); ++i)
    interpreter.Interpret(table.column(i), Reaching(ServiceOf(table.columns()[i].name()), table));
}

}  // namespace tracelore
