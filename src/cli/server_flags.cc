// The flags of `record`, `serve` and `repair`.
#include "command_line.h"

namespace tracelore {
namespace {

constexpr std::uint16_t kDefaultPort = 8080;

void AddHosting(CommandLine& line, CLI::App& app, Hosting& hosting) {
  ServerOptions& server = hosting.server;
  app.option_defaults()->group("Server");
  app.add_option("--host", server.host, "The address to listen on")->capture_default_str();
  const CLI::Option* port = app.add_option(
      "--port", server.port, "8080, or with a command a free one; 0 picks a free one");
  AddSecurity(app, hosting, "For the admin API and the proxy; needed beyond loopback");
  AddDuration(
      app, "--idle-timeout",
      [&server](Duration timeout) {
        server.limits.idle_timeout = std::max(
            std::chrono::milliseconds(1), std::chrono::round<std::chrono::milliseconds>(timeout));
      },
      "Until a silent or slow connection is closed; 60s", "s");
  app.add_option("--threads", server.loops, "By default, one for every two cores")
      ->check(CLI::Range(1, 1024));

  app.option_defaults()->group("Running a command, given after --");
  AddList(app, "--url-env", hosting.url_variables,
          "A variable that gets the URL, beside TRACELORE_URL");
  app.add_flag("--proxy", hosting.is_commands_proxy,
               "Set HTTP_PROXY and the like, and have the command trust the authority");
  line.AddProgram(app, hosting.command);
  app.parse_complete_callback([&hosting, port] {
    if (port->count() == 0 && hosting.command.empty() && !hosting.ends_with_input)
      hosting.server.port = kDefaultPort;
  });
}

void AddUpstream(CLI::App& app, RecorderOptions& options, const std::string& purpose) {
  app.add_option("--upstream", options.upstream, purpose);
  app.add_option("--upstream-ca", options.client.trusted,
                 "A PEM file of authorities to trust beside the system's");
  AddDuration(
      app, "--upstream-timeout", [&options](Duration timeout) { options.client.timeout = timeout; },
      "How long the real service may be silent; 60s", "s");
}

// They are the admin API's settings under other names.
void AddConditions(CLI::App& app, StandInOptions& options) {
  const auto set = [&options](const std::string& flag, const std::string& setting,
                              const Tree& value) {
    const StatusOr<Conditions> changed =
        Changed(options.conditions, Tree::Object({{setting, value}}));
    if (!changed.ok())
      throw CLI::ValidationError(
          flag, std::string(changed.status().message().substr(setting.size() + 3)));
    options.conditions = *changed;
  };
  const auto add = [&](const std::string& flag, const std::string& setting,
                       const std::string& help) {
    return app.add_option_function<std::string>(
        flag,
        [=](const std::string& text) {
          const std::optional<double> number = text == "recorded" ? 1 : ParseNumber(text);
          set(flag, setting, number ? Tree::Number(*number) : Tree(text));
        },
        help);
  };
  app.option_defaults()->group("Performance, perfect by default");
  add("--latency", "latencyScale",
      "`recorded` for each operation's recorded latency, or a factor for it");
  AddDuration(
      app, "--delay",
      [=](Duration delay) { set("--delay", "fixedDelay", Tree::Number(Milliseconds(delay))); },
      "Added to each answer, such as 200ms");
  add("--error-rate", "errorRate", "The share of requests that get an error, from 0 to 1");
  add("--error-status", "errorStatus", "Its status; 503");
  add("--timeout-rate", "timeoutRate", "The share that gets no answer");
  add("--reset-rate", "resetRate", "The share whose connection is reset");
  add("--break-rate", "breakRate", "The share of streams that break off midway");
  add("--rate-limit", "rateLimit", "Of each session, such as 10/s or 100/5m");
  app.add_option_function<std::string>(
      "--clock",
      [&options](const std::string& text) {
        options.time.stopped_at = ParseTimestamp(text);
        if (!options.time.stopped_at)
          throw CLI::ValidationError("--clock", "write a time such as 2030-01-31T12:00:00Z");
      },
      "Stop the clock at this time");
}

}  // namespace

void AddSecurity(CLI::App& app, Hosting& hosting, const std::string& token_help) {
  app.add_option("--token", hosting.token, token_help)->envname("TRACELORE_TOKEN");
  app.add_flag("--tls", hosting.announces_tls,
               "Give the URL with https; the port takes TLS in any case");
  app.add_option("--ca", hosting.tls.authority_folder,
                 "The folder of the certificate authority, if not ~/.local/state/tracelore");
  CLI::Option* certificate = app.add_option("--cert", hosting.tls.certificate,
                                            "A PEM certificate of your own for the server");
  app.add_option("--key", hosting.tls.key, "And its key")->needs(certificate);
}

void AddRecord(CommandLine& line) {
  auto [record, app] = line.Add<RecordCommand>(
      "record", "Capture traffic as a reverse or forward proxy",
      "  tracelore record --upstream https://api.example.com -o api.har\n"
      "  tracelore record --upstream http://localhost:3000 -o recordings/ -- pytest\n"
      "  tracelore record -o api.har -- npm test");
  RecorderOptions& options = record.recorder;
  record.remark = Say;
  app.add_option("-o,--output", options.archive.path,
                 "A HAR file, or a folder for one file each session")
      ->required();
  app.add_flag("--overwrite", options.archive.overwrites,
               "Replace what is there, and do not add to it");
  AddUpstream(app, options,
              "The real service; without it, clients use the recorder as their proxy");
  AddList(app, "--only-host", options.only_hosts, "Keep only the traffic to these hosts")
      ->delimiter(',');
  app.add_option("--max-body", options.max_kept_bytes,
                 "Bytes of a body that are kept; a longer one is only passed")
      ->check(CLI::Range(1, 1 << 28))
      ->capture_default_str();
  AddSchemas(app, options.schemas);
  app.option_defaults()->group("Webhooks, recorded by default where all is on loopback");
  CLI::Option* webhooks =
      app.add_option("--webhook-url", options.webhook_url,
                     "The URL at which a service elsewhere reaches the recorder");
  app.add_flag("!--no-webhooks", options.takes_webhooks, "Leave callback URLs as they are")
      ->excludes(webhooks);
  app.option_defaults()->group("Sessions, beside X-Tracelore-Session and POST /__admin/reset");
  app.add_option("--session-header", options.split.header,
                 "Each value of this header is a session");
  app.add_option("--session-cookie", options.split.cookie,
                 "Each login under this cookie is a session");
  AddDuration(
      app, "--idle-gap", [&options](Duration gap) { options.split.idle_gap = gap; },
      "A longer pause starts a session, such as 30s", "s");
  AddSecretRules(app, options.archive.secrets);
  AddHosting(line, app, record.hosting);
}

void AddServe(CommandLine& line) {
  auto [serve, app] = line.Add<ServeCommand>(
      "serve", "Run a stand-in, learning first if given recordings",
      "  tracelore serve shop.yaml --port 8080\n"
      "  tracelore serve recordings/ --strict -- pytest\n"
      "  tracelore serve shop.har --latency recorded --error-rate 0.05\n"
      "  tracelore serve shop.har --upstream http://localhost:3000 --record more.har");
  StandInOptions& options = serve.stand_in;
  serve.remark = Say;
  serve.hosting.on_ready = PointToPage("/__admin");
  AddSources(app, serve.sources, "FILE",
             "One model, or recordings, WireMock mappings and OpenAPI documents")
      ->required(false);
  app.add_option("--overrides", serve.overrides,
                 "Edits to the model; for shop.yaml, shop.overrides.yaml if that exists");
  AddList(app, "--stubs", serve.stubs.paths,
          "WireMock mappings to lay over the model, as a file or folder");
  serve.stubs.remark = Say;
  app.add_flag("--global-response-templating", serve.templates_all,
               "Take the response of each mapping for a template");
  app.add_flag("--strict", options.is_strict, "Answer 501 in place of a guess");
  app.add_flag("--show-evidence", options.shows_evidence,
               "Say in a header why an answer is learned or guessed");
  app.add_option("--recording", options.recording,
                 "Prefer the recorded session of this name to the newest");
  app.add_flag("--cors", options.allows_other_origins,
               "Let pages of other origins call, even if the recordings show no CORS");
  app.add_flag_callback(
      "--fixture",
      [&command = serve] {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs yet.
        const char* upstream = std::getenv("TRACELORE_RECORD");
        command.tests_upstream = upstream != nullptr ? upstream : "";
        command.is_fixture = command.hosting.ends_with_input = true;
      },
      "For a test runner: take a free port, stop when standard input ends, and record in place of "
      "serving if TRACELORE_RECORD has a URL");
  app.option_defaults()->group("Unknown requests");
  AddUpstream(app, serve.recorder, "Pass them to this real service");
  app.add_flag("--pass-through", options.passes_on_proxied,
               "Pass those of a proxy's clients to the host that they name");
  app.add_option("--record", serve.recorder.archive.path,
                 "And add them to this HAR file or folder");
  app.option_defaults()->group("Webhooks");
  AddList(app, "--webhook-host", serve.webhook_hosts, "A host that may be called, beside loopback")
      ->delimiter(',');
  app.add_option("--webhook-secret", options.webhook_secret, "Signs them")
      ->envname("TRACELORE_WEBHOOK_SECRET");
  AddConditions(app, options);
  CLI::Option* faults =
      app.add_option("--faults", serve.faults.source.place,
                     "Inject the failures of these rules: a file, or the URL of a watch");
  app.add_flag("--failures-only", serve.faults.source.failures_only,
               "Add no delay for their slowdowns")
      ->needs(faults);
  AddList(app, "--bind", serve.faults.bindings,
          "ATTRIBUTE=VALUE, for conditions that a request cannot show")
      ->needs(faults);
  AddList(app, "--input", serve.faults.inputs, "ATTRIBUTE=SITE, such as currency=header:X-Currency")
      ->needs(faults);
  AddHosting(line, app, serve.hosting);
  app.option_defaults()->group("Limits")->always_capture_default();
  app.add_option("--max-body", serve.hosting.server.limits.max_body_bytes,
                 "Bytes in a request body")
      ->check(CLI::Range(1, 1 << 30));
  app.add_option("--max-sessions", options.max_sessions, "Isolated states")
      ->check(CLI::Range(1, 10'000'000));
  app.add_option("--journal-size", options.max_journal_entries,
                 "The latest requests that can be verified")
      ->check(CLI::Range(0, 10'000'000));
  AddDuration(
      app, "--session-timeout", [&options](Duration timeout) { options.session_timeout = timeout; },
      "Until an idle session is forgotten; 30m", "s");
  app.option_defaults()->group("Learning, if given recordings");
  AddEngine(line, app, serve.options);
  AddReading(app, serve.sources);
  AddSettings(app, serve.sources.settings);
}

void AddRepair(CommandLine& line) {
  auto [repair, app] = line.Add<RepairCommand>(
      "repair", "Give a running stand-in the right answer to one of its requests",
      "  tracelore repair\n"
      "  tracelore repair 7 --set total=1350 --set lines.0.free=true\n"
      "  tracelore repair 7 --status 409 --body conflict.json");
  CLI::Option* number =
      app.add_option("NUMBER", repair.number, "The request's; without it, the latest are listed")
          ->check(CLI::PositiveNumber);
  AddList(app, "--set", repair.fields, "FIELD=VALUE, where the value is JSON or else text")
      ->needs(number);
  app.add_option("--body", repair.body_path, "A file with the whole body; - is standard input")
      ->needs(number);
  app.add_option("--status", repair.status, "The right status")
      ->check(CLI::Range(200, 599))
      ->needs(number);
  AddList(app, "--header", repair.headers, "NAME: VALUE")->needs(number);
  app.add_option("--url", repair.url, "Of the stand-in")
      ->envname("TRACELORE_URL")
      ->capture_default_str();
  app.add_option("--token", repair.token, "Of its admin API")->envname("TRACELORE_TOKEN");
}

}  // namespace tracelore
