// The flags that say where traces come from.
#include "command_line.h"

namespace tracelore {
namespace {

constexpr const char* kServerGroup = "Query servers, in place of files";

}  // namespace

void AddQueryServers(CLI::App& app, QueryServer& server, CLI::Option* files) {
  std::vector<CLI::Option*> others = {files};
  for (const QueryApi* api : {&kJaegerApi, &kTempoApi, &kZipkinApi}) {
    const auto choose = [&server, api](const std::string& url) {
      std::tie(server.api, server.url) = std::pair(api, url);
    };
    CLI::Option* option =
        app.add_option_function<std::string>("--" + Lower(api->name), choose,
                                             "Read the traces from this " + std::string(api->name))
            ->type_name("URL")
            ->group(kServerGroup);
    for (CLI::Option* other : others) option->excludes(other);
    others.push_back(option);
  }
  app.add_option("--query-token", server.token, "Its bearer token")
      ->envname("TRACELORE_QUERY_TOKEN")
      ->group(kServerGroup);
  AddList(app, "-H,--header", server.headers, "NAME: VALUE, sent with each query")
      ->group(kServerGroup);
  app.add_option("--trust", server.trusted,
                 "A PEM file of authorities to trust beside the system's")
      ->group(kServerGroup);
  app.add_option("--max-traces", server.max_traces, "The most that are read")
      ->check(CLI::Range(1, 100'000'000))
      ->capture_default_str()
      ->group(kServerGroup);
  AddDuration(
      app, "--query-timeout", [&server](Duration timeout) { server.timeout = timeout; },
      "How long it may be silent; 60s", "s")
      ->group(kServerGroup);
}

void AddQueryPeriod(CLI::App& app, QueryServer& server) {
  const auto needs_server = [&app](const std::string& /*value*/) {
    return app.count("--jaeger") + app.count("--tempo") + app.count("--zipkin") > 0
               ? ""
               : "here it applies only to a query server";
  };
  app.add_option("--since", server.since, "A time, or an age such as 30m")
      ->check(needs_server)
      ->group(kServerGroup);
  app.add_option("--until", server.until, "Likewise")->check(needs_server)->group(kServerGroup);
}

void AddTraceSources(CLI::App& app, Sources& sources, const std::string& what) {
  AddQueryServers(app, sources.server, AddSources(app, sources, "FILE", what)->required(false));
}

}  // namespace tracelore
