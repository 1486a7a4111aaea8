#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace tracelore {

// Leaves either the whole of the bytes at `path`, or whatever was there before. A file that is
// replaced keeps its mode.
Status WriteWholeFile(const std::string& path, std::span<const std::string_view> pieces);
inline Status WriteWholeFile(const std::string& path, std::string_view bytes) {
  return WriteWholeFile(path, {&bytes, 1});
}

// The error for a write that has just failed.
Status CannotWrite(const std::string& path);

}  // namespace tracelore
