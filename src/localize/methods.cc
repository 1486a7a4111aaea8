#include "localize/methods.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "localize/incidents.h"

namespace tracelore {
namespace {

Diagnosis BySearchWithHeadlines(PreparedTraces traces, const LocalizeOptions& options) {
  Diagnosis diagnosis = DiagnoseBySearch(std::move(traces), options);
  FoldIncidents(diagnosis);
  std::vector<Finding> suspects = SmallestCombinations(diagnosis.traces, diagnosis.explained);
  for (Finding& suspect : diagnosis.suspects) {
    const auto is_same = [&](const Finding& it) {
      return std::ranges::is_permutation(it.rule.conditions, suspect.rule.conditions);
    };
    if (std::ranges::none_of(suspects, is_same)) suspects.push_back(std::move(suspect));
  }
  diagnosis.suspects = std::move(suspects);
  return diagnosis;
}

struct Method {
  const char* name;
  Diagnosis (*diagnose)(PreparedTraces, const LocalizeOptions&);
};

constexpr std::array kMethods = {Method{"search", BySearchWithHeadlines},
                                 Method{"tree", DiagnoseByTree}};

}  // namespace

std::vector<std::string> MethodNames() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

StatusOr<Diagnosis> Diagnose(PreparedTraces traces, const LocalizeOptions& options) {
  for (const Method& method : kMethods) {
    if (options.method != method.name) continue;
    Diagnosis diagnosis = method.diagnose(std::move(traces), options);
    diagnosis.slowdowns = FindSlowdowns(diagnosis.traces, options);
    if (options.shows_differences || diagnosis.findings.empty())
      diagnosis.differences = RankDifferences(diagnosis.traces);
    return diagnosis;
  }
  return BadInput("--method", fmt::format("'{}' is unknown", options.method),
                  fmt::format("choose among {}", Join(MethodNames(), ", ")));
}

}  // namespace tracelore
