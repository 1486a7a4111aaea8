#include "localize/methods.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "learn/c45/c45.h"

namespace tracelore {
namespace {

struct Method {
  const char* name;
  std::unique_ptr<Learner> (*make)(const LocalizeOptions&);
};

std::unique_ptr<Learner> MakeTree(const LocalizeOptions& options) {
  return std::make_unique<C45Learner>(options.tree);
}

constexpr std::array kMethods = {Method{"tree", MakeTree}};

}  // namespace

std::vector<std::string> MethodNames() {
  std::vector<std::string> names;
  names.reserve(kMethods.size());
  for (const Method& method : kMethods) names.emplace_back(method.name);
  return names;
}

StatusOr<std::unique_ptr<Learner>> MakeLearner(const LocalizeOptions& options) {
  for (const Method& method : kMethods) {
    if (options.method == method.name) return method.make(options);
  }
  return BadInput("--method", fmt::format("'{}' is unknown", options.method),
                  fmt::format("choose among {}", Join(MethodNames(), ", ")));
}

}  // namespace tracelore
