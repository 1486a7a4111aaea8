#include "learn/rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/secrets/hiding.h"
#include "base/templates.h"
#include "base/text.h"
#include "learn/hidden_values.h"
#include "learn/range_filter.h"

namespace tracelore {
namespace {

bool Compare(double number, Op op, double bound) {
  if (op == Op::kBelow) return number < bound;
  if (op == Op::kAtMost) return number <= bound;
  return op == Op::kAbove ? number > bound : number >= bound;
}

bool AcceptsText(const Condition& condition, const std::string& text) {
  if (condition.op == Op::kAbsent) return false;
  if (condition.is_comparison()) {
    const std::optional<double> number = ParseNumber(text);
    return number && Compare(*number, condition.op, condition.bound);
  }
  const bool listed = std::ranges::find(condition.values, text) != condition.values.end();
  return listed != (condition.op == Op::kDiffers);
}

bool IsUpperBound(Op op) { return op == Op::kBelow || op == Op::kAtMost; }

bool Within(const Lifetime& lifetime, std::uint64_t sequence) {
  return sequence >= lifetime.first.value_or(0) && sequence <= lifetime.last.value_or(sequence);
}

}  // namespace

std::string_view Symbol(Op op) {
  static constexpr std::array<std::string_view, 8> kSymbols = {"=",  "!=", "in", "<",
                                                               "<=", ">",  ">=", "absent"};
  return kSymbols.at(static_cast<std::size_t>(op));
}

bool Condition::Accepts(const Column& column, Code code) const {
  if (code < kFirstValue) return code == kAbsent && op == Op::kAbsent;
  if (is_comparison() && column.is_numeric()) return Compare(column.number(code), op, bound);
  return AcceptsText(*this, column.text(code));
}

bool Condition::Accepts(const std::optional<std::string>& value) const {
  if (!value) return op == Op::kAbsent;
  if (attribute.ends_with(kTemplateSuffix) && op != Op::kAbsent &&
      std::ranges::count(values, *value) == 0)
    return AcceptsText(*this, WithoutIds(*value));
  if (!hides_secret()) return AcceptsText(*this, *value);
  const std::string shown = AsInTraces(attribute, *value);
  return AcceptsText(*this, IsSecretAttribute(attribute) ? MaskedValue(attribute, shown) : shown);
}

bool Condition::hides_secret() const { return std::ranges::any_of(values, HoldsHiddenSecret); }

bool Condition::Implies(const Condition& other) const {
  if (attribute != other.attribute) return false;
  if (*this == other) return true;
  if (op == Op::kEquals || op == Op::kIn) {
    return std::ranges::all_of(values, [&](const auto& text) { return AcceptsText(other, text); });
  }
  if (!is_comparison() || !other.is_comparison()) return false;
  if (IsUpperBound(op) != IsUpperBound(other.op)) return false;
  return Compare(bound, other.op, other.bound);
}

std::string NewRuleId(const std::vector<Condition>& conditions, std::string_view origin) {
  std::vector<std::string> parts;
  parts.reserve(conditions.size());
  for (const Condition& condition : conditions) parts.push_back(ToString(condition));
  std::ranges::sort(parts);
  if (!origin.empty()) parts.emplace_back(origin);
  return Sha256(Join(parts, "\n")).substr(0, 8);
}

RowSet Cover(const Condition& condition, const Table& table) {
  RowSet rows(table.row_count());
  const Column* column = table.Find(condition.attribute);
  if (column == nullptr) return rows;
  std::vector<char> accepted(column->code_count());
  for (Code code = 0; code < accepted.size(); ++code) {
    accepted[code] = static_cast<char>(condition.Accepts(*column, code));
  }
  std::vector<std::pair<Code, Code>> ranges;
  for (Code code = 0; code < accepted.size(); ++code) {
    if (accepted[code] == 0) continue;
    if (code == 0 || accepted[code - 1] == 0) ranges.emplace_back(code, code);
    ranges.back().second = code;
  }
  // A range is tested in many cells at once, and "anything but x" is two or three.
  if (ranges.size() <= 3) {
    for (const auto& [first, last] : ranges) {
      RowSet within = RowSet::Full(table.row_count());
      KeepInRange(column->cells(), first, last, within);
      rows |= within;
    }
  } else {
    column->cells().Visit([&](const auto& codes) {
      for (std::size_t row = 0; row < codes.size(); ++row)
        rows.words()[row / 64] |= static_cast<std::uint64_t>(accepted[codes[row]] != 0)
                                  << (row % 64);
    });
  }
  for (const auto& [row, code] : column->extras()) {
    if (accepted[code] != 0) rows.Add(row);
  }
  return rows;
}

RowSet Cover(const Rule& rule, const Table& table) {
  RowSet rows = RowSet::Full(table.row_count());
  for (const Condition& condition : rule.conditions) rows &= Cover(condition, table);
  if (!rule.lifetime.first && !rule.lifetime.last) return rows;
  RowSet in_time(table.row_count());
  rows.ForEach([&](RowId row) {
    if (Within(rule.lifetime, table.sequence(row))) in_time.Add(row);
  });
  return in_time;
}

bool Matches(const Rule& rule, const Table& table, RowId row) {
  return Within(rule.lifetime, table.sequence(row)) &&
         std::ranges::all_of(rule.conditions, [&](const Condition& condition) {
           const Column* column = table.Find(condition.attribute);
           if (column == nullptr) return false;
           return condition.Accepts(*column, (*column)[row]) ||
                  std::ranges::any_of(column->ExtrasOf(row), [&](const Column::Extra& extra) {
                    return condition.Accepts(*column, extra.code);
                  });
         });
}

bool Subsumes(const Rule& general, const Rule& special) {
  return std::ranges::all_of(general.conditions, [&](const Condition& required) {
    return std::ranges::any_of(special.conditions,
                               [&](const Condition& given) { return given.Implies(required); });
  });
}

void Simplify(std::vector<Condition>& conditions) {
  std::vector<Condition> kept;
  for (Condition& next : conditions) {
    if (std::ranges::any_of(kept, [&](const Condition& c) { return c.Implies(next); })) continue;
    std::erase_if(kept, [&](const Condition& c) { return next.Implies(c); });
    kept.push_back(std::move(next));
  }
  conditions = std::move(kept);
}

std::string ToString(const Condition& condition) {
  if (condition.op == Op::kAbsent) return condition.attribute + " is absent";
  if (condition.op == Op::kDiffers && condition.values.front().empty())
    return condition.attribute + " is present";
  std::string operand =
      condition.is_comparison() ? FormatNumber(condition.bound) : Join(condition.values, ", ");
  if (condition.op == Op::kIn) operand = "{" + operand + "}";
  return fmt::format("{} {} {}", condition.attribute, Symbol(condition.op),
                     operand.empty() ? "\"\"" : operand);
}

std::string ToString(const Rule& rule) {
  std::vector<std::string> parts;
  parts.reserve(rule.conditions.size());
  for (const Condition& condition : rule.conditions) parts.push_back(ToString(condition));
  return Join(parts, " and ");
}

}  // namespace tracelore
