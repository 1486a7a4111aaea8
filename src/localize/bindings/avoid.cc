#include "localize/bindings/avoid.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "localize/bindings/chooser.h"

namespace tracelore {
namespace {

// Each input that is independent of the others doubles their number.
constexpr std::size_t kMaxRequestClasses = 4096;

// Requests that meet the inputs of the same rules.
struct RequestClass {
  std::vector<std::size_t> groups;  // Ascending indices of sets of inputs.
  std::vector<Condition> inputs;
};

struct InputGroup {
  std::vector<Condition> inputs;
  std::vector<std::size_t> rules;
};

bool CanAllHold(const std::vector<Condition>& conditions) {
  std::vector<std::optional<std::string>> witnesses = {std::nullopt, "\n"};
  for (const Condition& condition : conditions) {
    witnesses.insert(witnesses.end(), condition.values.begin(), condition.values.end());
    if (!condition.is_comparison()) continue;
    for (const double towards : {-HUGE_VAL, condition.bound, HUGE_VAL})
      witnesses.emplace_back(FormatNumber(std::nextafter(condition.bound, towards)));
  }
  return std::ranges::all_of(conditions, [&](const Condition& one) {
    return std::ranges::any_of(witnesses, [&](const std::optional<std::string>& value) {
      return std::ranges::all_of(conditions, [&](const Condition& other) {
        return other.attribute != one.attribute || other.Accepts(value);
      });
    });
  });
}

// The more general come first.
StatusOr<std::vector<RequestClass>> ClassesOf(const std::vector<InputGroup>& groups) {
  std::vector<RequestClass> classes = {{{0}, {}}};
  for (std::size_t i = 0; i < classes.size(); ++i) {
    for (std::size_t group = classes[i].groups.back() + 1; group < groups.size(); ++group) {
      RequestClass narrower = classes[i];
      narrower.groups.push_back(group);
      narrower.inputs.insert(narrower.inputs.end(), groups[group].inputs.begin(),
                             groups[group].inputs.end());
      Simplify(narrower.inputs);
      if (CanAllHold(narrower.inputs)) classes.push_back(std::move(narrower));
    }
    if (classes.size() > kMaxRequestClasses)
      return BadInput("avoid",
                      fmt::format("the rules' inputs divide requests into more than {} classes",
                                  Grouped(kMaxRequestClasses)),
                      "give --all-requests, or fewer rules");
  }
  return classes;
}

const std::vector<std::string>& Given(const Bindings& bindings, const std::string& name,
                                      const std::vector<std::string>& otherwise) {
  const auto found = bindings.find(name);
  return found == bindings.end() ? otherwise : found->second;
}

StatusOr<std::vector<ServiceChoice>> ServicesOf(const KnownRules& known,
                                                const AvoidOptions& options) {
  std::vector<ServiceChoice> services;
  const std::vector<std::string> none;
  for (const SeenAttribute& seen : known.attributes) {
    const std::string& name = seen.name;
    if (!seen.is_version && !options.current.contains(name) && !options.available.contains(name))
      continue;
    ServiceChoice service{name,
                          Given(options.current, name, seen.running),
                          {},
                          Given(options.preferred, name, none),
                          options.pinned.contains(name)};
    if (service.current.empty())
      return BadInput(name, "the rules do not say which version runs", "add " + name + "=VERSION");
    for (const auto& versions :
         {service.current, service.preferred, Given(options.available, name, seen.values)}) {
      for (const std::string& version : versions) {
        if (std::ranges::count(service.available, version) == 0)
          service.available.push_back(version);
      }
    }
    services.push_back(std::move(service));
  }
  return services;
}

// Keeps for each service only the routes that differ from what a request would get without them.
class RoutingTable {
 public:
  explicit RoutingTable(const ServiceChoice& service)
      : routing_{service.attribute, service.current} {}

  void Add(const RequestClass& requests, const std::vector<std::string>& versions) {
    const auto fitting = std::ranges::find_if(groups_, [&](const std::vector<std::size_t>& groups) {
      return std::ranges::includes(requests.groups, groups);
    });
    if (fitting != groups_.end() && routing_.routes[fitting - groups_.begin()].versions == versions)
      return;
    groups_.insert(groups_.begin(), requests.groups);
    routing_.routes.insert(routing_.routes.begin(), {requests.inputs, versions});
  }
  const Routing& routing() const { return routing_; }

 private:
  Routing routing_;
  std::vector<std::vector<std::size_t>> groups_;
};

// Moves the inputs out of the rules. The first group has none.
std::vector<InputGroup> TakeInputs(std::vector<Rule>& rules,
                                   const std::vector<ServiceChoice>& services,
                                   const KnownRules& known, const AvoidOptions& options,
                                   Avoidance& avoidance) {
  std::vector<InputGroup> groups(1);
  for (std::size_t i = 0; i < rules.size(); ++i) {
    std::vector<Condition> inputs;
    std::set<std::string> unrouted;
    std::erase_if(rules[i].conditions, [&](const Condition& condition) {
      const std::string& name = condition.attribute;
      if (std::ranges::count(services, name, &ServiceChoice::attribute) > 0)
        return condition.op == Op::kAbsent;
      if (options.can_route_by(condition)) {
        inputs.push_back(condition);
      } else {
        unrouted.insert(name);
      }
      return true;
    });
    if (rules[i].conditions.empty()) {
      avoidance.unavoidable.push_back(known.rules[i]);
      continue;
    }
    avoidance.unrouted.merge(unrouted);
    const auto same = std::ranges::find(groups, inputs, &InputGroup::inputs);
    (same == groups.end() ? groups.emplace_back(InputGroup{inputs}) : *same).rules.push_back(i);
  }
  return groups;
}

}  // namespace

StatusOr<Avoidance> Avoid(const KnownRules& known, const AvoidOptions& options) {
  ASSIGN_OR_RETURN(const std::vector<ServiceChoice> services, ServicesOf(known, options));
  Avoidance avoidance;
  std::vector<Rule> rules;
  for (const KnownRule& rule : known.rules) rules.push_back(rule.rule);
  const std::vector<InputGroup> groups = TakeInputs(rules, services, known, options, avoidance);
  ASSIGN_OR_RETURN(const std::vector<RequestClass> classes, ClassesOf(groups));

  Chooser chooser(services, rules);
  std::vector<RoutingTable> tables(services.begin(), services.end());
  for (const RequestClass& requests : classes) {
    std::vector<std::size_t> met;
    for (const std::size_t group : requests.groups)
      met.insert(met.end(), groups[group].rules.begin(), groups[group].rules.end());
    const std::optional<Bindings> chosen = chooser.Choose(met);
    if (!chosen) {
      for (const std::size_t rule : VersionSolver(services, rules).Conflict(met))
        avoidance.conflict.push_back(known.rules[rule]);
      return avoidance;
    }
    for (RoutingTable& table : tables) table.Add(requests, chosen->at(table.routing().attribute));
  }
  for (const RoutingTable& table : tables) avoidance.services.push_back(table.routing());
  return avoidance;
}

}  // namespace tracelore
