#include "traffic/formats/side_file.h"

#include <filesystem>
#include <fstream>

#include "base/limits.h"

namespace tracelore {

namespace fs = std::filesystem;

std::string FolderOf(const std::string& file) {
  std::error_code unknown;
  return fs::absolute(file, unknown).lexically_normal().parent_path();
}

StatusOr<std::string> ReadSideFile(const std::string& folder, const std::string& name,
                                   std::set<std::string>* used) {
  std::error_code error;
  const fs::path root = fs::weakly_canonical(folder, error);
  const fs::path path = fs::weakly_canonical(root / fs::path(name).relative_path(), error);
  if (used != nullptr) used->insert(path);
  const fs::path inside = path.lexically_relative(root);
  if (inside.empty() || *inside.begin() == "..")
    return BadInput(name, "this body file lies outside " + folder, "move it there");
  const std::uintmax_t size = fs::file_size(path, error);
  std::string bytes(error || size > limits::kMaxBodyBytes ? 0 : size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (bytes.size() == size && file.read(bytes.data(), std::ssize(bytes))) return bytes;
  return BadInput(path.string(), "this body file is missing, unreadable or too large",
                  "copy it along with the file that names it");
}

}  // namespace tracelore
