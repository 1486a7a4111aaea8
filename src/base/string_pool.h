#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace tracelore {

// Numbers distinct strings from 0, in order of arrival. References stay valid as it grows.
class StringPool {
 public:
  StringPool() = default;
  StringPool(const StringPool& other) {
    for (const std::string& text : other.texts_) Add(text);
  }
  StringPool(StringPool&&) = default;
  StringPool& operator=(const StringPool& other) { return *this = StringPool(other); }
  StringPool& operator=(StringPool&&) = default;
  ~StringPool() = default;

  std::uint32_t Add(std::string_view text) {
    if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
    const std::uint32_t id = size();
    ids_.emplace(texts_.emplace_back(text), id);
    return id;
  }

  std::optional<std::uint32_t> Find(std::string_view text) const {
    const auto known = ids_.find(text);
    return known == ids_.end() ? std::nullopt : std::optional(known->second);
  }

  const std::string& operator[](std::uint32_t id) const { return texts_[id]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }

 private:
  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, std::uint32_t> ids_;
};

}  // namespace tracelore
