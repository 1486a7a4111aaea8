#pragma once

#include <functional>
#include <ostream>
#include <string>

#include "localize/options.h"
#include "net/http_server.h"
#include "report/style.h"
#include "virtualize/engine.h"
#include "workflows/sources.h"

// One function for each command. Results go to `out`.
namespace tracelore {

// Takes a line for the user that is no result, such as a warning.
using Remark = std::function<void(const std::string& line)>;

// What a command returns when it did its work, and the result is not good enough.
inline Status GateFailed(const std::string& cause) { return absl::AbortedError(cause); }
inline bool IsGateFailure(const Status& status) { return absl::IsAborted(status); }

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
  std::string rules_path;   // Where to save the rules, if anywhere.
  bool fail_on_findings = false;
};
Status Run(LocalizeCommand& command, const Style& style, std::ostream& out);

struct LearnCommand {
  Sources sources;
  EngineOptions options;
  std::string model_path;
  bool check = true;  // Whether to measure fidelity, which costs a second, bounded fit.
  Remark remark;
};
Status Run(LearnCommand& command, const Style& style, std::ostream& out);

struct EvalCommand {
  Sources sources;
  EngineOptions options;
  std::size_t folds = 0;  // 0 means five, or as many as there are sessions.
  double min_exact = 0;
};
Status Run(EvalCommand& command, const Style& style, std::ostream& out);

// Returns when a signal stops the server.
struct ServeCommand {
  Sources sources;
  EngineOptions options;
  ServerOptions server;
  std::string overrides;  // If empty, the file beside the model, where that exists.
  Remark remark;
};
Status Run(ServeCommand& command, const Style& style, std::ostream& out);

struct DemoCommand {
  std::string examples;  // The folder with the bundled recordings.
};
Status Run(DemoCommand& command, const Style& style, std::ostream& out);

}  // namespace tracelore
