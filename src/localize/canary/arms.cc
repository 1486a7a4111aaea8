#include "localize/canary/arms.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"
#include "localize/prepare/selection.h"

namespace tracelore {
namespace {

constexpr std::size_t kListedValues = 8;
// The baseline is cut to the candidate's period if that leaves this many for each of its requests.
constexpr double kLeastBaselineBeside = 0.5;

bool MayMean(const std::string& written, const std::string& attribute) {
  const std::vector<std::string> words = Words(written);
  const std::vector<std::string> key = Words(KeyOf(attribute));
  // The version of a protocol or an SDK is not what "version" means.
  const bool ends_key = key.size() >= words.size() &&
                        (words.back() != "version" || !NamesPlumbing(attribute)) &&
                        std::equal(words.rbegin(), words.rend(), key.rbegin());
  return Words(attribute) == words || ends_key ||
         (Words(ServiceOf(attribute)) == words && KeyOf(attribute) == "service.version");
}

// Of the columns that the name may mean, the one that has the value beside others.
StatusOr<Condition> ReadArm(const std::string& test, std::string_view flag, const Table& table) {
  const std::size_t mark = test.find('=');
  if (mark == 0 || mark == std::string::npos || mark + 1 == test.size() ||
      Words(test.substr(0, mark)).empty())
    return BadInput(flag, fmt::format("'{}' is not ATTRIBUTE=VALUE", test),
                    "write it like version=1.1");
  const std::string name(Trim(test.substr(0, mark)));
  const Column* named = table.Find(name);
  std::vector<Condition> meant;
  for (const Column& column : table.columns()) {
    if (&column != named && (table.Find(name) != nullptr || !MayMean(name, column.name())))
      continue;
    if (named == nullptr || column.code_count() > named->code_count()) named = &column;
    Condition condition{column.name(), Op::kIn};
    for (Code code = kFirstValue; code < column.code_count(); ++code) {
      const auto is_it = [&](const std::string& it) {
        return EqualsIgnoringCase(Trim(it), column.text(code));
      };
      if (is_it(test.substr(mark + 1)) ||
          std::ranges::any_of(Split(test.substr(mark + 1), ","), is_it))
        condition.values.push_back(column.text(code));
    }
    if (condition.values.size() == 1) condition.op = Op::kEquals;
    if (!condition.values.empty()) meant.push_back(std::move(condition));
  }
  if (named == nullptr) return FindColumn(name, flag, table).status();
  const auto is_all = [&](const Condition& it) {
    return table.Find(it.attribute)->code_count() == kFirstValue + it.values.size();
  };
  if (!std::ranges::all_of(meant, is_all)) std::erase_if(meant, is_all);
  if (meant.size() == 1) return meant[0];
  if (meant.size() > 1)
    return BadInput(
        flag, fmt::format("'{}' could be {} or {}", name, meant[0].attribute, meant[1].attribute),
        "give the full name, or the service's");
  // It may just have had no request yet.
  return Condition{named->name(), Op::kEquals, {std::string(Trim(test.substr(mark + 1)))}};
}

std::string SeenValues(const Column& column) {
  std::vector<std::string> values;
  for (Code code = kFirstValue; code < column.code_count() && values.size() < kListedValues; ++code)
    values.push_back(Abbreviated(column.text(code)));
  return fmt::format("The values of {} are: {}.", column.name(), Join(values, ", "));
}

}  // namespace

void KeepArms(const CanaryQuestion& question, LocalizeOptions& options) {
  for (const std::string& test : {question.candidate, question.baseline}) {
    const std::vector<std::string> words = Words(test.substr(0, test.find('=')));
    if (words.empty()) continue;
    options.keep.push_back("*" + Join(words, "*"));
    options.keep.push_back(Join(words, "*") + "*:service.version");
  }
}

StatusOr<Arms> FindArms(const CanaryQuestion& question, PreparedTraces& traces,
                        CanaryVerdict& verdict) {
  const Table& table = traces.table;
  const RowSet all = RowSet::Full(table.row_count());
  Arms arms{all};
  if (question.candidate.empty()) {
    ASSIGN_OR_RETURN(const std::size_t first, RowAt(question.at, "--at", traces));
    arms.candidate.KeepBetween(first, table.row_count());
    arms.baseline = all - arms.candidate;
    std::tie(verdict.candidate, verdict.baseline) =
        std::pair("the traffic since " + question.at, "that before");
    return arms;
  }
  ASSIGN_OR_RETURN(const Condition candidate, ReadArm(question.candidate, "--candidate", table));
  // A request that did not reach the service is no part of either.
  Condition baseline{candidate.attribute, Op::kDiffers, {""}};
  if (!question.baseline.empty()) {
    ASSIGN_OR_RETURN(baseline, ReadArm(question.baseline, "--baseline", table));
  }
  arms = {Cover(candidate, table), Cover(baseline, table), candidate.attribute};
  arms.baseline -= arms.candidate;
  // As with canary=true, which the others do not carry.
  if (arms.baseline.empty() && question.baseline.empty() && !NamesVersion(candidate.attribute))
    arms.baseline = all - arms.candidate;
  verdict.conditions = {candidate};
  verdict.candidate = ToString(candidate);
  verdict.baseline = question.baseline.empty() ? "the rest" : ToString(baseline);
  if (arms.candidate.empty() || arms.baseline.empty()) {
    verdict.notes.push_back(
        SeenValues(*table.Find(arms.candidate.empty() ? candidate.attribute : baseline.attribute)));
    return arms;
  }
  // Load and outages then meet both alike.
  const std::vector<RowId> rows = arms.candidate.ToVector();
  RowSet beside = arms.baseline;
  beside.KeepBetween(rows.front(), rows.back() + 1);
  if (table.has_times() &&
      Weight(beside, table) >= kLeastBaselineBeside * Weight(arms.candidate, table))
    arms.baseline = beside;
  return arms;
}

}  // namespace tracelore
