#include "learn/packed_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include <array>
#include "base/mix.h"
#include "base/packing.h"
#include "base/text.h"
#include "base/work.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxValueBytes = 1024;
constexpr std::uint64_t kWorkPerByte = 6;

// For each code. The length of a value is written one higher, since 0 is an unknown cell.
std::vector<std::string> PackCodes(const Column& column, std::uint64_t number) {
  std::vector<std::string> packed(column.code_count());
  for (Code code = kUnknown; code < column.code_count(); ++code) {
    if (code == kAbsent) continue;
    std::string value = code == kUnknown ? "" : column.text(code);
    if (value.size() > kMaxValueBytes)
      value = fmt::format("{}{:x}", Abbreviated(value, kMaxValueBytes / 4), StableHash(value));
    Packer cell;
    cell(number, code == kUnknown ? 0 : value.size() + 1);
    packed[code] = cell.bytes + value;
  }
  return packed;
}

// Most values are short and recur, and then cost no search of the dictionary.
class CellWriter {
 public:
  explicit CellWriter(const std::string& name) : column_(name) {}

  Column& column() { return column_; }

  void Add(RowId row, std::string_view value) {
    if (value.size() >= sizeof(std::uint64_t)) return column_.AddValue(row, column_.Encode(value));
    std::uint64_t word = 1;
    for (const char c : value) word = word << 8 | static_cast<unsigned char>(c);
    auto& [known, code] = recent_[word * 0x9E3779B97F4A7C15U >> (64 - kRecentBits)];
    if (std::exchange(known, word) != word) code = column_.Encode(value);
    column_.AddValue(row, code);
  }

 private:
  static constexpr int kRecentBits = 8;

  Column column_;
  std::array<std::pair<std::uint64_t, Code>, 1 << kRecentBits> recent_{};
};

void ForgetLeastUsed(std::map<std::string, ColumnNumbers::Known>& known) {
  std::vector<std::pair<double, std::string>> ranked;
  for (auto& [key, column] : known) ranked.emplace_back(column.uses *= 0.9, key);
  std::ranges::stable_sort(ranked, std::greater());
  for (std::size_t i = ColumnNumbers::kMaxColumns / 2; i < ranked.size(); ++i)
    known.erase(ranked[i].second);
}

}  // namespace

std::vector<std::string> ColumnNumbers::Pack(const Table& table) {
  std::vector<std::string> rows(table.row_count());
  for (const Column& column : table.columns()) {
    const auto [place, is_new] = by_lower_name.try_emplace(Lower(column.name()));
    Known& known = place->second;
    if (is_new) known = {column.name(), next++};
    const std::vector<std::string> packed = PackCodes(column, known.number);
    for (const auto& [row, code] : column.extras()) rows[row] += packed[code];
    column.cells().Visit([&](const auto& codes) {
      for (std::size_t row = 0; row < codes.size(); ++row) rows[row] += packed[codes[row]];
      known.uses += static_cast<double>(codes.size() - std::ranges::count(codes, kAbsent));
    });
  }
  for (std::string& row : rows) row.shrink_to_fit();
  if (by_lower_name.size() > kMaxColumns) ForgetLeastUsed(by_lower_name);
  return rows;
}

Table ColumnNumbers::Unpack(const PackedRows& rows) const {
  std::map<std::uint64_t, std::string> names;
  for (const auto& [key, known] : by_lower_name) names[known.number] = known.name;
  std::vector<std::uint64_t> numbers;
  std::vector<CellWriter> writers;
  for (const auto& [number, name] : names) {
    numbers.push_back(number);
    writers.emplace_back(name);
  }
  Table table;
  for (const auto& packed : rows) {
    const std::string name =
        packed->trace_id.empty() ? fmt::format("row {}", packed->sequence + 1) : packed->trace_id;
    const RowId row = table.AddRow({.weight = packed->weight,
                                    .sequence = packed->sequence,
                                    .time = packed->time,
                                    .trace_id = name,
                                    .timing = packed->timing});
    // Cells mostly come in the order of the writers.
    std::size_t place = 0;
    for (Unpacker cells(packed->cells); !cells.is_done(); ++place) {
      const std::uint64_t number = cells.Number();
      const std::size_t length = cells.Number();
      const std::string_view value = cells.Bytes(length > 0 ? length - 1 : 0);
      if (place >= numbers.size() || numbers[place] != number)
        place = std::ranges::lower_bound(numbers, number) - numbers.begin();
      if (place == numbers.size() || numbers[place] != number) continue;
      Column& column = writers[place].column();
      if (column.size() == 0) column.Resize(rows.size(), kAbsent);
      length == 0 ? column.Set(row, kUnknown) : writers[place].Add(row, value);
    }
    counted_work += kWorkPerByte * packed->bytes();
  }
  for (CellWriter& writer : writers) {
    if (writer.column().size() > 0) table.PutColumn(std::move(writer.column()));
  }
  return table;
}

}  // namespace tracelore
