#include "localize/prepare/screening.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/templates.h"
#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/values.h"
#include "traces/secrets.h"

namespace tracelore {
namespace {

// A column with what is known about it.
struct Profile {
  const Column& column;
  const PreparedTraces& traces;
  const Column* version;  // Of the service that the column belongs to; null if there is none.
  std::vector<std::size_t> rows;
  std::vector<std::size_t> faults;

  std::size_t distinct() const { return column.code_count() - kFirstValue; }
  std::size_t filled() const { return Values(rows); }
  static std::size_t Values(const std::vector<std::size_t>& counts) {
    return std::accumulate(counts.begin() + kFirstValue, counts.end(), std::size_t{0});
  }
};

// Whether some of its values mean failure, and those mark most faults.
bool RestatesOutcome(const Profile& profile) {
  std::size_t marked = 0;
  for (Code code = kAbsent; code < profile.rows.size(); ++code) {
    if (20 * profile.faults[code] >= 19 * profile.rows[code]) marked += profile.faults[code];
  }
  return marked > 0 && 2 * marked >= profile.traces.faults.Count();
}

// In a table, "customer_status" is as likely as "http_status", so there the values must agree.
bool IsEffect(const Profile& profile) {
  const std::string& name = profile.column.name();
  if (NamesSetting(name)) return false;
  if (NamesEffect(name) || NamesAnswer(name)) return true;
  if (profile.column.is_numeric() && !profile.traces.source.from_spans() && NamesDuration(name) &&
      HasWord(name, {"upstream", "request", "response", "connect", "queue", "processing", "rt"}))
    return true;
  if (!NamesOutcome(name)) return false;
  // Of a span's output, faults hold only what earlier calls returned.
  if (profile.traces.source.from_spans() && NamesOutput(name))
    return Profile::Values(profile.faults) == 0;
  return RestatesOutcome(profile);
}

bool IsRecordedOnlyOnFailure(const Profile& profile) {
  const bool has_successes = profile.traces.faults.Count() < profile.column.size();
  return profile.traces.source.from_spans() && profile.column.role() != Column::Role::kVersion &&

         has_successes && profile.filled() > 0 &&
         profile.filled() == Profile::Values(profile.faults);
}

// A weight may as well be a parcel's.
bool DescribesSampling(const Profile& profile) {
  return NamesSampling(profile.column.name()) &&
         !EqualsIgnoringCase(profile.column.name(), "weight");
}

// In a table of counts, such as an error rate or a percentile of the latency.
bool SummarisesRow(const Profile& profile) {
  static const RE2 statistic(
      R"((?i)(^|[^a-z])(p\d\d+|avg|average|mean|median|rate|ratio|percent|pct|availability|share)([^a-z]|$))");
  const Column& column = profile.column;
  if (!profile.traces.weights_are_counts || column.role() == Column::Role::kVersion) return false;
  // A rate may as well be a tariff's name.
  static const RE2 figure(R"(^\W?\d)");
  if (profile.distinct() > 0 && !column.is_numeric() &&
      !RE2::PartialMatch(column.text(kFirstValue), figure))
    return false;
  std::size_t fractions = 0;
  for (Code code = kFirstValue; column.is_numeric() && code < column.code_count(); ++code)
    fractions += Contains(column.text(code), ".") ? 1 : 0;
  return fractions > 12 || RE2::PartialMatch(column.name(), statistic);
}

bool IsConstant(const Profile& profile) {
  return profile.column.extras().empty() &&
         std::count_if(profile.rows.begin() + kAbsent, profile.rows.end(),
                       [](std::size_t rows) { return rows > 0; }) < 2;
}

// One of a few keys can be a cause, and is then named by its hash. Each user's own password cannot.
bool IsSecretOfFewTraces(const Profile& profile) {
  constexpr std::size_t kLeastUses = 5;
  constexpr double kLeastShare = 0.01;
  if (!IsSecretAttribute(profile.column.name())) return false;
  if (IsConstant(profile) || profile.distinct() == 0) return true;
  const auto most = [](const std::vector<std::size_t>& counts) {
    return *std::max_element(counts.begin() + kFirstValue, counts.end());
  };
  return most(profile.faults) < kLeastUses &&
         (most(profile.rows) < kLeastUses ||
          static_cast<double>(most(profile.rows)) <
              kLeastShare * static_cast<double>(profile.filled()));
}

bool CountsTheRows(const Column& column) {
  for (RowId row = 1; row < column.size(); ++row) {
    if (std::min(column[row - 1], column[row]) < kFirstValue) return false;
    if (column.number(column[row]) <= column.number(column[row - 1])) return false;
  }
  return true;
}

bool IsIdLike(const Profile& profile) {
  const Column& column = profile.column;
  if (profile.traces.repeats.heavy_attributes.contains(column.name())) return false;
  if (column.is_numeric()) return column.size() >= 20 && CountsTheRows(column);
  if (TraceIdRank(column.name()) > 1) return true;
  // In a table of counts, a value on one row may stand for many requests.
  if (profile.traces.weights_are_counts) return false;
  const std::size_t cells = profile.filled() + column.extras().size();
  return (profile.distinct() == cells && cells > 4) ||
         (cells >= 20 && 2 * profile.distinct() > cells);
}

bool IsTime(const Profile& profile) {
  static const RE2 date(R"(^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}[T ]+\d{1,2}:\d\d)");
  const Column& column = profile.column;
  if (column.name() == profile.traces.time_column) return true;
  if (profile.distinct() == 0) return false;
  if (column.is_numeric()) return NamesTime(column.name()) && column.number(kFirstValue) > 1e9;
  return RE2::PartialMatch(column.text(kFirstValue), date);
}

bool FollowsFromVersion(const Profile& profile) {
  const bool has_own_extras = profile.version != nullptr &&
                              profile.column.extras().size() > profile.version->extras().size();
  if (profile.version == nullptr || has_own_extras ||
      KeyOf(profile.column.name()) == "service.name")
    return false;
  std::vector<Code> by_version(profile.version->code_count(), kUnknown);
  for (RowId row = 0; row < profile.column.size(); ++row) {
    const Code code = profile.column[row];
    if (code == kUnknown) continue;
    if (code >= kFirstValue && (*profile.version)[row] == kUnknown &&
        profile.traces.faults.Has(row))
      return false;
    Code& expected = by_version[(*profile.version)[row]];
    if (expected != kUnknown && expected != code) return false;
    expected = code;
  }
  return true;
}

// Its mere presence would tell versions apart.
bool OnlySomeReleasesRecord(const Profile& profile) {
  if (profile.version == nullptr) return false;
  const Column& version = *profile.version;
  std::vector<bool> records(version.code_count());
  for (RowId row = 0; row < version.size(); ++row) {
    if (profile.column[row] >= kFirstValue) records[version[row]] = true;
  }
  // A release with few traces may lack an optional input by chance.
  const std::vector<std::size_t> rows = version.Counts();
  for (Code code = kFirstValue; code < rows.size(); ++code) {
    if (!records[code] && rows[code] * profile.filled() > 10 * version.size()) return true;
  }
  return false;
}

bool IsEphemeral(const Profile& profile) { return NamesEphemeral(profile.column.name()); }

struct Screen {
  bool (*applies)(const Profile&);
  const char* reason;
};

// The first that applies gives the reason.
constexpr std::array kScreens = {
    Screen{IsSecretOfFewTraces, "a secret"},
    Screen{IsEffect, "an effect of the outcome"},
    Screen{IsRecordedOnlyOnFailure, "recorded only on failures"},
    Screen{IsConstant, kConstantReason},
    Screen{IsTime, "a time"},
    Screen{SummarisesRow, "a statistic of the counted requests"},
    Screen{DescribesSampling, "describes the sampling"},
    Screen{IsEphemeral, "another for each connection or thread"},
    Screen{IsIdLike, "id-like"},
    Screen{FollowsFromVersion, "follows from the service's version"},
};

// A template that joins no values says nothing new. Beside one that does, the whole text seldom
// says more.
void WeighTemplates(const LocalizeOptions& options, Table& table) {
  std::vector<std::string> idle;
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    Column& column = table.column(i);
    const Column* shapes = table.Find(column.name() + std::string(kTemplateSuffix));
    if (shapes == nullptr) continue;
    if (shapes->code_count() >= column.code_count() || MatchesAny(column.name(), options.ignore)) {
      idle.push_back(shapes->name());
    } else if (column.role() == Column::Role::kInput &&
               2 * shapes->code_count() < column.code_count()) {
      column.set_role(Column::Role::kStandIn);
    }
  }
  table.TakeColumns(idle);
}

}  // namespace

