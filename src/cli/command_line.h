#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <map>
#include "progress.h"
#include "workflows/commands.h"

namespace tracelore {

// A line on standard error.
void Say(const std::string& line);

// Says where a server's page is, if a person is there to read it.
std::function<void(const std::string& url)> PointToPage(const std::string& path);

// What the flags of all commands share.
class CommandLine {
 public:
  CommandLine();

  int Execute(int argc, char** argv);
  static int Fail(const std::string& message);

  template <typename Command>
  std::pair<Command&, CLI::App&> Add(const std::string& name, const std::string& purpose,
                                     const std::string& examples) {
    const auto command = std::make_shared<Command>();
    CLI::App& app = *app_.add_subcommand(name, purpose);
    app.footer("Examples:\n" + examples);
    app.callback([this, command] {
      // Stubs or an upstream are enough to serve.
      if constexpr (requires { command->sources; } && !std::is_same_v<Command, ServeCommand>) {
        if (command->sources.paths.empty() && command->sources.server.api == nullptr)
          throw CLI::RequiredError("FILE");
      }
      run_ = [&, command](const Style& style) {
        Status status = Run(*command, style, std::cout);
        if constexpr (requires { command->exit_status; }) exit_status_ = command->exit_status;
        return status;
      };
    });
    return {*command, app};
  }

  CLI::Option* AddFormat(CLI::App& app, const std::vector<std::string>& formats = {"text", "json"});
  void AddTraceUrl(CLI::App& app);
  // Lets the command take a program to run after `--`.
  void AddProgram(const CLI::App& app, std::vector<std::string>& program) {
    programs_[app.get_name()] = &program;
  }
  std::function<void(std::string_view)> ProgressReport() {
    return [this](std::string_view stage) { progress_.Enter(stage); };
  }

 private:
  CLI::App app_{
      "Learns from the traffic of services: why requests fail, and how to stand in for a service.",
      "tracelore"};
  std::string format_ = "text";
  std::string trace_url_;
  std::map<std::string, std::vector<std::string>*> programs_;
  std::function<Status(const Style&)> run_;
  int exit_status_ = 0;
  Progress progress_;
};

CLI::Option* AddSources(CLI::App& app, Sources& sources, const std::string& name,
                        const std::string& what);
// The same for traces, which may come from a query server instead.
void AddTraceSources(CLI::App& app, Sources& sources, const std::string& what);
// `files` excludes a server.
void AddQueryServers(CLI::App& app, QueryServer& server, CLI::Option* files);
void AddQueryPeriod(CLI::App& app, QueryServer& server);
// A flag that may be given several times, with one value each.
CLI::Option* AddList(CLI::App& app, const std::string& flag, std::vector<std::string>& list,
                     const std::string& help);
// Takes a number with its unit; a bare one is in `unit`, unless that is empty.
CLI::Option* AddDuration(CLI::App& app, const std::string& flag,
                         const std::function<void(Duration)>& set, const std::string& help,
                         const std::string& unit = "");
void AddSecretRules(CLI::App& app, SecretRules& rules);
void AddEngine(CommandLine& line, CLI::App& app, EngineOptions& options);
void AddPreparation(CommandLine& line, CLI::App& app, LocalizeOptions& options,
                    std::string& settings);
// The token and TLS.
void AddSecurity(CLI::App& app, Hosting& hosting, const std::string& token_help);
// The flags that say how recordings are read.
void AddSettings(CLI::App& app, std::string& path);
void AddSchemas(CLI::App& app, std::vector<std::string>& paths);
void AddReading(CLI::App& app, Sources& sources);

void AddLocalize(CommandLine& line);
void AddCanary(CommandLine& line);
void AddDigest(CommandLine& line);
void AddWatch(CommandLine& line);
void AddRecord(CommandLine& line);
void AddLearn(CommandLine& line);
void AddEval(CommandLine& line);
void AddDraw(CommandLine& line);
void AddOpenApi(CommandLine& line);
void AddServe(CommandLine& line);
void AddRepair(CommandLine& line);
void AddCompare(CommandLine& line);
void AddProbe(CommandLine& line);
void AddCheck(CommandLine& line);
void AddAvoid(CommandLine& line);
void AddManual(CommandLine& line);

}  // namespace tracelore
