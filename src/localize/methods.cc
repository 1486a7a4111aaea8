#include "localize/methods.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace tracelore {
namespace {

struct Method {
  const char* name;
  Diagnosis (*diagnose)(PreparedTraces, const LocalizeOptions&);
};

constexpr std::array kMethods = {Method{"search", DiagnoseBySearch},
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
    return diagnosis;
  }
  return BadInput("--method", fmt::format("'{}' is unknown", options.method),
                  fmt::format("choose among {}", Join(MethodNames(), ", ")));
}

}  // namespace tracelore
