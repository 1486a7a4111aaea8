#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_pool.h"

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

  explicit Column(std::string name = "") : name_(std::move(name)) {}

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
  // One past the highest code.
  Code code_count() const { return kFirstValue + values_.size(); }
  const std::string& text(Code code) const { return values_[code - kFirstValue]; }
  double number(Code code) const { return numbers_[code - kFirstValue]; }

  std::size_t size() const { return cells_.size(); }
  Code operator[](RowId row) const { return cells_[row]; }
  void Set(RowId row, Code code) { cells_[row] = code; }
  void Append(Code code) { cells_.push_back(code); }
  void Resize(std::size_t rows, Code filler) { cells_.resize(rows, filler); }

  // How many cells hold each code.
  std::vector<std::size_t> Counts() const;
  // The given rows, without the values that none of them holds.
  Column Select(const std::vector<RowId>& rows) const;
  // The same name, role and type, with no values and no cells.
  Column Blank() const;
  // Appends the cells of `source`, each code c as codes[c].
  void AppendRecoded(const Column& source, const std::vector<Code>& codes);

 private:
  std::string name_;
  Type type_ = Type::kUndecided;
  Role role_ = Role::kInput;
  StringPool values_;
  std::vector<double> numbers_;
  std::vector<Code> cells_;
};

}  // namespace tracelore
