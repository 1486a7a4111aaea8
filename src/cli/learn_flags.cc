// The flags that say how recordings are read and learned from.
#include "command_line.h"
#include "engines/engines.h"

namespace tracelore {

namespace {

void AddNetwork(CLI::App& app, EngineOptions& options) {
  lstm::TrainingOptions& network = options.network;
  const std::string group = app.option_defaults()->get_group();
  app.option_defaults()->group("The network of ssbv");
  // It comes first, so that the other flags can change it.
  const auto use_paper = [&](const std::string& /*name*/) {
    options.copy = false;
    network = {.units = 25, .layers = 2, .batch = 128, .iterations = 1000};
  };
  app.add_option_function<std::string>("--preset", use_paper,
                                       "The settings of Enişer and Sen (2018)")
      ->check(CLI::IsMember({"paper"}));
  app.add_option("--units", network.units, "In each layer")->check(CLI::Range(1, 1024));
  app.add_option("--layers", network.layers, "Of the encoder and of the decoder")
      ->check(CLI::Range(1, 8));
  app.add_option("--batch", network.batch, "Responses in one iteration")
      ->check(CLI::Range(1, 4096));
  app.add_option("--iterations", network.iterations,
                 "0 trains until held-out sessions stop gaining")
      ->check(CLI::NonNegativeNumber);
  AddDuration(
      app, "--time-budget", [&](Duration budget) { network.time_budget = budget; },
      "When to stop training at the latest")
      ->default_str("8m");
  app.add_option("--max-response", network.max_response_bytes, "The most bytes in a response")
      ->check(CLI::Range(1, 100'000));
  app.option_defaults()->group(group);
}

}  // namespace

void AddSecretRules(CLI::App& app, SecretRules& rules) {
  app.option_defaults()->group("Secrets in recordings");
  AddList(app, "--secret-name", rules.names,
          "Another header, parameter or field that holds a secret")
      ->delimiter(',');
  AddList(app, "--secret-pattern", rules.patterns,
          "A regular expression; its first group, or all of it, is a secret");
  AddList(app, "--not-secret", rules.harmless,
          "A header, cookie, parameter or field to leave as it is")
      ->delimiter(',');
  app.add_flag("!--no-redact", rules.enabled, "Replace nothing");
}

void AddSettings(CLI::App& app, std::string& path) {
  app.add_option("--config", path, "Settings file, if not ./tracelore.yaml");
}

void AddSchemas(CLI::App& app, std::vector<std::string>& paths) {
  AddList(app, "--proto", paths,
          "A .proto file, a folder of them or a descriptor set, for gRPC without reflection");
}

void AddReading(CLI::App& app, Sources& sources) {
  AddList(app, "--only-host", sources.only_hosts, "Read only the traffic to these hosts")
      ->delimiter(',');
  AddSchemas(app, sources.schemas);
  AddSecretRules(app, sources.secrets);
}

void AddEngine(CommandLine& line, CLI::App& app, EngineOptions& options) {
  options.progress = line.ProgressReport();
  app.option_defaults()->always_capture_default();
  app.add_option("--engine", options.engine, "How to learn")->check(CLI::IsMember(EngineNames()));
  app.add_option("--history", options.history, "Earlier interactions that cbv, ssbv and efsm see")
      ->check(CLI::Range(0, 100));
  app.add_flag("!--no-copy", options.copy,
               "Keep those three from relating and copying values, as in the paper");
  app.add_flag("--one-service", options.is_one_service, "Take all recorded hosts as one service");
  app.add_option("--seed", options.seed, "Of all random choices");
  AddNetwork(app, options);
}

void AddLearn(CommandLine& line) {
  auto [learn, app] =
      line.Add<LearnCommand>("learn", "Build the model of a service from recorded traffic",
                             "  tracelore learn shop.har -o shop.yaml\n"
                             "  tracelore learn *.har -o shop.yaml --engine cbv --history 10");
  AddSources(app, learn.sources, "RECORDING", "HAR files, cassettes, mappings or simulations");
  app.add_option("-o,--output", learn.model_path, "The model file to write")->required();
  line.AddFormat(app);
  app.add_flag("!--no-check", learn.check, "Do not measure fidelity on held-out sessions");
  app.add_option("--explain", learn.explain,
                 "Say why the operations with this in their names were learned as they were")
      ->type_name("OPERATION");
  AddEngine(line, app, learn.options);
  app.add_option("--checkpoint", learn.options.network.checkpoint,
                 "Where to save progress and resume from; MODEL.checkpoint unless given")
      ->group("The network of ssbv");
  AddReading(app, learn.sources);
  AddSettings(app, learn.sources.settings);
  learn.remark = Say;
}

void AddEval(CommandLine& line) {
  auto [eval, app] =
      line.Add<EvalCommand>("eval", "Measure how an engine answers sessions that it has not seen",
                            "  tracelore eval shop.har\n"
                            "  tracelore eval *.har --engine cbv --history 10 --format json\n"
                            "  tracelore eval shop.har --engines state,cbv,efsm\n"
                            "  tracelore eval shop.har --min-exact 0.95");
  AddSources(app, eval.sources, "RECORDING", "HAR files, cassettes, mappings or simulations");
  line.AddFormat(app);
  app.add_option("--folds", eval.folds, "Of the sessions; 5 if there are that many")
      ->check(CLI::Range(2, 1000));
  app.add_option("--min-exact", eval.min_exact,
                 "Exit with status 1 if a smaller share of the responses is exact")
      ->check(CLI::Range(0.0, 1.0));
  AddEngine(line, app, eval.options);
  std::vector<std::string>& engines = eval.engines;
  AddList(app, "--engines", engines, "Put these engines side by side")
      ->delimiter(',')
      ->check(CLI::IsMember(EngineNames()))
      ->excludes("--engine");
  app.add_flag_callback(
         "--all-engines", [&engines] { engines = EngineNames(); }, "The same for all")
      ->excludes("--engine", "--engines");
  AddReading(app, eval.sources);
  AddSettings(app, eval.sources.settings);
}

void AddOpenApi(CommandLine& line) {
  auto [command, app] =
      line.Add<OpenApiCommand>("openapi", "Write an OpenAPI 3.1 document of what was learned",
                               "  tracelore openapi shop.yaml > openapi.yaml\n"
                               "  tracelore openapi recordings/ --format json");
  AddSources(app, command.sources, "FILE", "A model, or recordings");
  app.add_option("--format", command.format, "Of the document")
      ->check(CLI::IsMember({"yaml", "json"}))
      ->capture_default_str();
  AddReading(app, command.sources);
}

void AddDraw(CommandLine& line) {
  auto [draw, app] = line.Add<DrawCommand>(
      "draw", "Draw the life cycles of a service's records, or its state machine",
      "  tracelore draw shop.yaml | dot -Tsvg > shop.svg\n"
      "  tracelore draw shop.har --engine efsm --history 0 --format mermaid");
  AddSources(app, draw.sources, "FILE", "A model, or recordings to learn from first");
  app.add_option("--format", draw.format, "Of the drawing")
      ->check(CLI::IsMember({"dot", "mermaid", "json"}))
      ->capture_default_str();
  AddEngine(line, app, draw.options);
  AddReading(app, draw.sources);
}

}  // namespace tracelore
