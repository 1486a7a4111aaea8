#include "capture/output_claim.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/hash.h"
#include "base/output.h"
#include "base/system.h"

namespace tracelore {
namespace {

// A file system without locks cannot tell.
bool IsTaken(std::FILE* file, int mode) {
  return flock(fileno(file), mode | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// A recorder flags what it does by a shared lock on one byte of the folder, which leaves no file
// behind. These bytes say that it fills the folder or writes one file. The others stand for files.
constexpr off_t kFillsFolder = 0;
constexpr off_t kWritesOneFile = 1;

off_t ByteOf(const std::string& file) {
  return kWritesOneFile + 1 +
         static_cast<off_t>(std::stoull(Sha256(file).substr(0, 15), nullptr, 16));
}

// Flagging before looking means that of two at once, at least one sees the other.
bool FlagUnlessRival(std::FILE* folder, off_t own, off_t rival) {
  SetFolderFlag(fileno(folder), own, true);
  return !IsFlaggedByAnother(fileno(folder), rival);
}

Status InUse(const std::string& path) {
  return BadInput(path, "another recorder is writing there", "stop it, or give -o another path");
}

}  // namespace

StatusOr<OutputClaim> OutputClaim::Enter(const std::string& folder, bool is_alone) {
  std::FILE* opened =
      access(folder.c_str(), W_OK) == 0 ? std::fopen(folder.c_str(), "re") : nullptr;
  if (opened == nullptr) return CannotWrite(folder);
  OutputClaim claim;
  claim.folder_.reset(opened, [](std::FILE* own) { std::fclose(own); });
  if (IsTaken(opened, is_alone ? LOCK_EX : LOCK_SH)) return InUse(folder);
  return claim;
}

StatusOr<OutputClaim> OutputClaim::OnFolder(const std::string& folder, bool replaces) {
  ASSIGN_OR_RETURN(OutputClaim claim, Enter(folder, replaces));
  if (!FlagUnlessRival(claim.folder_.get(), kFillsFolder, kWritesOneFile)) return InUse(folder);
  return claim;
}

bool OutputClaim::Hold(const std::string& file) const {
  return FlagUnlessRival(folder_.get(), ByteOf(file), ByteOf(file));
}

void OutputClaim::Release(const std::string& file) const {
  SetFolderFlag(fileno(folder_.get()), ByteOf(file), false);
}

StatusOr<OutputClaim> OutputClaim::OnFile(const std::string& path) {
  std::error_code missing;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, missing), missing);
  ASSIGN_OR_RETURN(OutputClaim claim, Enter(target.parent_path(), false));
  if (!FlagUnlessRival(claim.folder_.get(), kWritesOneFile, kFillsFolder))
    return InUse(target.parent_path());
  // The file itself is replaced now and then, so the lock is on one beside it.
  const std::string beside = target.parent_path() / ("." + target.filename().string() + ".lock");
  std::FILE* lock = std::fopen(beside.c_str(), "ae");
  if (lock == nullptr) return CannotWrite(path);
  // A recorder that has just ended has removed its lock.
  if (struct stat own{};
      IsTaken(lock, LOCK_EX) || (fstat(fileno(lock), &own) == 0 && own.st_nlink == 0)) {
    std::fclose(lock);
    return InUse(path);
  }
  claim.file_.reset(lock, [beside](std::FILE* own) {
    unlink(beside.c_str());
    std::fclose(own);
  });
  return claim;
}

}  // namespace tracelore
