#pragma once

#include <ostream>
#include <string>

#include "localize/canary/canary.h"
#include "localize/live/tracker.h"
#include "localize/options.h"
#include "report/style.h"
#include "standin/options.h"
#include "virtualize/engine.h"
#include "watch/notifier.h"
#include "workflows/fault_rules.h"
#include "workflows/hosting.h"
#include "workflows/sources.h"

// One function for each command. Results go to `out`.
namespace tracelore {

// What a command returns when it did its work, and the result is not good enough.
inline Status GateFailed(const std::string& cause) { return absl::AbortedError(cause); }
// A gate that could not judge its input does not pass.
inline Status NoVerdict(std::string_view gate, const std::string& cause, std::string_view remedy) {
  return BadInput(gate, "no verdict, since " + cause, remedy);
}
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
  bool fail_on_slowdowns = false;
};
Status Run(LocalizeCommand& command, const Style& style, std::ostream& out);

struct CanaryCommand {
  Sources sources;  // Or the URL of a watch, as its only path.
  std::string token;
  LocalizeOptions options;
  std::string settings;
  CanaryQuestion question;
  int exit_status = 0;
};
Status Run(CanaryCommand& command, const Style& style, std::ostream& out);

struct DigestCommand {
  Sources sources;
  LocalizeOptions options;
  std::string settings;
  DigestCaps caps;
  std::string path = "-";
  Remark remark;
};
Status Run(DigestCommand& command, const Style& style, std::ostream& out);

struct LearnCommand {
  Sources sources;
  EngineOptions options;
  std::string model_path;
  bool check = true;    // Whether to measure fidelity, which costs a second, bounded fit.
  std::string explain;  // A part of the names of the operations to explain.
  Remark remark;
};
Status Run(LearnCommand& command, const Style& style, std::ostream& out);

struct EvalCommand {
  Sources sources;
  EngineOptions options;
  std::size_t folds = 0;  // 0 means five, or as many as there are sessions.
  double min_exact = 0;
  std::vector<std::string> engines;  // To put side by side, in place of the one in the options.
};
Status Run(EvalCommand& command, const Style& style, std::ostream& out);

struct DrawCommand {
  Sources sources;
  EngineOptions options;
  std::string format = "dot";
};
Status Run(DrawCommand& command, const Style& style, std::ostream& out);

struct OpenApiCommand {
  Sources sources;
  std::string format = "yaml";
};
Status Run(OpenApiCommand& command, const Style& style, std::ostream& out);

// These return when a signal stops the server, or when its command ends.
struct RecordCommand {
  RecorderOptions recorder;
  Hosting hosting;
  Remark remark;
  int exit_status = 0;  // The command's.
};
Status Run(RecordCommand& command, const Style& style, std::ostream& out);

struct ServeCommand {
  Sources sources;
  EngineOptions options;
  std::string overrides;  // If empty, the file beside the model, where that exists.
  Sources stubs;
  std::vector<std::string> webhook_hosts;
  bool templates_all = false;  // Also the stubs that do not ask for it.
  FaultRules faults;
  StandInOptions stand_in;
  RecorderOptions recorder;    // For unknown requests.
  bool is_fixture = false;     // Of a test runner.
  std::string tests_upstream;  // If a fixture has one, it records in place of serving.
  Hosting hosting;
  Remark remark;
  int exit_status = 0;  // The command's.
};
Status Run(ServeCommand& command, const Style& style, std::ostream& out);

struct RepairCommand {
  std::string url = "http://127.0.0.1:8080";
  std::string token;
  std::uint64_t number = 0;  // Of a request in the journal. Without one, the latest are listed.
  int status = 0;
  std::string body_path;
  std::vector<std::string> headers;  // NAME: VALUE
  std::vector<std::string> fields;   // PATH=VALUE
};
Status Run(RepairCommand& command, const Style& style, std::ostream& out);

struct WatchCommand {
  WatchOptions options;
  std::string settings;
  std::string store;
  Sources replay;  // If it names files, they are played and nothing is served.
  bool reads_input = false;
  Receivers receivers;
  Hosting hosting;
  Remark remark;
};
Status Run(WatchCommand& command, const Style& style, std::ostream& out);

struct DemoCommand {
  std::string examples;  // The folder with the bundled recordings.
  bool leaves_pages = false;
  std::string copy_to;  // If set, the files are copied there and nothing runs.
  Remark remark;
};
Status Run(DemoCommand& command, const Style& style, std::ostream& out);

}  // namespace tracelore
