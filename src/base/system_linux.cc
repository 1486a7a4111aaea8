#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/system.h"

namespace tracelore {
namespace {

// Returns the kind of lock that the system reports.
int LockByte(int file, int command, short kind, off_t byte) {
  struct flock lock {};
  lock.l_type = kind;
  lock.l_start = byte;
  lock.l_len = 1;
  return fcntl(file, command, &lock) == 0 ? lock.l_type : F_UNLCK;
}

}  // namespace

void LowerThreadPriority(int niceness) { setpriority(PRIO_PROCESS, gettid(), niceness); }

std::filesystem::path FindOwnProgram(const char* /*started_as*/) {
  std::error_code unknown;
  // Unlike a name, this link tells if the file has been replaced. But it leads to the loader where
  // that was started, which then has no base.
  if (getauxval(AT_BASE) != 0) {
    std::filesystem::path linked = std::filesystem::read_symlink("/proc/self/exe", unknown);
    if (!unknown) return linked;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return std::filesystem::canonical(name == nullptr ? "" : name, unknown);
}

void SetFolderFlag(int folder, std::int64_t number, bool is_raised) {
  LockByte(folder, F_OFD_SETLK, is_raised ? F_RDLCK : F_UNLCK, number);
}

bool IsFlaggedByAnother(int folder, std::int64_t number) {
  return LockByte(folder, F_OFD_GETLK, F_WRLCK, number) != F_UNLCK;
}

int OpenScratchFile() { return memfd_create("tracelore", MFD_CLOEXEC); }

void InheritOnlyStandardFiles(posix_spawn_file_actions_t& actions) {
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
}

char** OwnEnvironment() { return environ; }

bool IsFromTerminal(const siginfo_t& signal) { return signal.si_code == SI_KERNEL; }

}  // namespace tracelore
