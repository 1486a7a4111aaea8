#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/http.h"
#include "base/status.h"

namespace tracelore {

// From now on, writing to a pipe whose reader has gone fails, and does not end the program.
void OutliveReaders();

// From now on, SIGINT and SIGTERM do not end the program, and the functions below hear of them.
void CatchStopSignals();

// From now on, the end of standard input counts as one.
void StopAtEndOfInput();

void WaitForStopSignal();
bool IsStopRequested();

// Runs a program with no shell, passes stop signals on to it, and gives its exit status as a shell
// would. A variable with an empty value is removed from its environment.
StatusOr<int> RunChild(std::vector<std::string> arguments, const std::vector<Field>& variables);

// A program that reads `input`, in a process group of its own, all of which ends with this object.
class Experiment {
 public:
  Experiment() = default;
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;
  ~Experiment();

  // Its output goes to standard error, or nowhere.
  Status Start(std::vector<std::string> arguments, std::string_view input, bool shows_output);
  // The exit status, as a shell gives it. Nothing at the deadline, or after a stop signal.
  std::optional<int> Wait(std::chrono::steady_clock::time_point deadline);

 private:
  int process_ = 0;
};

}  // namespace tracelore
