// The flags of `watch`.
#include <re2/re2.h>

#include <cmath>

#include "command_line.h"
#include "localize/methods.h"

namespace tracelore {
namespace {

constexpr std::uint16_t kOtlpHttpPort = 4318;
constexpr std::uint16_t kOtlpGrpcPort = 4317;
constexpr const char* kPoolGroup = "The pool of trees (each implies --method tree)";

void ReadAddress(const std::string& address, Hosting& hosting) {
  const std::string authority = IsDigits(address) ? ":" + address : address;
  const std::int64_t port = ParseInteger(PortOf(authority)).value_or(-1);
  if (port < 0 || port > 0xFFFF)
    throw CLI::ValidationError("--listen", "write HOST:PORT, such as 127.0.0.1:4318");
  if (!HostOf(authority).empty()) hosting.server.host = HostOf(authority);
  hosting.server.port = port;
}

std::size_t ReadSize(const std::string& text) {
  static const RE2 size(R"((?i)\s*([\d.]+)\s*([kmgt]?)i?b?\s*)");
  double number = 0;
  std::string unit;
  const bool is_size = RE2::FullMatch(text, size, &number, &unit);
  number = std::ldexp(number, 10 * static_cast<int>(std::string(" kmgt").find(Lower(unit))));
  if (!is_size || number < 1 << 20 || number > 1e15)
    throw CLI::ValidationError("--max-size", "write a size from 1MB on, such as 500MB or 2GB");
  return static_cast<std::size_t>(number);
}

}  // namespace

void AddWatch(CommandLine& line) {
  auto [watch, app] = line.Add<WatchCommand>(
      "watch", "Localize live, while causes come and go",
      "  tracelore watch --store traces/\n"
      "  tracelore watch --store traces/ --alertmanager http://localhost:9093\n"
      "  kcat -C -u -b localhost -t requests | tracelore watch -\n"
      "  tracelore watch --replay traces.csv --format json");
  WatchOptions& options = watch.options;
  Hosting& hosting = watch.hosting;
  watch.remark = Say;
  hosting.on_ready = PointToPage("/");
  hosting.server.port = kOtlpHttpPort;
  CLI::Option* input = app.add_option_function<std::string>(
      "INPUT",
      [&watch = watch](const std::string& path) {
        if (path != "-") throw CLI::ValidationError(path, "give a file after --replay");
        watch.reads_input = true;
      },
      "- to take CSV or lines of JSON on standard input too");
  CLI::Option* listen = app.add_option_function<std::string>(
      "--listen", [&hosting](const std::string& address) { ReadAddress(address, hosting); },
      "HOST:PORT for all protocols; 127.0.0.1:4318, and then also 4317");
  app.add_option("--grpc-port", hosting.second_port, "A second port, which serves the same");
  CLI::Option* replay = app.add_option("--replay", watch.replay.paths,
                                       "Play these files by their own clock, and exit")
                            ->excludes(listen, input);
  app.add_option("--encoding", watch.replay.encoding, "Of those files, if not UTF-8");
  line.AddFormat(app);
  line.AddTraceUrl(app);
  const CLI::Option* method =
      app.add_option("--method", options.localize.method, "How to find rules")
          ->check(CLI::IsMember(MethodNames()))
          ->capture_default_str();
  AddDuration(
      app, "--wait", [&options](Duration wait) { options.assembly.wait = wait; },
      "For the spans of a trace, from its root's arrival; 15s", "s");
  app.add_option("--cpu-share", options.cpu_share, "Of one core, for learning")
      ->check(CLI::Range(0.001, 1.0))
      ->capture_default_str();

  app.option_defaults()->group("Store");
  app.add_option("--store", watch.store, "A folder that keeps traces, rules and the outbox");
  AddDuration(
      app, "--max-age", [&options](Duration age) { options.max_age = age; },
      "How long after their arrival traces are kept; 7d");
  app.add_option_function<std::string>(
         "--max-size", [&options](const std::string& size) { options.max_bytes = ReadSize(size); },
         "The oldest traces go to keep it this small; 1GB")
      ->type_name("SIZE");

  app.option_defaults()->group("Notifications; each may be given several times");
  AddList(app, "--webhook", watch.receivers.webhooks, "A URL that gets each event as JSON")
      ->envname("TRACELORE_WEBHOOK");
  AddList(app, "--slack", watch.receivers.slack, "An incoming webhook of Slack's, or the like")
      ->envname("TRACELORE_SLACK");
  AddList(app, "--alertmanager", watch.receivers.alertmanagers, "The URL of an Alertmanager");

  app.option_defaults()->group("Server");
  AddSecurity(app, hosting, "For all routes but /health; needed beyond loopback");

  app.option_defaults()->group(kPoolGroup);
  const CLI::Option* window =
      app.add_option("--window", options.window, "The most traces that a tree learns from")
          ->check(CLI::Range(10, 10'000'000))
          ->capture_default_str();
  const CLI::Option* interval =
      app.add_option("--interval", options.interval, "Traces between looks, whatever they cost")
          ->check(CLI::Range(1, 10'000'000));

  app.option_defaults()->group("Options");
  AddPreparation(line, app, options.localize, watch.settings);
  for (const char* for_files : {"--since", "--until", "--total", "--failures", "--threads"})
    app.remove_option(app.get_option(for_files));
  AddQueryServers(app, watch.replay.server, replay);
  AddQueryPeriod(app, watch.replay.server);
  app.parse_complete_callback([=, &options, &hosting] {
    if (listen->count() == 0 && hosting.second_port == 0) hosting.second_port = kOtlpGrpcPort;
    if (window->count() + interval->count() == 0) return;
    if (method->count() > 0 && options.localize.method != "tree")
      throw CLI::ValidationError("--method", "only the pool of trees has a window and an interval");
    options.localize.method = "tree";
  });
}

}  // namespace tracelore
