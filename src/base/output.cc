#include "base/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace tracelore {
namespace {

constexpr mode_t kAllMayWrite = 0666;

// With `like`, the file gets that owner and mode before it holds anything.
bool Write(const std::string& path, std::span<const std::string_view> pieces, bool sync,
           const struct stat* like) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                              like != nullptr ? S_IRUSR | S_IWUSR : kAllMayWrite);
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
  if (file == nullptr) return false;
  if (like != nullptr) {
    // Where the group cannot be kept, another group must not get its rights.
    const bool has_group = fchown(descriptor, like->st_uid, like->st_gid) == 0 ||
                           fchown(descriptor, -1, like->st_gid) == 0;
    fchmod(descriptor, like->st_mode & (S_IRWXU | (has_group ? S_IRWXG : 0) | S_IRWXO));
  }
  const auto put = [&](std::string_view bytes) {
    return bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  };
  const bool written = std::ranges::all_of(pieces, put) && std::fflush(file) == 0 &&
                       (!sync || fsync(descriptor) == 0);
  return std::fclose(file) == 0 && written;
}

}  // namespace

Status CannotWrite(const std::string& path) {
  return BadInput(path, fmt::format("cannot be written ({})", std::strerror(errno)),
                  "choose a file in a writable folder with free space");
}

Status WriteWholeFile(const std::string& path, std::span<const std::string_view> pieces) {
  std::error_code missing;
  // Renaming over a device or a pipe would replace it.
  if (std::filesystem::is_other(path, missing))
    return Write(path, pieces, /*sync=*/false, nullptr) ? OkStatus() : CannotWrite(path);
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, missing);
  struct stat old {};
  const bool exists = stat(target.c_str(), &old) == 0;
  // Renaming would get around a file's protection.
  if (exists && access(target.c_str(), W_OK) != 0) return CannotWrite(path);
  static std::atomic<unsigned> drafts = 0;
  // Hidden, so that the draft of a killed program is not read with the rest of its folder.
  const std::string draft =
      target.parent_path() / fmt::format(".tracelore-{}-{}.tmp", getpid(), drafts++);
  if (Write(draft, pieces, /*sync=*/true, exists ? &old : nullptr) &&
      std::rename(draft.c_str(), target.c_str()) == 0)
    return OkStatus();
  Status failure = CannotWrite(path);
  std::filesystem::remove(draft, missing);
  return failure;
}

}  // namespace tracelore
