#include "workflows/child_process.h"

#include <fmt/core.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fcntl.h>
#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/system.h"

namespace tracelore {
namespace {

constexpr int kKilledBase = 128;

sem_t stop_requests;
std::atomic<pid_t> child = 0;

void OnStopSignal(int number, siginfo_t* info, void* /*context*/) {
  // The terminal's own signals reach the child as well.
  if (const pid_t running = child; running > 0 && !IsFromTerminal(*info)) kill(running, number);
  sem_post(&stop_requests);
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

Status CannotRun(const std::string& program, int error) {
  return BadInput(program, fmt::format("cannot be run ({})", std::strerror(error)),
                  "give a program and its arguments after --");
}

}  // namespace

void OutliveReaders() {
  // Unlike ignoring the signal, a handler is not passed on to a child.
  struct sigaction action {};
  action.sa_handler = [](int /*number*/) {};
  action.sa_flags = SA_RESTART;
  sigaction(SIGPIPE, &action, nullptr);
}

void CatchStopSignals() {
  sem_init(&stop_requests, 0, 0);
  struct sigaction action {};
  action.sa_sigaction = OnStopSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void StopAtEndOfInput() {
  std::thread([] {
    for (char unused = 0; read(STDIN_FILENO, &unused, 1) > 0;) continue;
    sem_post(&stop_requests);
  }).detach();
}

void WaitForStopSignal() {
  while (sem_wait(&stop_requests) != 0) {
  }
}

bool IsStopRequested() {
  int requests = 0;
  sem_getvalue(&stop_requests, &requests);
  return requests > 0;
}

Experiment::~Experiment() {
  if (process_ <= 0) return;
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

Status Experiment::Start(std::vector<std::string> arguments, std::string_view input,
                         bool shows_output) {
  // Unlike a pipe, a file takes all of the input, whether or not the program reads it.
  const int file = OpenScratchFile();
  int error = pwrite(file, input.data(), input.size(), 0) == std::ssize(input) ? 0 : errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
  if (!shows_output)
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  InheritOnlyStandardFiles(actions);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (error == 0)
    error = posix_spawnp(&process_, arguments[0].c_str(), &actions, &attributes,
                         Pointers(arguments).data(), OwnEnvironment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(file);
  return error == 0 ? OkStatus() : CannotRun(arguments[0], error);
}

std::optional<int> Experiment::Wait(std::chrono::steady_clock::time_point deadline) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    // It stays unreaped, so that its group's number goes to no other.
    siginfo_t end{};
    waitid(P_PID, process_, &end, WEXITED | WNOHANG | WNOWAIT);
    if (end.si_pid != 0) return end.si_status + (end.si_code == CLD_EXITED ? 0 : kKilledBase);
    if (IsStopRequested() || std::chrono::steady_clock::now() > deadline) return std::nullopt;
  }
}

StatusOr<int> RunChild(std::vector<std::string> arguments, const std::vector<Field>& variables) {
  std::vector<std::string> environment;
  for (char** entry = OwnEnvironment(); *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (std::ranges::count(variables, text.substr(0, text.find('=')), &Field::name) == 0)
      environment.push_back(text);
  }
  for (const auto& [name, value] : variables) {
    if (!value.empty()) environment.push_back(name + "=" + value);
  }
  // A child that outlives the server must not keep its port.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  InheritOnlyStandardFiles(actions);
  pid_t started = 0;
  const int error = posix_spawnp(&started, arguments[0].c_str(), &actions, nullptr,
                                 Pointers(arguments).data(), Pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return CannotRun(arguments[0], error);
  child = started;
  if (sem_trywait(&stop_requests) == 0) kill(started, SIGTERM);
  int status = 0;
  waitpid(started, &status, 0);
  child = 0;
  return WIFSIGNALED(status) ? kKilledBase + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace tracelore
