#include "localize/probe/probe.h"

#include <algorithm>
#include <filesystem>

#include "base/output.h"
#include "base/secrets/hiding.h"
#include "localize/methods.h"
#include "localize/prepare/attribute_names.h"
#include "report/probe_report.h"
#include "report/rules_file.h"
#include "workflows/loop_commands.h"
#include "workflows/rules_source.h"

namespace tracelore {

namespace {

// Why there may be causes that were not found. Empty if there is no such sign.
std::string Doubt(const probe::Probed& probed) {
  const auto count = [&](probe::Result result) {
    return std::ranges::count(probed.trials, result, &probe::Trial::result);
  };
  if (probed.is_budget_spent) return "the budget of probes ended before the work did";
  if (probed.untested > 0) return "a failing trace or a given value could not be tested";
  if (probed.causes.empty() && count(probe::Result::kFailed) > 0)
    return "probes failed, and gave no cause";
  if (probed.causes.empty() && 2 * count(probe::Result::kPassed) < std::ssize(probed.trials))
    return "most settings could not be tested";
  return "";
}

Status CheckOutputs(const ProbeCommand& command) {
  namespace fs = std::filesystem;
  const std::string& rules = command.rules_path;
  const std::string& journal = command.trials.journal;
  if (rules.empty()) return OkStatus();
  if (command.options.budget == 0)
    return BadInput("--save", "with --budget 0, nothing is tried, so there are no causes to save",
                    "raise the budget, or leave --save out");
  std::error_code missing;
  const auto whole = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, missing), missing);
  };
  if (!journal.empty() &&
      (whole(rules) == whole(journal) || fs::equivalent(rules, journal, missing)))
    return BadInput(rules, "the rules would overwrite the journal", "give --save another path");
  return CheckRulesPath(rules);
}

// Hides the values of --values as the traces would.
Status ReadValues(const KnownRules& known, const PreparedTraces& traces, ProbeCommand& command) {
  for (const std::string& written : command.values) {
    ASSIGN_OR_RETURN(const Field values, ReadAssignment(written, known, "ATTRIBUTE=A,B"));
    const bool masks = IsSecretAttribute(values.name) && !MatchesAny(values.name, traces.kept);
    for (const std::string& value : Split(values.value, ",")) {
      std::string shown = AsInTraces(values.name, value);
      if (masks) shown = MaskedValue(values.name, shown);
      command.trials.real_values.Note(shown, value);
      command.options.values[values.name].push_back(shown);
    }
  }
  return OkStatus();
}

}  // namespace

Status Run(ProbeCommand& command, const Style& style, std::ostream& out) {
  if (command.trials.program.empty())
    return BadInput("probe", "there is no command to try a setting", "give one after --");
  RETURN_IF_ERROR(CheckOutputs(command));
  command.reading.real_values = &command.trials.real_values;
  ASSIGN_OR_RETURN(PreparedTraces traces,
                   command.sources.ReadTraces(command.reading, command.settings));
  command.reading.failures_only = true;
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Diagnose(std::move(traces), command.reading));
  KnownRules known{.attributes = SeenIn(diagnosis.traces)};
  RETURN_IF_ERROR(ReadValues(known, diagnosis.traces, command));
  command.reading.Announce("");
  ASSIGN_OR_RETURN(probe::Runner runner, MakeRunner(command.trials));
  ASSIGN_OR_RETURN(const probe::Probed probed,
                   probe::Probe(diagnosis, command.options, std::move(runner)));
  out << DescribeProbing(probed, style);
  for (const probe::Cause& cause : probed.causes) known.rules.push_back(KnownFrom(cause));
  const std::string doubt = Doubt(probed);
  (probed.causes.empty() || probed.untested > 0 ? known.unjudged : known.incomplete) = doubt;
  // The path may have been a link to where the journal now is.
  RETURN_IF_ERROR(CheckRulesPath(command.rules_path));
  if (!command.rules_path.empty())
    RETURN_IF_ERROR(WriteWholeFile(command.rules_path, RulesFile(known)));
  if (!command.fail_on_findings || (probed.causes.empty() && doubt.empty())) return OkStatus();
  if (probed.causes.empty())
    return NoVerdict("--fail-on-findings", doubt, "the report says what is left open");
  return GateFailed("--fail-on-findings: " +
                    Counted(static_cast<double>(probed.causes.size()), "cause"));
}

}  // namespace tracelore