void ScreenAttributes(const LocalizeOptions& options, PreparedTraces& traces) {
  const std::vector<std::string>& ignore = options.ignore;
  Table& table = traces.table;
  WeighTemplates(options, table);
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    Column& column = table.column(i);
    if (MatchesAny(column.name(), ignore)) {
      traces.set_aside.push_back({column.name(), "ignored on request"});
      continue;
    }
    if (NamesVersion(column.name())) column.set_role(Column::Role::kVersion);
    if (MatchesAny(column.name(), traces.kept)) {
      if (column.role() == Column::Role::kStandIn) column.set_role(Column::Role::kInput);
      continue;
    }

    const std::string version_name = std::string(ServiceOf(column.name())) + ":service.version";
    const bool has_version = column.name() != version_name && !MatchesAny(version_name, ignore);
    const Profile profile{column, traces, has_version ? table.Find(version_name) : nullptr,
                          column.Counts(), CountsAmong(column, traces.faults)};
    const auto* screen =
        std::ranges::find_if(kScreens, [&](const Screen& s) { return s.applies(profile); });
    if (screen != kScreens.end()) {
      traces.set_aside.push_back({column.name(), screen->reason});
      if (screen->applies == IsConstant && profile.filled() > 0)
        traces.set_aside.back().constant =
            column.text(std::max_element(profile.rows.begin() + kFirstValue, profile.rows.end()) -
                        profile.rows.begin());
      continue;
    }
    if (NamesPlumbing(column.name()) || OnlySomeReleasesRecord(profile))
      column.set_role(Column::Role::kStandIn);
    if (IsSecretAttribute(column.name())) column = Masked(column, options.real_values);
  }
  std::vector<std::string> names;
  names.reserve(traces.set_aside.size());
  for (const SetAside& aside : traces.set_aside) names.push_back(aside.attribute);
  for (Column& column : table.TakeColumns(names)) {
    if (column.is_numeric() && NamesAnswer(column.name()) && !HasWord(column.name(), {"status"}) &&
        !MatchesAny(column.name(), ignore))
      traces.answer_sizes.push_back(std::move(column));
  }
  for (const std::string& name : traces.source.callee_addresses) {
    if (std::ranges::count(names, name) == 0 && table.Find(name) == nullptr) {
      traces.set_aside.push_back({name, "the address of a traced service"});
    }
  }
}

}  // namespace tracelore
