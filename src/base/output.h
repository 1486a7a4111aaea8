#pragma once

#include <string>
#include <string_view>

#include "base/status.h"

namespace tracelore {

// Leaves either the whole of `bytes` at `path`, or whatever was there before.
Status WriteWholeFile(const std::string& path, std::string_view bytes);

}  // namespace tracelore
