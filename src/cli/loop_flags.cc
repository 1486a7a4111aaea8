// The flags of `compare`, `probe`, `check` and `avoid`.
#include "command_line.h"
#include "workflows/loop_commands.h"

namespace tracelore {
namespace {

void AddRules(CLI::App& app, RulesSource& rules) {
  app.add_option("RULES", rules.place, "A file from --save, a JSON report, or the URL of a watch")
      ->required();
  app.add_flag("--failures-only", rules.failures_only, "Leave slowdowns out");
  app.add_option("--token", rules.token, "Of the watch")->envname("TRACELORE_TOKEN");
  app.add_option("--trust", rules.trusted,
                 "A PEM file of authorities to trust beside the system's");
}

}  // namespace

void AddCompare(CommandLine& line) {
  auto [compare, app] = line.Add<CompareCommand>(
      "compare", "Say where another implementation differs from the recordings",
      "  tracelore compare shop.har --against http://localhost:3001\n"
      "  tracelore compare recordings/ --against http://staging:3000 --allow-writes --reset "
      "/reset\n"
      "  tracelore compare shop.har --against $URL --credential env:API_KEY --format junit");
  compare.progress = line.ProgressReport();
  AddSources(app, compare.sources, "RECORDING", "Recorded traffic");
  app.add_option("--against", compare.against, "The URL of the other implementation")->required();
  app.add_flag("--allow-writes", compare.options.allows_writes,
               "Also send requests that may change its data");
  app.add_option("--reset", compare.reset, "A URL or path that gets a POST before each session");
  AddList(app, "--ignore", compare.options.ignored,
          "Fields or headers that may differ; * stands for any text")
      ->delimiter(',');
  app.add_flag("--ignore-order", compare.options.ignores_order,
               "Lists may have their items in any order");
  line.AddFormat(app, {"text", "json", "markdown", "junit", "html"});
  app.add_flag("--fail-on-findings", compare.fail_on_findings,
               "Exit with status 1 if anything differs");
  AddDuration(
      app, "--timeout", [&client = compare.client](Duration timeout) { client.timeout = timeout; },
      "How long the target may be silent; 60s", "s");
  app.add_option("--trust", compare.client.trusted,
                 "A PEM file of authorities to trust beside the system's");
  app.option_defaults()->group("Credentials; each value may be env:NAME");
  AddList(app, "--credential", compare.credentials,
          "A secret that was recorded, to be sent in place of its pseudonym");
  AddList(app, "-H,--header", compare.headers, "NAME: VALUE, set in every request");
  AddList(app, "--replace", compare.replacements, "RECORDED=REAL, for any other text");
  app.option_defaults()->group("Recordings");
  AddReading(app, compare.sources);
}

void AddProbe(CommandLine& line) {
  auto [probe, app] = line.Add<ProbeCommand>(
      "probe", "Run experiments to narrow a failure down to its cause",
      "  tracelore probe traces.jsonl -- ./try-setting.py\n"
      "  tracelore probe runs.csv --jobs 4 --journal probes.jsonl --save rules.yaml -- ./try.sh\n"
      "  tracelore probe healthy.csv --strength 3 --values pricing=2.1.0 -- ./try.sh\n\n"
      "The command reads a setting, a JSON object of strings, from standard input. It exits with "
      "0\n"
      "if that works, 125 if it cannot be tested, and another status below 128 if it fails.");
  probe.trials.remark = Say;
  AddTraceSources(app, probe.sources, "Traces");
  line.AddProgram(app, probe.trials.program);
  line.AddFormat(app);
  app.add_option("-o,--save", probe.rules_path, "Also write the causes to this rules file");
  app.add_flag("--fail-on-findings", probe.fail_on_findings,
               "Exit with status 1 if there is a cause");
  app.option_defaults()->group("Experiments");
  app.add_option("--budget", probe.options.budget, "The most runs of the command")
      ->check(CLI::Range(0, 100'000))
      ->capture_default_str();
  app.add_option("-j,--jobs", probe.options.jobs, "Runs at once")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  AddDuration(
      app, "--timeout", [&trials = probe.trials](Duration timeout) { trials.timeout = timeout; },
      "For one run; 10m", "s");
  app.add_option("--tries", probe.options.tries, "Runs in which a failing trace must fail once")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_option("--journal", probe.trials.journal,
                 "Keep each result in this file, and resume from it");
  AddList(app, "--values", probe.values, "ATTRIBUTE=A,B: more values to try");
  app.add_flag("--widen", probe.options.widens,
               "Try the other values of each attribute of a cause");
  app.add_option("--strength", probe.options.strength,
                 "Cover all pairs (2) or triples (3); pairs if no trace fails")
      ->check(CLI::Range(2, 3));
  app.add_flag("-v,--verbose", probe.trials.is_verbose,
               "Show each result, and the command's output");
  app.option_defaults()->group("Options");
  AddPreparation(line, app, probe.reading, probe.settings);
}

void AddCheck(CommandLine& line) {
  auto [check, app] = line.Add<CheckCommand>(
      "check", "Test a deployment against rules; exits with 1 if it meets one",
      "  tracelore check rules.yaml pricing=2.0.0 payment=1.3.0\n"
      "  tracelore check http://localhost:4318 pricing=2.0.0,2.0.1 --strict");
  check.remark = Say;
  AddRules(app, check.rules);
  app.add_option("BINDING", check.bindings, "ATTRIBUTE=VALUE; a service stands for its version")
      ->required();
  app.add_flag("--strict", check.is_strict, "Fail also on an unknown attribute or version");
  line.AddFormat(app);
}

void AddAvoid(CommandLine& line) {
  auto [avoid, app] = line.Add<AvoidCommand>(
      "avoid", "Find the fewest changes of version that escape every rule",
      "  tracelore avoid rules.yaml\n"
      "  tracelore avoid rules.yaml pricing=2.0.0 --pin payment --prefer pricing=1.9.0\n"
      "  tracelore avoid http://localhost:4318 --format haproxy --input currency=json:currency \\\n"
      "    --listen pricing=127.0.0.1:9000 --instance pricing=1.9.0=127.0.0.1:8001 \\\n"
      "    --instance pricing=2.0.0=127.0.0.1:8002");
  avoid.remark = Say;
  AddRules(app, avoid.rules);
  app.add_option("BINDING", avoid.current,
                 "SERVICE=VERSION,...: what runs, if not what the traces ended with");
  AddList(app, "--pin", avoid.pinned, "Services that must not change")->delimiter(',');
  AddList(app, "--available", avoid.available,
          "SERVICE=VERSION,...: what could run, if not all that was seen");
  AddList(app, "--prefer", avoid.preferred,
          "SERVICE=VERSION: to use where that needs no more changes");
  app.add_flag("--all-requests", avoid.ignores_inputs, "Do not route by inputs");
  line.AddFormat(app, {"text", "json", "haproxy"});
  app.option_defaults()->group("For --format haproxy");
  AddList(app, "--listen", avoid.listeners,
          "SERVICE=HOST:PORT: where the proxy takes its requests");
  AddList(app, "--instance", avoid.instances, "SERVICE=VERSION=HOST:PORT: where a version runs");
  AddList(app, "--input", avoid.inputs,
          "ATTRIBUTE=SITE: method, path, header:NAME, query:NAME, cookie:NAME or json:PATH");
}

}  // namespace tracelore
