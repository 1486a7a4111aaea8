#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tracelore {

// Numbers distinct strings from 0, in order of arrival. References stay valid as it grows.
class StringPool {
 public:
  StringPool() = default;
  StringPool(const StringPool& other);
  StringPool(StringPool&& other) noexcept { *this = std::move(other); }
  StringPool& operator=(const StringPool& other) { return *this = StringPool(other); }
  StringPool& operator=(StringPool&& other) noexcept;
  ~StringPool() = default;

  std::uint32_t Add(std::string_view text);
  // Adds its strings from number `first` on, in order, and returns their numbers here.
  std::vector<std::uint32_t> AddAll(const StringPool& other, std::uint32_t first);
  std::optional<std::uint32_t> Find(std::string_view text) const;
  // Starts to fetch what a lookup will need. The pool must not be empty.
  void Expect(std::string_view text) const;
  // Find() for each, as its number plus one, or else 0. Their waits for memory overlap.
  void FindAll(std::span<const std::string_view> texts, std::span<std::uint32_t> found) const;

  const std::string& operator[](std::uint32_t id) const {
    return blocks_[id / kBlock][id % kBlock];
  }
  std::uint32_t size() const { return size_; }

 private:
  static constexpr std::uint32_t kBlock = 32;

  // Eight bytes, so that a lookup misses the cache once and growth reads no string.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id_plus_one = 0;
  };

  // That holds the text, or else is free. There must be slots.
  std::size_t Place(std::string_view text, std::uint32_t hash) const;
  std::uint32_t Add(std::string_view text, std::uint32_t hash);
  void Grow();

  std::vector<std::vector<std::string>> blocks_;
  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace tracelore
