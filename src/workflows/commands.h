#pragma once

#include <ostream>
#include <string>

#include "localize/options.h"
#include "net/http_server.h"
#include "report/style.h"
#include "virtualize/engine.h"
#include "workflows/sources.h"

// One function for each command. Results go to `out`.
namespace tracelore {

struct InspectCommand {
  Sources sources;
  LocalizeOptions options;
  std::string settings;
};
Status Run(InspectCommand& command, const Style& style, std::ostream& out);

struct LocalizeCommand {
  Sources sources;
  LocalizeOptions options;
  std::string settings;
  std::string tree_format;  // "text" or "dot" prints the tree in place of the report.
};
Status Run(LocalizeCommand& command, const Style& style, std::ostream& out);

struct LearnCommand {
  Sources sources;
  EngineOptions options;
  std::string model_path;
};
Status Run(LearnCommand& command, const Style& style, std::ostream& out);

// Returns when a signal stops the server.
struct ServeCommand {
  Sources sources;
  EngineOptions options;
  ServerOptions server;
};
Status Run(ServeCommand& command, const Style& style, std::ostream& out);

struct DemoCommand {
  std::string examples;  // The folder with the bundled recordings.
};
Status Run(DemoCommand& command, const Style& style, std::ostream& out);

}  // namespace tracelore
