#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>

#include "base/mix.h"
#include "base/system.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): no POSIX header has it.

namespace tracelore {
namespace {

// Descriptors are given out from below, and the limit may be a billion.
constexpr long kMostDescriptors = 1 << 16;

// A POSIX lock ends when its program closes any descriptor of the file, as listing a folder does.
// So the flags of all folders are locks on one empty file of the user's, which stays open.
int FileOfFlags() {
  static const int file = [] {
    const std::string path = "/tmp/.tracelore-flags-" + std::to_string(geteuid());
    const int opened =
        open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (struct stat own{}; opened < 0 || (fstat(opened, &own) == 0 && own.st_uid == geteuid()))
      return opened;
    close(opened);
    return -1;
  }();
  return file;
}

// Returns the kind of lock that the system reports.
int LockFlag(int folder, int command, short kind, std::int64_t number) {
  struct stat place {};
  if (fstat(folder, &place) != 0) return F_UNLCK;
  struct flock lock {};
  lock.l_type = kind;
  lock.l_whence = SEEK_SET;
  lock.l_start = static_cast<off_t>(Mix(Mix(Mix(place.st_dev) ^ place.st_ino) ^ number) >> 2);
  lock.l_len = 1;
  return fcntl(FileOfFlags(), command, &lock) == 0 ? lock.l_type : F_UNLCK;
}

}  // namespace

// In POSIX, niceness belongs to the whole program. Some systems have only one ordinary priority.
void LowerThreadPriority(int niceness) {
  int policy = 0;
  sched_param setting{};
  if (pthread_getschedparam(pthread_self(), &policy, &setting) != 0) return;
  const int lowest = sched_get_priority_min(policy);
  const int usual = (lowest + sched_get_priority_max(policy)) / 2;
  setting.sched_priority = std::min(setting.sched_priority, std::max(lowest, usual - niceness));
  pthread_setschedparam(pthread_self(), policy, &setting);
}

// Looks for it as the shell did.
std::filesystem::path FindOwnProgram(const char* started_as) {
  std::error_code unknown;
  const std::filesystem::path name = started_as;
  if (name.has_parent_path()) return std::filesystem::canonical(name, unknown);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path + std::string(":"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path file = folder / name;
    if (std::filesystem::is_regular_file(file, unknown) && access(file.c_str(), X_OK) == 0)
      return std::filesystem::canonical(file, unknown);
  }
  return {};
}

void SetFolderFlag(int folder, std::int64_t number, bool is_raised) {
  LockFlag(folder, F_SETLK, is_raised ? F_RDLCK : F_UNLCK, number);
}

bool IsFlaggedByAnother(int folder, std::int64_t number) {
  return LockFlag(folder, F_GETLK, F_WRLCK, number) != F_UNLCK;
}

int OpenScratchFile() {
  std::error_code unknown;
  std::string path = std::filesystem::temp_directory_path(unknown) / "tracelore-XXXXXX";
  const int file = mkstemp(path.data());
  if (file < 0) return -1;
  unlink(path.c_str());
  fcntl(file, F_SETFD, FD_CLOEXEC);
  return file;
}

// An action to close each would fail if another thread closed one first.
void InheritOnlyStandardFiles(posix_spawn_file_actions_t& /*actions*/) {
  const long limit = sysconf(_SC_OPEN_MAX);
  const long end = limit < 0 ? kMostDescriptors : std::min(limit, kMostDescriptors);
  for (int file = STDERR_FILENO + 1; file < end; ++file) fcntl(file, F_SETFD, FD_CLOEXEC);
}

char** OwnEnvironment() { return environ; }

bool IsFromTerminal(const siginfo_t& signal) {
  return signal.si_code > 0 && signal.si_code != SI_USER && signal.si_code != SI_QUEUE;
}

}  // namespace tracelore
