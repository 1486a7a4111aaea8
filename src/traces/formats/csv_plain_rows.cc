// The ends of all cells are found first, eight bytes at a time. Most cells are shorter than that,
// so one load is a cell's key.
#include "traces/formats/csv_plain_rows.h"

#include <bit>
#include <cstring>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr Code kIrregular = ~Code{0};
constexpr std::uint64_t kEachByte = 0x0101010101010101;

constexpr std::size_t kBlockBytes = 1 << 15;

std::uint64_t WordAt(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// The top bit of each byte of `word` that differs from `byte`.
std::uint64_t Others(std::uint64_t word, char byte) {
  constexpr std::uint64_t kLowBits = 0x7F * kEachByte;
  word ^= kEachByte * static_cast<unsigned char>(byte);
  return ((word & kLowBits) + kLowBits) | word;
}

// Lists where each cell starts, and then the end of the lines. Returns the number of cells.
std::size_t FindCells(std::string_view lines, char separator, std::vector<std::uint32_t>& starts) {
  if (starts.size() <= lines.size()) starts.resize(lines.size() + 1);
  std::uint32_t* next = &starts[1];
  for (std::uint32_t offset = 0; offset < lines.size(); offset += 64) {
    std::uint64_t ends = 0;
#pragma GCC unroll 8
    for (std::uint32_t i = 0; i < 64; i += 8) {
      const std::uint64_t word = WordAt(lines.data() + offset + i);
      const std::uint64_t marks =
          ~(Others(word, separator) & Others(word, '\n')) & (kEachByte << 7);
      // The product gathers the eight marks in its top byte.
      ends |= (marks * 0x0002040810204081U) >> 56 << i;
    }
    if (lines.size() - offset < 64) ends &= (std::uint64_t{1} << (lines.size() - offset)) - 1;
    for (; ends != 0; ends &= ends - 1) *next++ = offset + std::countr_zero(ends) + 1;
  }
  return next - &starts[1];
}

class ColumnCoder {
 public:
  explicit ColumnCoder(bool ends_line) : ends_line_(ends_line) {}

  // Appends the cells that start at starts[0], starts[width] and so on. False if one is irregular.
  bool Add(const char* text, const std::uint32_t* starts, std::size_t width, char terminator,
           std::span<Code> codes) {
    for (Code& code : codes) {
      const std::string_view cell(text + starts[0], starts[1] - starts[0] - 1);
      if (*(cell.data() + cell.size()) != terminator) return false;
      if (cell.size() < sizeof(std::uint64_t)) {
        const std::uint64_t key =
            WordAt(cell.data()) & ((std::uint64_t{1} << (8 * cell.size())) - 1);
        const Entry& entry = Place(key);
        code = entry.key == key ? entry.code : Remember(key, cell);
      } else {
        code = Any(cell);
      }
      if (code == kIrregular) return false;
      starts += width;
    }
    column_.Append(codes);
    return true;
  }

  Column& column() { return column_; }

 private:
  Code Any(std::string_view cell) {
    if (ends_line_ && cell.ends_with('\r')) cell.remove_suffix(1);
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
    if (std::ranges::any_of(cell, [](char c) { return c == '"' || c == '\r' || c == '\0'; }))
      return kIrregular;
    cell = Trim(cell);
    if (cell.empty() || cell == "?") return cell.empty() ? kAbsent : kUnknown;
    return column_.Encode(cell);
  }

  // No key has eight bytes.
  static constexpr std::uint64_t kFree = ~std::uint64_t{0};

  struct Entry {
    std::uint64_t key = kFree;
    Code code = kUnknown;
  };

  Entry& Place(std::uint64_t key) {
    std::size_t place = (key * 0x9E3779B97F4A7C15U) >> shift_;
    while (entries_[place].key != key && entries_[place].key != kFree)
      place = (place + 1) & (entries_.size() - 1);
    return entries_[place];
  }

  [[gnu::noinline]] Code Remember(std::uint64_t key, std::string_view cell) {
    // A sparse table seldom probes twice, which would be a mispredicted branch.
    if ((entries_.size() < 4096 ? 16 : 2) * ++known_ > entries_.size()) {
      --shift_;
      for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.key != kFree) Place(entry.key) = entry;
      }
    }
    return (Place(key) = {key, Any(cell)}).code;
  }

  Column column_;
  std::vector<Entry> entries_{64};
  int shift_ = 64 - 6;
  std::size_t known_ = 0;
  bool ends_line_;
};

// Whether a row may be a comment or a repeated header, judging by the first column.
bool NeedsCare(const Column& column, const std::string& name) {
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const std::string& text = column.text(code);
    if (text == name || text.starts_with("# ")) return true;
  }
  return false;
}

}  // namespace

std::vector<Column> ReadPlainRows(std::string_view lines, char separator,
                                  const std::vector<std::string>& header) {
  if (std::endian::native != std::endian::little || !lines.ends_with('\n') || !IsUtf8(lines))
    return {};
  const std::size_t width = header.size();
  std::vector<ColumnCoder> coders;
  for (std::size_t i = 0; i < width; ++i) coders.emplace_back(i + 1 == width);
  std::vector<std::uint32_t> starts;
  std::vector<Code> codes;
  // In blocks that stay in the cache.
  while (!lines.empty()) {
    const std::string_view block =
        lines.substr(0, std::min(lines.find('\n', kBlockBytes), lines.size()) + 1);
    lines.remove_prefix(block.size());
    const std::size_t cells = FindCells(block, separator, starts);
    if (cells % width != 0) return {};
    codes.resize(cells / width);
    for (std::size_t i = 0; i < width; ++i) {
      if (!coders[i].Add(block.data(), &starts[i], width, i + 1 == width ? '\n' : separator, codes))
        return {};
    }
  }
  for (RowId row = 0; row < coders[0].column().size(); ++row) {
    if (std::ranges::all_of(coders,
                            [&](ColumnCoder& coder) { return coder.column()[row] < kFirstValue; }))
      return {};
  }
  if (NeedsCare(coders[0].column(), header[0])) return {};
  std::vector<Column> columns;
  for (ColumnCoder& coder : coders) columns.push_back(std::move(coder.column()));
  return columns;
}

}  // namespace tracelore
