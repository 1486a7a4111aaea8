#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "traces/span.h"

namespace tracelore {

// Spans repeat a few pairs of key and value. One that is remembered costs a line of the cache.
class AttributeMemo {
 public:
  // Null unless it is remembered. The value must not be empty.
  const Attribute* Find(std::string_view key, std::string_view value) const {
    const std::uint64_t hash = HashOf(key, value);
    if (tags_.empty() || tags_[PlaceOf(hash)] != TagOf(hash)) return nullptr;
    const Pair& known = pairs_[PlaceOf(hash)];
    const bool is_same = known.key_size == key.size() && known.value_size == value.size() &&
                         Same(known.text.data(), key) && Same(&known.text[key.size()], value);
    return is_same ? &known.attribute : nullptr;
  }

  void Keep(std::string_view key, std::string_view value, Attribute attribute) {
    if (key.size() + value.size() > kMaxBytes) return;
    pairs_.resize(1 << kPlaceBits);
    tags_.resize(1 << kPlaceBits);
    const std::uint64_t hash = HashOf(key, value);
    tags_[PlaceOf(hash)] = TagOf(hash);
    Pair& pair = pairs_[PlaceOf(hash)];
    pair = {attribute, static_cast<std::uint8_t>(key.size()),
            static_cast<std::uint8_t>(value.size())};
    std::ranges::copy(value, std::ranges::copy(key, pair.text.begin()).out);
  }

 private:
  static constexpr int kPlaceBits = 12;
  static constexpr std::size_t kMaxBytes = 118;
  static constexpr std::size_t kWord = sizeof(std::uint64_t);

  struct alignas(64) Pair {
    Attribute attribute;
    std::uint8_t key_size = 0;
    std::uint8_t value_size = 0;
    std::array<char, kMaxBytes> text;
  };

  static std::uint64_t Word(const char* at) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, kWord);
    return word;
  }

  // The last bytes, up to a word.
  static std::uint64_t Tail(std::string_view text) {
    if (text.size() >= kWord) return Word(&text[text.size() - kWord]);
    std::uint64_t tail = 0;
    for (const char c : text) tail = tail << 8 | static_cast<unsigned char>(c);
    return tail;
  }

  static std::size_t PlaceOf(std::uint64_t hash) { return hash >> (64 - kPlaceBits); }
  static std::uint8_t TagOf(std::uint64_t hash) { return hash >> (56 - kPlaceBits); }

  // A weak one, of the lengths and the last bytes.
  static std::uint64_t HashOf(std::string_view key, std::string_view value) {
    const auto glance = [](std::string_view text) {
      const std::uint64_t tail = Tail(text);
      return (tail ^ tail >> 29) + text.size();
    };
    return (glance(key) * 31 + glance(value)) * 0x9E3779B97F4A7C15U;
  }

  // The texts are so short that a call of memcmp() would cost more than the comparison.
  static bool Same(const char* stored, std::string_view text) {
    for (std::size_t at = 0; at + kWord < text.size(); at += kWord) {
      if (Word(stored + at) != Word(&text[at])) return false;
    }
    return Tail({stored, text.size()}) == Tail(text);
  }

  std::vector<Pair> pairs_;
  std::vector<std::uint8_t> tags_;  // They spare a value that is new the trip to memory.
};

}  // namespace tracelore
