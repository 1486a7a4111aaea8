#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "capture/recorder.h"
#include "net/http_server.h"
#include "traffic/control.h"

namespace tracelore {

// Takes a line for the user that is no result, such as a warning.
using Remark = std::function<void(const std::string& line)>;

// What `record`, `serve` and `watch` share: a server that runs until a signal, or as long as a
// command.
struct Hosting {
  ServerOptions server;
  TlsServerOptions tls;
  bool announces_tls = false;  // Its URL starts with https. TLS is served either way.
  std::string token;
  std::uint16_t second_port = 0;  // Serves the same, if it is set and free.
  // Before the first line of output, after which clients call at once.
  std::function<void(const std::string& url)> on_bound;
  // They run after the first line of output, and before the server is gone.
  std::function<void(const std::string& url)> on_ready;
  std::function<void()> on_stop;

  bool ends_with_input = false;  // So that it cannot outlive the test run that started it.
  std::vector<std::string> command;
  std::vector<std::string> url_variables;  // Beside TRACELORE_URL.
  bool is_commands_proxy = false;

  AdminAccess Access() const;
  // `upstream` is where requests are passed on to: a URL, or empty for where proxy clients want.
  // Returns the command's exit status, once the server is gone.
  StatusOr<int> Run(const Handler& handler, const std::optional<std::string>& upstream,
                    const Remark& remark, std::ostream& out);
};

// Says each line once, and no more than a few. Thread-safe.
Remark WithoutRepeats(const Remark& remark);

// Closes the recorder, and says what it kept at `path`.
Status FinishRecorder(Recorder& recorder, const std::string& path, const Remark& remark);

}  // namespace tracelore
