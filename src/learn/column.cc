#include "learn/column.h"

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

std::vector<std::size_t> Column::Counts() const {
  std::vector<std::size_t> counts(code_count());
  for (const Code code : cells_) ++counts[code];
  return counts;
}

Column Column::Blank() const {
  Column blank(name_);
  blank.type_ = type_;
  blank.role_ = role_;
  return blank;
}

Column Column::Select(const std::vector<RowId>& rows) const {
  std::vector<bool> used(code_count());
  for (const RowId row : rows) used[cells_[row]] = true;
  Column selected = Blank();
  std::vector<Code> codes = {kUnknown, kAbsent};
  for (Code code = kFirstValue; code < code_count(); ++code) {
    codes.push_back(used[code] ? selected.Encode(text(code)) : kUnknown);
  }
  selected.cells_.reserve(rows.size());
  for (const RowId row : rows) selected.Append(codes[cells_[row]]);
  return selected;
}

void Column::AppendRecoded(const Column& source, const std::vector<Code>& codes) {
  cells_.reserve(size() + source.size());
  for (const Code code : source.cells_) Append(codes[code]);
}

}  // namespace tracelore
