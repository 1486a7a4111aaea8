#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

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
    const auto store = [&](const auto& construct) {
      const std::uint32_t id = size();
      construct(texts_.emplace_back(text), id);
    };
    return ids_.lazy_emplace(text, store)->second;
  }

  std::optional<std::uint32_t> Find(std::string_view text) const {
    const auto known = ids_.find(text);
    return known == ids_.end() ? std::nullopt : std::optional(known->second);
  }

  const std::string& operator[](std::uint32_t id) const { return texts_[id]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(texts_.size()); }

 private:
  // Debian's Abseil hashes the standard view with the slower std::hash.
  struct Hash {
    std::size_t operator()(std::string_view text) const {
      return absl::Hash<absl::string_view>()({text.data(), text.size()});
    }
  };

  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, std::uint32_t, Hash, std::equal_to<>> ids_;
};

}  // namespace tracelore
