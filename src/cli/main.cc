#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/parallel.h"
#include "base/text.h"
#include "localize/methods.h"
#include "progress.h"
#include "traces/time_column.h"
#include "workflows/commands.h"

namespace tracelore {
namespace {

constexpr int kGateFailed = 1;
constexpr int kBadUsageOrInput = 2;
constexpr const char* kTreeGroup = "Decision tree (each implies --method tree)";

void Say(const std::string& line) { std::cerr << "tracelore: " + Printable(line) + "\n"; }

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "tracelore " TRACELORE_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Examples:\n"
        "  tracelore demo\n"
        "  tracelore inspect traces.jsonl\n"
        "  tracelore localize traces.jsonl\n"
        "  tracelore learn shop.har -o shop.yaml\n"
        "  tracelore eval shop.har\n"
        "  tracelore serve shop.yaml --port 8080\n\n"
        "`tracelore COMMAND --help` lists the options of a command.");
    AddDemo();
    AddInspect();
    AddLocalize();
    AddLearn();
    AddEval();
    AddServe();
  }

  int Execute(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      return Fail(Printable(error.what()) + "; see `tracelore " +
                  (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
    }
    if (!run_) {
      std::cerr << app_.help();
      return kBadUsageOrInput;
    }
    const char* no_colour = std::getenv("NO_COLOR");
    const Style style{
        .format = format_ == "json"   ? Style::Format::kJson
                  : format_ == "text" ? Style::Format::kText
                                      : Style::Format::kMarkdown,
        .colour = isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0)};
    const Status status = run_(style);
    if (!status.ok() && !IsGateFailure(status)) return Fail(std::string(status.message()));
    if (!std::cout.flush()) return Fail("standard output: cannot be written; check where it leads");
    if (status.ok()) return 0;
    Say(std::string(status.message()));
    return kGateFailed;
  }

  static int Fail(const std::string& message) {
    Say(message);
    return kBadUsageOrInput;
  }

 private:
  template <typename Command>
  CLI::App& AddCommand(Command& command, const std::string& name, const std::string& purpose,
                       const std::string& examples) {
    CLI::App& app = *app_.add_subcommand(name, purpose);
    app.footer("Examples:\n" + examples);
    app.callback([this, &command] {
      run_ = [&command](const Style& style) { return Run(command, style, std::cout); };
    });
    return app;
  }

  static void AddSources(CLI::App& app, Sources& sources, const std::string& name,
                         const std::string& what) {
    app.add_option(name, sources.paths,
                   what + "; files, plain or as gzip or zstd, or folders; - is standard input")
        ->required();
    app.add_option("--encoding", sources.encoding,
                   "Of the files, if not UTF-8: utf-16, cp1252, ...");
  }

  CLI::Option* AddFormat(CLI::App& app,
                         const std::vector<std::string>& formats = {"text", "json"}) {
    return app.add_option("--format", format_, "Of the report")
        ->check(CLI::IsMember(formats))
        ->capture_default_str();
  }

  void AddPreparation(CLI::App& app, LocalizeOptions& options, std::string& settings) {
    options.progress = [this](std::string_view stage) { progress_.Enter(stage); };
    const auto add_list = [&](const char* flag, std::vector<std::string>& list, const char* help) {
      return app.add_option(flag, list, help)->allow_extra_args(false);
    };
    app.add_option("--config", settings, "Settings file, if not ./tracelore.yaml");
    app.add_option_function<std::size_t>("--threads", SetThreadCount,
                                         "By default, one for each core")
        ->check(CLI::Range(1, 1024));

    app.option_defaults()->group("What counts as a failure");
    FailureDefinition& failure = options.failure;
    app.add_option_function<std::string>(
           "--failure", [&](const std::string& spans) { failure.any_span = spans == "any"; },
           "Which spans are judged; the root by default")
        ->check(CLI::IsMember({"root", "any"}));
    app.add_option("--service", failure.service, "Judge the requests to this service");
    app.add_option("--operation", failure.operation, "Judge the spans of this name");
    add_list("--status", failure.statuses,
             "Fail on these codes, such as 5xx,429, and not on errors")
        ->delimiter(',');
    const auto set_limit = [&](const std::string& text) {
      failure.slower_than = ParseDuration(text);
      if (!failure.slower_than)
        throw CLI::ValidationError("--slower-than",
                                   "write a number with its unit, such as 500ms or 2s");
    };
    app.add_option_function<std::string>("--slower-than", set_limit,
                                         "Fail on taking longer, such as 500ms, and not on errors");
    app.add_option("--label", options.label, "The attribute that holds the outcome");
    add_list("--fault", options.faults, "Its failing values, such as error,timeout or 5xx")
        ->delimiter(',');

    app.option_defaults()->group("Traces");
    app.add_option("--since", options.since,
                   "A time, or an age such as 30m before the newest trace");
    app.add_option("--until", options.until, "Likewise; traces from then on are left out");
    add_list("--where", options.where, "A test that traces must pass: region=eu,us or 'items>40'");
    app.add_option("--weight", options.weight,
                   "The attribute that says how many requests a sampled trace stands for");
    app.add_option("--total", options.total, "In a table of counts, the column of all requests");
    app.add_option("--failures", options.failures, "And that of the failed ones");

    app.option_defaults()->group("Attributes");
    add_list("--ignore", options.ignore, "Attributes to leave out; * stands for any text")
        ->delimiter(',');
    add_list("--keep", options.keep, "Attributes that must not be set aside")->delimiter(',');
    add_list("--partition", options.partitions, "ATTRIBUTE=sign, or cuts as in ATTRIBUTE=10,40");
  }

  void AddEngine(CLI::App& app, EngineOptions& options) {
    options.progress = [this](std::string_view stage) { progress_.Enter(stage); };
    app.option_defaults()->always_capture_default();
    app.add_option("--engine", options.engine, "How to learn")->check(CLI::IsMember(EngineNames()));
    app.add_option("--history", options.history, "Earlier interactions that cbv sees")
        ->check(CLI::Range(0, 100));
    app.add_flag("!--no-copy", options.copy, "Let cbv answer only with recorded values");
    app.add_option("--seed", options.seed, "Of all random choices");
  }

  void AddDemo() {
    AddCommand(demo_, "demo", "Run both jobs on bundled recordings of real programs",
               "  tracelore demo");
    std::error_code unknown;
    demo_.examples =
        std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / "examples";
  }

  void AddInspect() {
    CLI::App& app =
        AddCommand(inspect_, "inspect", "Say what files hold and how they were understood",
                   "  tracelore inspect traces.jsonl.gz\n"
                   "  tracelore inspect shop.har --format json");
    AddSources(app, inspect_.sources, "FILE", "Traces or recorded traffic");
    AddFormat(app);
    AddPreparation(app, inspect_.options, inspect_.settings);
  }

  void AddLocalize() {
    CLI::App& app = AddCommand(
        localize_, "localize", "Name the versions and inputs that make requests fail",
        "  tracelore localize traces.jsonl.gz\n"
        "  tracelore localize traces/ --since 30m --format markdown\n"
        "  tracelore localize traces.jsonl --service cart --slower-than 500ms\n"
        "  tracelore localize runs.csv --label state --fault timeout --fail-on-findings\n"
        "  tracelore localize runs.csv --tree dot | dot -Tsvg > tree.svg");
    LocalizeOptions& options = localize_.options;
    AddSources(app, localize_.sources, "FILE",
               "Traces as OTLP, Jaeger, Zipkin, JSON events, CSV or ARFF");
    CLI::Option* format = AddFormat(app, {"text", "json", "markdown"});
    const CLI::Option* method = app.add_option("--method", options.method, "How to find rules")
                                    ->check(CLI::IsMember(MethodNames()))
                                    ->capture_default_str();
    app.add_option("-o,--save", localize_.rules_path, "Also write the rules to this file");
    app.add_flag("--fail-on-findings", localize_.fail_on_findings,
                 "Exit with status 1 if there is a rule or an outage");
    AddPreparation(app, options, localize_.settings);
    app.option_defaults()->always_capture_default();
    app.option_defaults()->group(kTreeGroup);
    app.add_option("--tree", localize_.tree_format, "Print the tree in place of the report")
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
    app.parse_complete_callback([&app, &options, method] {
      const auto is_for_tree = [](const CLI::Option* option) {
        return option->get_group() == kTreeGroup && option->count() > 0;
      };
      if (method->count() == 0 && !app.get_options(is_for_tree).empty()) options.method = "tree";
    });
  }

  void AddLearn() {
    CLI::App& app =
        AddCommand(learn_, "learn", "Build the model of a service from recorded traffic",
                   "  tracelore learn shop.har -o shop.yaml\n"
                   "  tracelore learn *.har -o shop.yaml --engine cbv --history 10");
    AddSources(app, learn_.sources, "RECORDING", "HAR files");
    app.add_option("-o,--output", learn_.model_path, "The model file to write")->required();
    AddFormat(app);
    app.add_flag("!--no-check", learn_.check, "Do not measure fidelity on held-out sessions");
    AddEngine(app, learn_.options);
    learn_.remark = Say;
  }

  void AddEval() {
    CLI::App& app =
        AddCommand(eval_, "eval", "Measure how an engine answers sessions that it has not seen",
                   "  tracelore eval shop.har\n"
                   "  tracelore eval *.har --engine cbv --history 10 --format json\n"
                   "  tracelore eval shop.har --min-exact 0.95");
    AddSources(app, eval_.sources, "RECORDING", "HAR files");
    AddFormat(app);
    app.add_option("--folds", eval_.folds, "Of the sessions; 5 if there are that many")
        ->check(CLI::Range(2, 1000));
    app.add_option("--min-exact", eval_.min_exact,
                   "Exit with status 1 if a smaller share of the responses is exact")
        ->check(CLI::Range(0.0, 1.0));
    AddEngine(app, eval_.options);
  }

  void AddServe() {
    CLI::App& app =
        AddCommand(serve_, "serve", "Run a stand-in, learning first if given recordings",
                   "  tracelore serve shop.yaml --port 8080\n"
                   "  tracelore serve shop.har --overrides edits.yaml\n"
                   "  tracelore serve shop.har --engine replay --port 0");
    ServerOptions& server = serve_.server;
    server.port = 8080;
    AddSources(app, serve_.sources, "FILE", "One model, or HAR files");
    app.add_option("--overrides", serve_.overrides,
                   "Edits to the model; for shop.yaml, shop.overrides.yaml if that exists");
    serve_.remark = Say;
    app.option_defaults()->group("Learning, if given recordings");
    AddEngine(app, serve_.options);
    app.option_defaults()->group("Server");
    app.add_option("--host", server.host, "The address to listen on");
    app.add_option("--port", server.port, "0 picks a free one");
    app.add_option("--max-body", server.limits.max_body_bytes, "Bytes in a request body")
        ->check(CLI::Range(1, 1 << 30));
    const auto set_timeout = [&server](double seconds) {
      server.limits.idle_timeout = std::chrono::milliseconds(std::llround(1000 * seconds));
    };
    app.add_option_function<double>("--idle-timeout", set_timeout,
                                    "Seconds until a silent connection is closed")
        ->check(CLI::Range(0.001, 86400.0))
        ->default_str(std::to_string(server.limits.idle_timeout.count() / 1000));
  }

  CLI::App app_{
      "Learns from the traffic of services: why requests fail, and how to stand in for a service.",
      "tracelore"};
  std::string format_ = "text";
  std::function<Status(const Style&)> run_;
  Progress progress_;
  DemoCommand demo_;
  InspectCommand inspect_;
  LocalizeCommand localize_;
  LearnCommand learn_;
  EvalCommand eval_;
  ServeCommand serve_;
};

}  // namespace
}  // namespace tracelore

int main(int argc, char** argv) {
  using tracelore::CommandLine;
  try {
    return CommandLine().Execute(argc, argv);
  } catch (const std::bad_alloc&) {
    return CommandLine::Fail("out of memory; give less input at a time");
  } catch (const std::exception& failure) {
    return CommandLine::Fail(std::string("internal error: ") + failure.what());
  }
}
