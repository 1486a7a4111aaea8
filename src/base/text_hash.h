#pragma once

#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <string_view>

namespace tracelore {

// For tables in memory only. Debian's Abseil hashes the standard view with the slower std::hash.
inline std::size_t HashOfText(std::string_view text) {
  return absl::Hash<absl::string_view>()({text.data(), text.size()});
}

}  // namespace tracelore
