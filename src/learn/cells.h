#pragma once

#include <algorithm>
#include <cstdint>
#include <variant>
#include <vector>

namespace tracelore {

// A sequence of small numbers, each in as few bytes as the largest needs.
class Cells {
 public:
  // Calls `use` with the vector of 8-, 16- or 32-bit numbers.
  template <typename Use>
  decltype(auto) Visit(Use use) const {
    return std::visit(use, numbers_);
  }
  // The same for writing numbers up to `largest`.
  template <typename Use>
  void Edit(std::uint32_t largest, Use use) {
    if (largest > 0xFFFF && numbers_.index() < 2) Widen<std::uint32_t>();
    if (largest > 0xFF && numbers_.index() < 1) Widen<std::uint16_t>();
    std::visit(use, numbers_);
  }

  std::size_t size() const {
    return Visit([](const auto& numbers) { return numbers.size(); });
  }
  std::uint32_t operator[](std::size_t index) const {
    return Visit([&](const auto& numbers) -> std::uint32_t { return numbers[index]; });
  }
  void Set(std::size_t index, std::uint32_t number) {
    Edit(number, [&](auto& numbers) { numbers[index] = number; });
  }
  void Resize(std::size_t size, std::uint32_t filler) {
    Edit(filler, [&](auto& numbers) { numbers.resize(size, filler); });
  }
  void Append(std::uint32_t number) {
    Edit(number, [&](auto& numbers) { numbers.push_back(number); });
  }

  // Appends recoded[source[i]] for each i of `indexes`, which is a range of row numbers.
  template <typename Indexes>
  void AppendFrom(const Cells& source, const Indexes& indexes,
                  const std::vector<std::uint32_t>& recoded) {
    Edit(std::ranges::max(recoded), [&](auto& numbers) {
      const std::size_t start = numbers.size();
      numbers.resize(start + std::size(indexes));
      source.Visit([&](const auto& from) {
        // Plain pointers, since a store of a byte could otherwise change any vector.
        auto* to = numbers.data() + start;
        const auto* codes = from.data();
        const std::uint32_t* table = recoded.data();

#pragma GCC unroll 4
        for (const auto index : indexes) *to++ = table[codes[index]];
      });
    });
  }

 private:
  template <typename Wider>
  void Widen() {
    numbers_ = Visit([](const auto& old) { return std::vector<Wider>(old.begin(), old.end()); });
  }

  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<std::uint32_t>>
      numbers_;
};

}  // namespace tracelore
