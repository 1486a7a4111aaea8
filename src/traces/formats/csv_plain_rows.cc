// The ends of all cells are found first, eight bytes at a time. Most cells are shorter than that,
// so two loads are a cell's key.
#include "traces/formats/csv_plain_rows.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/parallel.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr Code kIrregular = ~Code{0};
constexpr std::uint64_t kEachByte = 0x0101010101010101;

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kMaxRemembered = 30'000;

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

// The codes of cells that fit in so many words, by their bytes.
template <std::size_t kWords>
class ShortCells {
 public:
  using Key = std::array<std::uint64_t, kWords>;

  template <typename Encode>
  Code CodeOf(Key key, Encode encode) {
    const Entry& entry = Place(key);
    return entry.code != kIrregular ? entry.code : Remember(key, encode());
  }

 private:
  struct Entry {
    Key key{};
    Code code = kIrregular;  // Where it is free.
  };

  [[gnu::always_inline]] Entry& Place(Key key) {
    std::size_t place = ((key.front() + (kWords > 1 ? key.back() * 0xBF58476D1CE4E5B9U : 0)) *
                         0x9E3779B97F4A7C15U) >>
                        shift_;
    while (
        (entries_[place].key.front() != key.front() || entries_[place].key.back() != key.back()) &&
        entries_[place].code != kIrregular)
      place = (place + 1) & (entries_.size() - 1);
    return entries_[place];
  }

  [[gnu::noinline]] Code Remember(Key key, Code code) {
    // A sparse table seldom probes twice, which would be a mispredicted branch.
    if ((entries_.size() < 2048 ? 16 : 2) * ++known_ > entries_.size()) {
      --shift_;
      for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.code != kIrregular) Place(entry.key) = entry;
      }
    }
    return (Place(key) = {key, code}).code;
  }

  std::vector<Entry> entries_{16};
  int shift_ = 64 - 4;
  std::size_t known_ = 0;
};

std::uint64_t Prefix(const char* at, std::size_t bytes) {
  return WordAt(at) & ((std::uint64_t{1} << (8 * bytes)) - 1);
}

}  // namespace

// Numbers the values of one column in a dictionary of its own.
class ColumnCoder {
 public:
  // Appends the cells that start at starts[0], starts[width] and so on. False if one is irregular.
  bool Add(const char* text, const std::uint32_t* starts, std::size_t width, char terminator,
           std::span<Code> codes) {
    for (Code& code : codes) {
      const std::string_view cell(text + starts[0], starts[1] - starts[0] - 1);
      if (*(cell.data() + cell.size()) != terminator) return false;
      const auto encode = [&] { return Encode(cell, terminator); };
      if (cell.size() < 8) {
        code = tiny_.CodeOf({Prefix(cell.data(), cell.size())}, encode);
      } else if (cell.size() < 16 && !is_mostly_new_) {
        code =
            short_.CodeOf({WordAt(cell.data()), Prefix(cell.data() + 8, cell.size() - 8)}, encode);
      } else {
        code = encode();
      }
      if (code == kIrregular) return false;
      starts += width;
    }
    column_.Append(codes);
    return true;
  }

  const Column& column() const { return column_; }
  Code first_new_code() const { return static_cast<Code>(in_table_.size()); }

  void AppendTo(Column& target) {
    target.EncodeRest(column_, in_table_);
    target.AppendRecoded(column_, in_table_);
    column_.Resize(0, kUnknown);
    if (in_table_.size() < kMaxRemembered && !is_mostly_new_) return;
    // Ids do not recur, so remembering them would only hold them twice.
    *this = {};
    is_mostly_new_ = true;
  }

 private:
  [[gnu::noinline]] Code Encode(std::string_view cell, char terminator) {
    if (terminator == '\n' && cell.ends_with('\r')) cell.remove_suffix(1);
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
    if (std::ranges::any_of(cell, [](char c) { return c == '"' || c == '\r' || c == '\0'; }))
      return kIrregular;
    cell = Trim(cell);
    if (cell.empty() || cell == "?") return cell.empty() ? kAbsent : kUnknown;
    return column_.Encode(cell);
  }

  Column column_;
  std::vector<Code> in_table_ = {kUnknown, kAbsent};
  ShortCells<1> tiny_;
  ShortCells<2> short_;
  bool is_mostly_new_ = false;
};

PlainRowReader::PlainRowReader(char separator, std::vector<std::string> header)
    : separator_(separator), header_(std::move(header)) {}
PlainRowReader::PlainRowReader(PlainRowReader&&) noexcept = default;
PlainRowReader::~PlainRowReader() = default;

bool PlainRowReader::Read(std::string_view lines) {
  const std::size_t width = header_.size();
  if (!std::exchange(was_appended_, false)) coders_.assign(width, {});
  if (std::endian::native != std::endian::little || !lines.ends_with('\n') || !IsUtf8(lines))
    return false;
  std::vector<std::uint32_t> starts;
  std::vector<Code> codes;
  // In blocks that stay in the cache.
  while (!lines.empty()) {
    const std::string_view block =
        lines.substr(0, std::min(lines.find('\n', kBlockBytes), lines.size()) + 1);
    lines.remove_prefix(block.size());
    const std::size_t cells = FindCells(block, separator_, starts);
    if (cells % width != 0) return false;
    codes.resize(cells / width);
    for (std::size_t i = 0; i < width; ++i) {
      if (!coders_[i].Add(block.data(), &starts[i], width, i + 1 == width ? '\n' : separator_,
                          codes))
        return false;
    }
  }
  return !HasIrregularRow();
}

// A comment, a repeated header, or a row of empty cells.
bool PlainRowReader::HasIrregularRow() const {
  const Column& first = coders_[0].column();
  for (Code code = coders_[0].first_new_code(); code < first.code_count(); ++code) {
    if (first.text(code) == header_[0] || first.text(code).starts_with("# ")) return true;
  }
  for (RowId row = 0; row < first.size(); ++row) {
    if (first[row] < kFirstValue && std::ranges::all_of(coders_, [&](const ColumnCoder& coder) {
          return coder.column()[row] < kFirstValue;
        }))
      return true;
  }
  return false;
}

std::size_t PlainRowReader::AppendTo(Table& table, const std::vector<std::size_t>& columns,
                                     std::uint64_t first_line) {
  const std::size_t rows = coders_[0].column().size();
  ParallelFor(columns.size(),
              [&](std::size_t i) { coders_[i].AppendTo(table.column(columns[i])); });
  table.CompleteRows(rows, first_line);
  was_appended_ = true;
  return rows;
}

}  // namespace tracelore
