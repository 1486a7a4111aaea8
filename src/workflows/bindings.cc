// `check` and `avoid`.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/bindings_report.h"
#include "report/haproxy.h"
#include "workflows/loop_commands.h"

namespace tracelore {
namespace {

StatusOr<ProxyLayout> ReadLayout(const AvoidCommand& command, const KnownRules& known) {
  ProxyLayout layout;
  for (const std::string& written : command.listeners) {
    ASSIGN_OR_RETURN(const Field listener, ReadAssignment(written, known, "SERVICE=HOST:PORT"));
    layout.services[listener.name].listens = listener.value;
  }
  for (const std::string& written : command.instances) {
    constexpr std::string_view kForm = "SERVICE=VERSION=HOST:PORT";
    ASSIGN_OR_RETURN(const Field instance, ReadAssignment(written, known, kForm));
    const std::size_t mark = instance.value.rfind('=');
    if (mark == std::string::npos)
      return BadInput(written, "this has no address", fmt::format("write {}", kForm));
    layout.services[instance.name].instances.emplace(instance.value.substr(0, mark),
                                                     instance.value.substr(mark + 1));
  }
  ASSIGN_OR_RETURN(layout.inputs, ReadSites(command.inputs, known));
  for (const SeenAttribute& attribute : known.attributes) {
    const RequestSite site = RequestSite::Of(attribute.name);
    // Another service's method or path is not that of the request which is routed.
    if (site.kind == RequestSite::Kind::kHeader) layout.inputs.emplace(attribute.name, site);
  }
  return layout;
}

// An error if a name or a version is so near to a known one that it may mean that.
Status CheckSpelling(std::string_view gate, const std::vector<std::string>& warnings) {
  const auto is_misspelt = [](const std::string& warning) {
    return Contains(warning, kSuggestion);
  };
  if (std::ranges::none_of(warnings, is_misspelt)) return OkStatus();
  return NoVerdict(gate, "the rules know that name or version in another spelling only",
                   "spell it as the rules do");
}

StatusOr<AvoidOptions> ReadWishes(const AvoidCommand& command, const KnownRules& known,
                                  const ProxyLayout& layout) {
  AvoidOptions options;
  std::vector<std::string> warnings;
  ASSIGN_OR_RETURN(options.current, known.ReadBindings(command.current, warnings));
  ASSIGN_OR_RETURN(options.available, known.ReadBindings(command.available, warnings));
  ASSIGN_OR_RETURN(options.preferred, known.ReadBindings(command.preferred, warnings));
  for (const std::string& warning : warnings) command.remark(warning);
  RETURN_IF_ERROR(CheckSpelling("avoid", warnings));
  for (const std::string& written : command.pinned) {
    ASSIGN_OR_RETURN(const std::string attribute, known.Resolve(written));
    options.pinned.insert(attribute);
  }
  for (const auto& [attribute, service] : layout.services) {
    if (options.available.contains(attribute)) continue;
    for (const auto& [version, address] : service.instances)
      options.available[attribute].push_back(version);
  }
  return options;
}

// Versions for the requests whose inputs HAProxy may misread. It may widen `avoidance` to them.
StatusOr<Avoidance> ChooseFallback(const KnownRules& known, AvoidOptions options,
                                   const ProxyLayout& layout, const Remark& remark,
                                   Avoidance& avoidance) {
  std::set<std::string> doubtful;
  for (const Routing& service : avoidance.services) {
    for (const Route& route : service.routes) {
      for (const Condition& input : route.when) {
        if (MayBeMisread(input, layout.inputs.at(input.attribute)))
          doubtful.insert(input.attribute);
      }
    }
  }
  if (doubtful.empty()) return Avoidance();
  options.can_route_by = [](const Condition& /*input*/) { return false; };
  ASSIGN_OR_RETURN(Avoidance fallback, Avoid(known, options));
  if (fallback.services.empty()) return fallback;
  // Each frontend decides alone, so two of them could put together a pair that no one has checked.
  std::size_t differing = 0;
  for (std::size_t i = 0; i < fallback.services.size(); ++i) {
    const std::vector<Route>& routes = avoidance.services[i].routes;
    differing +=
        routes.size() > 1 || routes[0].versions != fallback.services[i].routes[0].versions ? 1 : 0;
  }
  if (differing > 1) avoidance = fallback;
  remark(fmt::format("HAProxy cannot read {} exactly in every request, so {} rerouted too",
                     Join({doubtful.begin(), doubtful.end()}, ", "),
                     differing > 1 ? "all other requests are" : "those that it may misread are"));
  return fallback;
}

// An error if meeting no rule says nothing of the deployment.
Status CanVouch(std::string_view gate, const KnownRules& known, const Bindings& deployment,
                bool is_named) {
  if (!known.unjudged.empty())
    return NoVerdict(gate, known.unjudged, "find the rules again, on traces that can be judged");
  if (is_named && deployment.empty() && !known.rules.empty())
    return NoVerdict(gate, "the rules know no attribute of that name", "spell it as the rules do");
  const auto is_running = [&](const auto& binding) {
    const SeenAttribute& seen = *known.Find(binding.first);
    return !seen.is_version ||
           std::ranges::find_first_of(binding.second, seen.running) != binding.second.end();
  };
  if (!known.outage.empty() && std::ranges::all_of(deployment, is_running))
    return NoVerdict(gate, known.outage + ", with these very versions",
                     "`tracelore localize` shows them");
  return OkStatus();
}

StatusOr<KnownRules> ReadForAvoiding(const RulesSource& source) {
  ASSIGN_OR_RETURN(KnownRules known, source.Read());
  const auto names_no_version = [&](const KnownRule& it) {
    return std::ranges::none_of(it.rule.conditions, [&](const Condition& condition) {
      return known.IsVersion(condition.attribute);
    });
  };
  // No choice of versions brings those back.
  std::erase_if(known.gone, names_no_version);
  // Nor does one end a slowdown that names no version, and requests still succeed.
  std::erase_if(known.rules,
                [&](const KnownRule& rule) { return rule.added_ms > 0 && names_no_version(rule); });
  known.RecallGone();
  return known;
}

}  // namespace

Status Run(CheckCommand& command, const Style& style, std::ostream& out) {
  ASSIGN_OR_RETURN(KnownRules known, command.rules.Read());
  known.RecallGone();
  std::vector<std::string> warnings;
  ASSIGN_OR_RETURN(const Bindings deployment, known.ReadBindings(command.bindings, warnings));
  Checked checked = CheckDeployment(known, deployment);
  Status verdict;
  if (checked.violated.empty()) {
    verdict = CanVouch("check", known, deployment, true);
    verdict.Update(CheckSpelling("check", warnings));
  }
  checked.has_verdict = verdict.ok();
  for (const std::string& caveat : {known.outage, known.incomplete}) {
    if (!caveat.empty()) warnings.push_back(caveat);
  }
  for (const std::string& warning : warnings) command.remark(warning);
  out << DescribeCheck(checked, warnings, style);
  if (!checked.violated.empty())
    return GateFailed("the deployment meets " +
                      Counted(static_cast<double>(checked.violated.size()), "rule"));
  return command.is_strict && !warnings.empty()
             ? GateFailed("--strict: " + Counted(static_cast<double>(warnings.size()), "warning"))
             : verdict;
}

Status Run(AvoidCommand& command, const Style& style, std::ostream& out) {
  const bool is_for_proxy = style.format == Style::Format::kHaproxy;
  ASSIGN_OR_RETURN(const KnownRules known, ReadForAvoiding(command.rules));
  ASSIGN_OR_RETURN(const ProxyLayout layout, ReadLayout(command, known));
  ASSIGN_OR_RETURN(AvoidOptions options, ReadWishes(command, known, layout));
  // A proxy does not know the secret that a rule hides.
  options.can_route_by = [&](const Condition& input) {
    return !command.ignores_inputs &&
           (!is_for_proxy || (layout.inputs.contains(input.attribute) && !input.hides_secret()));
  };
  ASSIGN_OR_RETURN(Avoidance avoidance, Avoid(known, options));
  // To change nothing is to vouch for what runs.
  if (avoidance.is_safe() && std::ranges::none_of(avoidance.services, &Routing::is_changed))
    RETURN_IF_ERROR(CanVouch("avoid", known, options.current, !command.current.empty()));
  for (const std::string& input : avoidance.unrouted) {
    if (command.ignores_inputs) break;
    command.remark(
        layout.inputs.contains(input)
            ? fmt::format("a rule hides a secret in {}, so requests move whatever its value", input)
            : fmt::format(
                  "the proxy cannot see {0}, so requests move whatever its value; say where it "
                  "is with --input {0}=header:NAME",
                  input));
  }
  for (const std::string& caveat : {known.unjudged, known.outage, known.incomplete}) {
    if (!caveat.empty()) command.remark("warning: " + caveat);
  }
  if (!is_for_proxy) {
    out << DescribeAvoidance(avoidance, style);
  } else if (avoidance.conflict.empty()) {
    ASSIGN_OR_RETURN(const Avoidance fallback,
                     ChooseFallback(known, options, layout, command.remark, avoidance));
    ASSIGN_OR_RETURN(const std::string configuration,
                     HaproxyConfiguration(avoidance, fallback, layout));
    out << configuration;
  }
  if (avoidance.is_safe()) return OkStatus();
  std::vector<std::string> rules;
  for (const KnownRule& rule :
       avoidance.conflict.empty() ? avoidance.unavoidable : avoidance.conflict)
    rules.push_back(ToString(rule.rule));
  return GateFailed("no choice of versions escapes: " + Join(rules, "; "));
}

}  // namespace tracelore
