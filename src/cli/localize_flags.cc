// The flags that say how traces are read and diagnosed.
#include "base/parallel.h"
#include "command_line.h"
#include "localize/methods.h"

namespace tracelore {
namespace {

constexpr const char* kTreeGroup = "Decision tree (each implies --method tree)";

void ReadLimit(const std::string& limit, FailureDefinition& failure) {
  failure.slower_than = ParseDuration(limit);
  if (failure.slower_than) return;
  const bool is_percentile = Lower(limit).starts_with('p') || limit.ends_with('%');
  const double number =
      !is_percentile
          ? 0
          : ParseNumber(limit.substr(limit.ends_with('%') ? 0 : 1, limit.size() - 1)).value_or(0);
  if (number <= 0 || number >= 100)
    throw CLI::ValidationError(
        "--slower-than",
        "write a number with its unit, such as 500ms or 2s, or a percentile such as p99");
  failure.slower_than_percentile = number;
}

}  // namespace

void AddPreparation(CommandLine& line, CLI::App& app, LocalizeOptions& options,
                    std::string& settings) {
  options.progress = line.ProgressReport();
  AddSettings(app, settings);
  app.add_option_function<std::size_t>("--threads", SetThreadCount, "By default, one for each core")
      ->check(CLI::Range(1, 1024));

  app.option_defaults()->group("What counts as a failure");
  FailureDefinition& failure = options.failure;
  app.add_option_function<std::string>(
         "--failure", [&](const std::string& spans) { failure.any_span = spans == "any"; },
         "Which spans are judged; the root by default")
      ->check(CLI::IsMember({"root", "any"}));
  app.add_option("--service", failure.service, "Judge the requests to this service");
  app.add_option("--operation", failure.operation, "Judge the spans of this name");
  AddList(app, "--status", failure.statuses,
          "Fail on these codes, such as 5xx,429, and not on errors")
      ->delimiter(',');
  app.add_option_function<std::string>(
         "--slower-than", [&](const std::string& limit) { ReadLimit(limit, failure); },
         "Fail on taking longer, such as 500ms or p99, and not on errors")
      ->type_name("TIME");
  app.add_flag("--failures-only", options.failures_only, "Do not look for slowdowns");
  app.add_option("--label", options.label, "The attribute that holds the outcome");
  AddList(app, "--fault", options.faults, "Its failing values, such as error,timeout or 5xx")
      ->delimiter(',');

  app.option_defaults()->group("Traces");
  app.add_option("--log-format", options.log_format,
                 "The log_format of nginx that the files were written with");
  app.add_option(
      "--since", options.since,
      "A time, or an age such as 30m: before the newest trace, or for a query server, before now");
  app.add_option("--until", options.until, "Likewise; traces from then on are left out");
  AddList(app, "--where", options.where,
          "A test that traces must pass: region=eu,us or 'items>40'");
  app.add_option("--weight", options.weight,
                 "The attribute that says how many requests a sampled trace stands for");
  app.add_option("--total", options.total, "In a table of counts, the column of all requests");
  app.add_option("--failures", options.failures, "And that of the failed ones");

  app.option_defaults()->group("Attributes");
  AddList(app, "--ignore", options.ignore, "Attributes to leave out; * stands for any text")
      ->delimiter(',');
  AddList(app, "--keep", options.keep, "Attributes that must not be set aside")->delimiter(',');
  AddList(app, "--partition", options.partitions, "ATTRIBUTE=sign, or cuts as in ATTRIBUTE=10,40");
}

void AddDigest(CommandLine& line) {
  auto [digest, app] = line.Add<DigestCommand>(
      "digest", "Sum up any number of traces in a small file, or merge such files",
      "  tracelore digest monday/ -o monday.digest\n"
      "  kcat -C -e -b localhost -t requests | tracelore digest - -o today.digest.zst\n"
      "  tracelore digest monday.digest tuesday.digest -o week.digest\n"
      "  tracelore localize week.digest");
  digest.remark = Say;
  AddTraceSources(app, digest.sources, "Traces, or digests");
  app.add_option("-o,--output", digest.path,
                 "Where to write it; a name that ends in .zst compresses it")
      ->capture_default_str();
  app.add_option("--max-faults", digest.caps.faults, "How many faults it keeps")
      ->check(CLI::Range(1, 10'000'000))
      ->capture_default_str();
  app.add_option("--max-successes", digest.caps.successes,
                 "How many successes it keeps; more tell rarer combinations apart")
      ->check(CLI::Range(1, 10'000'000))
      ->capture_default_str();
  AddPreparation(line, app, digest.options, digest.settings);
  for (const char* for_localize : {"--since", "--until", "--total", "--failures", "--partition"})
    app.remove_option(app.get_option(for_localize));
  AddQueryPeriod(app, digest.sources.server);
}

void AddCanary(CommandLine& line) {
  auto [canary, app] = line.Add<CanaryCommand>(
      "canary",
      "Judge a release; exits with 1 if it is worse, and with 3 if that cannot be told yet",
      "  tracelore canary traces.jsonl --candidate version=1.1\n"
      "  tracelore canary --jaeger http://localhost:16686 --candidate pricing=2.0.0 --baseline "
      "pricing=1.9.0\n"
      "  tracelore canary access.log --at 2024-05-01T14:05:00Z --format junit\n"
      "  tracelore canary http://localhost:4318 --candidate pricing=2.0.0 --since 10m");
  CanaryQuestion& question = canary.question;
  AddTraceSources(app, canary.sources, "Traces, or the URL of a watch");
  line.AddFormat(app, {"text", "json", "markdown", "junit"});
  CLI::Option* candidate = app.add_option("--candidate", question.candidate,
                                          "ATTRIBUTE=VALUE; a service stands for its version");
  app.add_option("--baseline", question.baseline, "Likewise; by default, all other values")
      ->needs(candidate);
  app.add_option("--at", question.at, "Judge the traces from this time on against those before")
      ->excludes(candidate);
  app.add_option("--failure-tolerance", question.failure_points,
                 "Percentage points of further failures that must be ruled out")
      ->check(CLI::Range(0.001, 100.0))
      ->capture_default_str();
  app.add_option("--slowness-tolerance", question.slowness_percent,
                 "Percent of further time that must be ruled out")
      ->check(CLI::Range(0.1, 1000.0))
      ->capture_default_str();
  app.add_option("--token", canary.token, "Of the watch")->envname("TRACELORE_TOKEN");
  AddPreparation(line, app, canary.options, canary.settings);
}

void AddLocalize(CommandLine& line) {
  auto [localize, app] = line.Add<LocalizeCommand>(
      "localize", "Name the versions and inputs that make requests fail or slow down",
      "  tracelore localize traces.jsonl.gz\n"
      "  tracelore localize traces/ --since 30m --format html > incident.html\n"
      "  tracelore localize /var/log/nginx/access.log\n"
      "  tracelore localize --jaeger http://localhost:16686 --since 1h\n"
      "  tracelore localize traces.jsonl --service cart --slower-than 500ms\n"
      "  tracelore localize runs.csv --label state --fault timeout --fail-on-findings\n"
      "  tracelore localize runs.csv --tree dot | dot -Tsvg > tree.svg");
  LocalizeOptions& options = localize.options;
  AddTraceSources(
      app, localize.sources,
      "Traces as OTLP, Jaeger, Zipkin, access logs, JSON events, CSV or ARFF, or digests");
  CLI::Option* format = line.AddFormat(app, {"text", "json", "markdown", "html"});
  line.AddTraceUrl(app);
  const CLI::Option* method = app.add_option("--method", options.method, "How to find rules")
                                  ->check(CLI::IsMember(MethodNames()))
                                  ->capture_default_str();
  app.add_option("-o,--save", localize.rules_path, "Also write the rules to this file");
  app.add_flag("--differences", options.shows_differences,
               "Rank the attributes by how faults differ from successes, even if there is a rule");
  app.add_flag("--fail-on-findings", localize.fail_on_findings,
               "Exit with status 1 if there is a rule or an outage");
  app.add_flag("--fail-on-slowdowns", localize.fail_on_slowdowns,
               "Exit with status 1 if there is a slowdown");
  AddPreparation(line, app, options, localize.settings);
  app.option_defaults()->always_capture_default();
  app.option_defaults()->group(kTreeGroup);
  app.add_option("--tree", localize.tree_format, "Print the tree in place of the report")
      ->check(CLI::IsMember({"text", "dot"}))
      ->excludes(format);
  app.add_flag("!--multiway", options.tree.binary_splits, "Give each value a branch of its own");
  app.add_flag("!--no-prune", options.tree.prune, "Keep the tree as grown");
  app.add_option("--confidence", options.tree.confidence, "Lower prunes more")
      ->check(CLI::Range(1e-6, 0.5));
  app.add_option("--min-leaf", options.tree.min_leaf_weight,
                 "Traces that two branches of a split need")
      ->check(CLI::Range(1.0, 1e9));
  app.add_flag("--keep-classes", options.keep_classes,
               "Predict the outcome's own values, not fault or success");
  app.parse_complete_callback([&app = app, &options, method] {
    const auto is_for_tree = [](const CLI::Option* option) {
      return option->get_group() == kTreeGroup && option->count() > 0;
    };
    if (method->count() == 0 && !app.get_options(is_for_tree).empty()) options.method = "tree";
  });
}

}  // namespace tracelore
