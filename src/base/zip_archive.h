#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

struct zip;

namespace tracelore {

inline bool IsZip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

// Reads files from an archive into memory. Nothing is written to disk.
class ZipArchive {
 public:
  static StatusOr<ZipArchive> Open(const std::string& path);

  std::vector<std::string> Names() const;
  // ResourceExhausted once all reads together are far longer than the archive.
  StatusOr<std::string> Read(const std::string& name, std::size_t max_bytes);

 private:
  std::string path_;
  std::shared_ptr<zip> archive_;
  std::size_t bytes_left_ = 0;
};

}  // namespace tracelore
