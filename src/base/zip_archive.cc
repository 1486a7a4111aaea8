#include "base/zip_archive.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <filesystem>

#include "base/limits.h"

namespace tracelore {

StatusOr<ZipArchive> ZipArchive::Open(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  zip_t* const opened = error ? nullptr : zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr)
    return BadInput(path, "this zip archive is cut off, damaged or not a plain file",
                    "copy it again, and give its name");
  ZipArchive archive;
  archive.path_ = path;
  archive.archive_ = {opened, zip_discard};
  archive.bytes_left_ = std::max(limits::kMaxUncheckedBytes, limits::kMaxExpansion * size);
  return archive;
}

std::vector<std::string> ZipArchive::Names() const {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive_.get(), i, 0)) names.emplace_back(name);
  }
  return names;
}

StatusOr<std::string> ZipArchive::Read(const std::string& name, std::size_t max_bytes) {
  const std::string place = path_ + ": " + name;
  zip_stat_t about;
  if (zip_stat(archive_.get(), name.c_str(), 0, &about) != 0)
    return BadInput(place, "the archive lacks this file", "export it again");
  if (about.size > bytes_left_)
    return absl::ResourceExhaustedError(fmt::format(
        "{}: this is compressed more than {} times; if you trust the archive, unpack it", place,
        limits::kMaxExpansion));
  if (about.size > max_bytes) return BadInput(place, "this file is too large", "leave it out");
  bytes_left_ -= about.size;
  // Reading past the end makes the library compare the checksum.
  std::string bytes(about.size + 1, '\0');
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
  if (!file || zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) - 1 ||
      zip_fread(file.get(), &bytes.back(), 1) != 0)
    return BadInput(place, "this file is damaged or encrypted", "export the archive again");
  bytes.pop_back();
  return bytes;
}

}  // namespace tracelore
