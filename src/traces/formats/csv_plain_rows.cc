// Most cells are shorter than a machine word, so one load finds a cell's end and is its key.
#include "traces/formats/csv_plain_rows.h"

#include <bit>
#include <cstring>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr Code kIrregular = ~Code{0};
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// The lowest set bit lies in the first byte of `word` that equals `byte`.
std::uint64_t Find(std::uint64_t word, char byte) {
  word ^= kEachByte * static_cast<unsigned char>(byte);
  return (word - kEachByte) & ~word & (kEachByte << 7);
}

class ColumnCoder {
 public:
  explicit ColumnCoder(bool ends_line) : ends_line_(ends_line) {}

  Code Short(std::uint64_t key, std::string_view cell) {
    const Entry& entry = Place(key);
    return entry.key == key ? entry.code : Remember(key, cell);
  }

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

  Column& column() { return column_; }

 private:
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

// Reads the cell at `at`, which must end in `terminator`, and moves past it.
Code ReadCell(const char*& at, char separator, char terminator, ColumnCoder& coder) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  const std::uint64_t ends = Find(word, separator) | Find(word, '\n');
  const char* start = at;
  if (ends != 0) {
    const int bits = std::countr_zero(ends) - 7;
    at += bits / 8;
    if (*at++ != terminator) return kIrregular;
    return coder.Short(word & ((std::uint64_t{1} << bits) - 1), {start, at - 1});
  }
  for (at += sizeof word; *at != separator && *at != '\n';) ++at;
  return *at++ == terminator ? coder.Any({start, at - 1}) : kIrregular;
}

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
  // Rows are turned into columns in blocks that stay in the cache.
  constexpr std::size_t kBlock = 250;
  std::vector<Code> block(width * kBlock);
  for (const char* at = lines.data(); at != lines.data() + lines.size();) {
    std::size_t rows = 0;
    for (; rows < kBlock && at != lines.data() + lines.size(); ++rows) {
      Code largest = 0;
      for (std::size_t i = 0; i < width; ++i) {
        const Code code = ReadCell(at, separator, i + 1 == width ? '\n' : separator, coders[i]);
        if (code == kIrregular) return {};
        block[i * kBlock + rows] = code;
        largest = std::max(largest, code);
      }
      if (largest < kFirstValue) return {};
    }
    for (std::size_t i = 0; i < width; ++i) coders[i].column().Append({&block[i * kBlock], rows});
  }
  if (NeedsCare(coders[0].column(), header[0])) return {};
  std::vector<Column> columns;
  for (ColumnCoder& coder : coders) columns.push_back(std::move(coder.column()));
  return columns;
}

}  // namespace tracelore
