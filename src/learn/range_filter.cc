#include "learn/range_filter.h"

#include <limits>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace tracelore {
namespace {

// In unsigned arithmetic, low <= x <= low + span is x - low <= span.
template <typename Number>
void KeepPlainly(std::span<const Number> cells, Number low, Number span,
                 std::span<std::uint64_t> words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == 0) continue;
    std::uint64_t inside = 0;
    for (std::size_t row = std::min(64 * i + 64, cells.size()); row-- > 64 * i;)
      inside = inside << 1 | (static_cast<Number>(cells[row] - low) <= span ? 1U : 0U);
    words[i] &= inside;
  }
}

#if defined(__x86_64__)

[[gnu::target("avx2")]] __m256i Load(const void* cells) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(cells));
}

// Each returns a bit for each of 32 cells.
[[gnu::target("avx2")]] std::uint32_t Inside(const std::uint8_t* cells, std::uint8_t low,
                                             std::uint8_t span) {
  const __m256i offset = _mm256_sub_epi8(Load(cells), _mm256_set1_epi8(static_cast<char>(low)));
  const __m256i capped = _mm256_min_epu8(offset, _mm256_set1_epi8(static_cast<char>(span)));
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(offset, capped));
}

[[gnu::target("avx2")]] __m256i InsideLanes(const std::uint16_t* cells, std::uint16_t low,
                                            std::uint16_t span) {
  const __m256i offset = _mm256_sub_epi16(Load(cells), _mm256_set1_epi16(static_cast<short>(low)));
  return _mm256_cmpeq_epi16(offset,
                            _mm256_min_epu16(offset, _mm256_set1_epi16(static_cast<short>(span))));
}

[[gnu::target("avx2")]] std::uint32_t Inside(const std::uint16_t* cells, std::uint16_t low,
                                             std::uint16_t span) {
  const __m256i packed =
      _mm256_packs_epi16(InsideLanes(cells, low, span), InsideLanes(cells + 16, low, span));
  // Packing interleaves the halves of its operands.
  return _mm256_movemask_epi8(_mm256_permute4x64_epi64(packed, 0b11'01'10'00));
}

[[gnu::target("avx2")]] std::uint32_t Inside(const std::uint32_t* cells, std::uint32_t low,
                                             std::uint32_t span) {
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < 32; i += 8) {
    const __m256i offset =
        _mm256_sub_epi32(Load(cells + i), _mm256_set1_epi32(static_cast<int>(low)));
    const __m256i capped = _mm256_min_epu32(offset, _mm256_set1_epi32(static_cast<int>(span)));
    const __m256 lanes = _mm256_castsi256_ps(_mm256_cmpeq_epi32(offset, capped));
    bits |= static_cast<std::uint32_t>(_mm256_movemask_ps(lanes)) << i;
  }
  return bits;
}

template <typename Number>
[[gnu::target("avx2")]] void KeepWithAvx2(std::span<const Number> cells, Number low, Number span,
                                          std::span<std::uint64_t> words) {
  const std::size_t whole = cells.size() / 64;
  for (std::size_t i = 0; i < whole; ++i) {
    if (words[i] == 0) continue;
    const Number* first = &cells[64 * i];
    words[i] &= Inside(first, low, span) | std::uint64_t{Inside(first + 32, low, span)} << 32;
  }
  KeepPlainly(cells.subspan(64 * whole), low, span, words.subspan(whole));
}

#endif

void Keep(const Cells& cells, std::uint32_t low, std::uint32_t high, RowSet& rows,
          [[maybe_unused]] bool plainly) {
  cells.Visit([&]<typename Number>(const std::vector<Number>& numbers) {
    high = std::min<std::uint32_t>(high, std::numeric_limits<Number>::max());
    if (low > high) return rows.KeepBetween(0, 0);
#if defined(__x86_64__)
    if (!plainly && __builtin_cpu_supports("avx2"))
      return KeepWithAvx2<Number>(numbers, low, high - low, rows.words());
#endif
    KeepPlainly<Number>(numbers, low, high - low, rows.words());
  });
}

}  // namespace

void KeepInRange(const Cells& cells, std::uint32_t low, std::uint32_t high, RowSet& rows) {
  Keep(cells, low, high, rows, false);
}

void KeepInRangePlainly(const Cells& cells, std::uint32_t low, std::uint32_t high, RowSet& rows) {
  Keep(cells, low, high, rows, true);
}

}  // namespace tracelore
