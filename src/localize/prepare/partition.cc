#include "localize/prepare/partition.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "localize/prepare/attribute_names.h"

namespace tracelore {
namespace {

std::string Sign(double number) {
  if (number == 0) return "zero";
  return number < 0 ? "negative" : "positive";
}

std::string Interval(double number, const std::vector<double>& cuts) {
  const auto above = std::ranges::upper_bound(cuts, number);
  if (above == cuts.begin()) return fmt::format("below {}", *above);
  if (above == cuts.end()) return fmt::format("{} or more", cuts.back());
  return fmt::format("{} to below {}", *std::prev(above), *above);
}

}  // namespace

StatusOr<std::string> ApplyPartition(std::string_view specification, Table& table) {
  const auto malformed = [&] {
    return BadInput("--partition", fmt::format("'{}' is not a partition", specification),
                    "write ATTRIBUTE=sign, or the cuts as in ATTRIBUTE=10,40");
  };
  const std::size_t equals = specification.rfind('=');
  if (equals == std::string_view::npos) return malformed();
  const std::string_view parts = Trim(specification.substr(equals + 1));
  std::vector<double> cuts;
  if (!EqualsIgnoringCase(parts, "sign")) {
    for (const std::string& text : Split(parts, ",")) {
      const std::optional<double> cut = ParseNumber(Trim(text));
      if (!cut) return malformed();
      cuts.push_back(*cut);
    }
    std::ranges::sort(cuts);
  }

  ASSIGN_OR_RETURN(const std::size_t index,
                   FindColumn(Trim(specification.substr(0, equals)), "--partition", table));
  Column& column = table.column(index);
  Column partitioned = column.Blank();
  partitioned.set_type(Column::Type::kText);
  std::vector<Code> codes = {kUnknown, kAbsent};
  for (Code code = kFirstValue; code < column.code_count(); ++code) {
    const std::optional<double> number = ParseNumber(column.text(code));
    if (!number) {
      return BadInput("--partition",
                      fmt::format("{} holds '{}', which is not a number", column.name(),
                                  Abbreviated(column.text(code))),
                      "partition only numeric attributes, each once");
    }
    codes.push_back(partitioned.Encode(cuts.empty() ? Sign(*number) : Interval(*number, cuts)));
  }
  partitioned.AppendRecoded(column, codes);
  column = std::move(partitioned);
  return column.name();
}

}  // namespace tracelore
