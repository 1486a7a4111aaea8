#pragma once

#include <filesystem>

namespace tracelore {

// The file of the running program. Empty if the system does not say.
inline std::filesystem::path OwnProgram() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

}  // namespace tracelore
