#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace tracelore {

// A set of row numbers below a fixed bound, one bit each. Operands share their bound.
class RowSet {
 public:
  RowSet() = default;
  explicit RowSet(std::size_t bound) : words_((bound + 63) / 64) {}

  static RowSet Full(std::size_t bound) {
    RowSet all(bound);
    std::ranges::fill(all.words_, ~std::uint64_t{0});
    if (bound % 64 != 0) all.words_.back() >>= 64 - bound % 64;
    return all;
  }

  // No row may be at or above the new bound.
  void Shrink(std::size_t bound) { words_.resize((bound + 63) / 64); }

  void Add(std::size_t row) { words_[row / 64] |= std::uint64_t{1} << (row % 64); }
  void Remove(std::size_t row) { words_[row / 64] &= ~(std::uint64_t{1} << (row % 64)); }
  // Removes the rows before `first`, and those from `end` on.
  void KeepBetween(std::size_t first, std::size_t end) {
    for (std::size_t i = 0; i < std::min(first / 64, words_.size()); ++i) words_[i] = 0;
    if (first / 64 < words_.size()) words_[first / 64] &= ~std::uint64_t{0} << (first % 64);
    if (end / 64 < words_.size()) words_[end / 64] &= ~(~std::uint64_t{0} << (end % 64));
    for (std::size_t i = end / 64 + 1; i < words_.size(); ++i) words_[i] = 0;
  }
  // Row r is bit r % 64 of word r / 64.
  std::span<const std::uint64_t> words() const { return words_; }
  std::span<std::uint64_t> words() { return words_; }

  bool Has(std::size_t row) const { return ((words_[row / 64] >> (row % 64)) & 1) != 0; }
  bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t word) { return word == 0; });
  }

  std::size_t Count() const { return CountShared(*this); }
  std::size_t CountShared(const RowSet& other) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < words_.size(); ++i)
      count += std::popcount(words_[i] & other.words_[i]);
    return count;
  }

  RowSet& operator&=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  RowSet& operator|=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  RowSet& operator-=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  friend RowSet operator&(RowSet a, const RowSet& b) {
    a &= b;
    return a;
  }
  friend RowSet operator|(RowSet a, const RowSet& b) {
    a |= b;
    return a;
  }
  friend RowSet operator-(RowSet a, const RowSet& b) {
    a -= b;
    return a;
  }
  bool operator==(const RowSet&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const RowSet& rows) {
    return Hash::combine(std::move(hash), rows.words_);
  }

  // Visits the rows in ascending order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<std::uint32_t>(64 * i + std::countr_zero(word)));
      }
    }
  }

  std::vector<std::uint32_t> ToVector() const {
    std::vector<std::uint32_t> rows(Count());
    ForEach([next = rows.data()](std::uint32_t row) mutable { *next++ = row; });
    return rows;
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace tracelore
