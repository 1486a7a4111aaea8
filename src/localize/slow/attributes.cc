#include "localize/slow/attributes.h"

#include <algorithm>
#include <numeric>

#include "learn/versions.h"
#include "localize/prepare/attribute_names.h"

namespace tracelore::slow {
namespace {

constexpr std::size_t kNumberGroups = 32;
constexpr std::size_t kMostGroups = 256;

// Numbers go by rank. Of texts the commonest stand alone, and the rest go with the missing ones.
Attributes::Groups GroupsOf(const Column& column) {
  const std::vector<std::size_t> counts = column.Counts();
  std::vector<Code> codes(column.code_count() - kFirstValue);
  std::iota(codes.begin(), codes.end(), kFirstValue);
  std::ranges::stable_sort(codes, {}, [&](Code code) {
    return column.is_numeric() ? column.number(code) : -static_cast<double>(counts[code]);
  });
  Attributes::Groups groups{&column, std::vector<std::uint8_t>(column.code_count()), 1};
  std::size_t in_group = column.size();
  for (const Code code : codes) {
    if (!column.is_numeric() || in_group > column.size() / kNumberGroups ||
        codes.size() <= kNumberGroups) {
      if (groups.count == kMostGroups) break;
      ++groups.count;
      in_group = 0;
    }
    in_group += counts[code];
    groups.by_code[code] = groups.count - 1;
  }
  return groups;
}

bool IsDeployment(const Column& column, bool is_of_span) {
  // Clients have versions too, and other clients ask for other things.
  const bool is_version =
      is_of_span ? column.role() == Column::Role::kVersion : HoldsVersions(column);
  return NamesReplica(column.name()) || NamesFlag(column.name()) ||
         (is_version && !NamesClient(column.name()));
}

// Whether its values follow one another in time, as the id of a process does. It would explain
// every change away. What describes the request may come in batches, and still counts.
bool OnlyTellsTime(const Attributes::Groups& groups) {
  // Of how often the value would change from one trace to the next, were they shuffled.
  constexpr double kFewChanges = 0.1;
  const Column& column = *groups.column;
  if (NamesRequest(column.name())) return false;
  std::vector<double> counts(groups.count);
  double changes = 0;
  std::uint8_t last = 0;
  for (RowId row = 0; row < column.size(); ++row) {
    if (groups[row] == 0) continue;
    ++counts[groups[row]];
    changes += last != 0 && last != groups[row] ? 1 : 0;
    last = groups[row];
  }
  const double all = std::reduce(counts.begin(), counts.end());
  return all > 0 && changes < kFewChanges * (all - std::inner_product(counts.begin(), counts.end(),
                                                                      counts.begin(), 0.0) /
                                                       all);
}

}  // namespace

Attributes::Attributes(const PreparedTraces& traces) : traces_(traces) {
  for (const Column& column : traces.table.columns()) {
    if (column.is_numeric() && NamesDuration(column.name())) continue;
    columns_.push_back(&column);
    if (IsDeployment(column, traces.source.from_spans())) deployments_.push_back(GroupsOf(column));
  }
}

bool Attributes::IsDeployed(const Condition& condition) const {
  // A service's version is absent from the requests that do not reach it.
  return condition.op != Op::kAbsent && std::ranges::any_of(deployments_, [&](const Groups& it) {
           return it.column->name() == condition.attribute;
         });
}

bool Attributes::FollowsCall(const Column& column, const TimePlace& place) const {
  if (place.kind != TimePlace::Kind::kCalls) return false;
  const std::string_view service = ServiceOf(column.name());
  if (service == place.service) return traces_.source.inner_columns.contains(column.name());
  std::set<std::string_view> below = {place.callee};
  for (std::size_t known = 0; std::exchange(known, below.size()) < below.size();) {
    for (const auto& [caller, callee] : traces_.source.calls) {
      if (below.contains(caller)) below.insert(callee);
    }
  }
  return below.contains(service);
}

const Attributes::Input& Attributes::Judged(const Column& column) {
  const auto [known, is_new] = inputs_.try_emplace(column.name());
  Input& input = known->second;
  if (is_new && std::ranges::count(deployments_, &column, &Groups::column) == 0) {
    input.groups = GroupsOf(column);
    input.only_tells_time = OnlyTellsTime(input.groups);
  }
  return input;
}

std::vector<const Column*> Attributes::ColumnsOf(const TimePlace& place) {
  std::vector<const Column*> columns = columns_;
  std::erase_if(columns, [&](const Column* column) {
    return FollowsCall(*column, place) || Judged(*column).only_tells_time;
  });
  return columns;
}

std::vector<const Attributes::Groups*> Attributes::InputsOf(const TimePlace& place) {
  std::vector<const Groups*> inputs;
  for (const Column* column : ColumnsOf(place)) {
    // Addresses and processes change with a rollout, and would explain it away.
    if (column->role() == Column::Role::kStandIn && !column->name().ends_with("size")) continue;
    if (const Groups& groups = Judged(*column).groups; groups.column != nullptr)
      inputs.push_back(&groups);
  }
  for (const Column& size : traces_.answer_sizes) {
    if (!Judged(size).only_tells_time) inputs.push_back(&Judged(size).groups);
  }
  return inputs;
}

}  // namespace tracelore::slow
