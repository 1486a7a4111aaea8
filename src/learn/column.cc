#include "learn/column.h"

#include <ranges>
#include "base/text.h"

namespace tracelore {

void Column::set_type(Type type) {
  type_ = type;
  numbers_.clear();
  for (std::uint32_t i = 0; is_numeric() && i < values_.size(); ++i) {
    numbers_.push_back(ParseNumber(values_[i]).value_or(0));
  }
}

Code Column::Encode(std::string_view value) {
  const std::uint32_t index = values_.Add(value);
  if (is_numeric() && index == numbers_.size()) numbers_.push_back(ParseNumber(value).value_or(0));
  return kFirstValue + index;
}

std::optional<Code> Column::Find(std::string_view value) const {
  const std::optional<std::uint32_t> index = values_.Find(value);
  return index ? std::optional(kFirstValue + *index) : std::nullopt;
}

void Column::FindAll(std::span<const std::string_view> values, std::span<Code> codes) const {
  values_.FindAll(values, codes);
  for (Code& code : codes) code = code == 0 ? kUnknown : kFirstValue + code - 1;
}

std::vector<std::size_t> Column::Counts() const {
  std::vector<std::size_t> counts(code_count());
  cells_.Visit([&](const auto& codes) {
    for (const Code code : codes) ++counts[code];
  });
  return counts;
}

std::span<const Column::Extra> Column::ExtrasOf(RowId row) const {
  return std::ranges::equal_range(extras_, row, {}, &Extra::row);
}

void Column::KeepAsExtra(RowId row, Code earlier, Code successor) {
  std::size_t count = 0;
  for (auto extra = extras_.rbegin(); extra != extras_.rend() && extra->row == row;
       ++extra, ++count) {
    if (extra->code != successor) continue;
    extra->code = earlier;
    return;
  }
  if (count < kMaxExtras) extras_.push_back({row, earlier});
}

Column Column::Blank() const {
  Column blank(name_);
  blank.type_ = type_;
  blank.role_ = role_;
  return blank;
}

Column Column::Select(const std::vector<RowId>& rows) const {
  Column selected = Blank();
  std::vector<char> used(code_count());
  for (RowId place = 0; place < rows.size(); ++place) {
    used[cells_[rows[place]]] = 1;
    if (extras_.empty()) continue;
    for (const Extra& extra : ExtrasOf(rows[place])) {
      used[extra.code] = 1;
      selected.extras_.push_back({place, extra.code});
    }
  }
  std::vector<Code> codes = {kUnknown, kAbsent};
  for (Code code = kFirstValue; code < code_count(); ++code) {
    codes.push_back(used[code] != 0 ? selected.Encode(text(code)) : kUnknown);
  }
  selected.cells_.AppendFrom(cells_, rows, codes);
  for (Extra& extra : selected.extras_) extra.code = codes[extra.code];
  return selected;
}

void Column::AppendRecoded(const Column& source, const std::vector<Code>& codes) {
  for (const auto& [row, code] : source.extras_) {
    if (codes[code] >= kFirstValue)
      extras_.push_back({static_cast<RowId>(size() + row), codes[code]});
  }
  cells_.AppendFrom(source.cells_, std::views::iota(std::size_t{0}, source.size()), codes);
}

void Column::EncodeRest(const Column& source, std::vector<Code>& codes) {
  if (codes.size() == source.code_count()) return;
  for (const std::uint32_t index : values_.AddAll(source.values_, codes.size() - kFirstValue))
    codes.push_back(kFirstValue + index);
  if (is_numeric()) set_type(type_);
}

}  // namespace tracelore
