#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/string_pool.h"
#include "learn/cells.h"

namespace tracelore {

// What a cell holds: one of the two marks, or the number of a value in the column's dictionary.
using Code = std::uint32_t;
constexpr Code kUnknown = 0;  // Not observed. Satisfies no condition.
constexpr Code kAbsent = 1;   // Observed to have no value.
constexpr Code kFirstValue = 2;

using RowId = std::uint32_t;

// One attribute of every row, dictionary-coded.
class Column {
 public:
  enum class Type : std::uint8_t { kUndecided, kText, kNumber };
  // How readily a rule should name the column.
  enum class Role : std::uint8_t { kInput, kVersion, kStandIn };

  static constexpr std::size_t kMaxExtras = 63;

  struct Extra {
    RowId row;
    Code code;
  };

  Column() = default;
  explicit Column(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }
  Role role() const { return role_; }
  void set_role(Role role) { role_ = role; }
  Type type() const { return type_; }
  bool is_numeric() const { return type_ == Type::kNumber; }
  // For kNumber, every value must be a number, now and later.
  void set_type(Type type);

  // Adds the value to the dictionary if it is new.
  Code Encode(std::string_view value);
  std::optional<Code> Find(std::string_view value) const;
  // The same for a few dozen values, and quicker. One that is new gets kUnknown.
  void FindAll(std::span<const std::string_view> values, std::span<Code> codes) const;
  // One past the highest code.
  Code code_count() const { return kFirstValue + values_.size(); }
  const std::string& text(Code code) const { return values_[code - kFirstValue]; }
  double number(Code code) const { return numbers_[code - kFirstValue]; }

  std::size_t size() const { return cells_.size(); }
  Code operator[](RowId row) const { return cells_[row]; }
  void Set(RowId row, Code code) { cells_.Set(row, code); }
  void Append(Code code) { cells_.Append(code); }
  // Each must be below code_count().
  void Append(std::span<const Code> codes) {
    cells_.Edit(code_count() - 1, [&](auto& cells) {
      cells.resize(cells.size() + codes.size());
      std::ranges::copy(codes, cells.data() + cells.size() - codes.size());
    });
  }
  void Resize(std::size_t rows, Code filler) { cells_.Resize(rows, filler); }
  const Cells& cells() const { return cells_; }

  // A row that has several values holds one in its cell, and the others here, ordered by row.
  const std::vector<Extra>& extras() const { return extras_; }
  // Makes it the value in the cell, and keeps an earlier one, up to kMaxExtras. No later row may
  // have extras.
  void AddValue(RowId row, Code code) {
    if (const Code earlier = cells_[row]; earlier != code) {
      if (earlier >= kFirstValue) KeepAsExtra(row, earlier, code);
      Set(row, code);
    }
  }
  std::span<const Extra> ExtrasOf(RowId row) const;
  void DropExtras() { extras_ = {}; }

  // How many cells hold each code. Extras do not count.
  std::vector<std::size_t> Counts() const;
  // The given rows, without the values that none of them holds.
  Column Select(const std::vector<RowId>& rows) const;
  // The same name, role and type, with no values and no cells.
  Column Blank() const;
  // Appends the cells of `source`, each code c as codes[c].
  void AppendRecoded(const Column& source, const std::vector<Code>& codes);
  // Encodes the values of `source` from code codes.size() on, and appends their codes here.
  void EncodeRest(const Column& source, std::vector<Code>& codes);

 private:
  void KeepAsExtra(RowId row, Code earlier, Code successor);

  std::string name_;
  Type type_ = Type::kUndecided;
  Role role_ = Role::kInput;
  StringPool values_;
  std::vector<double> numbers_;
  Cells cells_;
  std::vector<Extra> extras_;
};

}  // namespace tracelore
