#include "traces/formats/table_columns.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/input.h"
#include "base/limits.h"
#include "base/text.h"

namespace tracelore {

StatusOr<std::vector<std::size_t>> AddHeader(const std::vector<std::string>& names,
                                             std::string_view where, Table& table) {
  if (names.size() > limits::kMaxColumns) {
    return BadInput(where, fmt::format("more than {} columns", Grouped(limits::kMaxColumns)),
                    "export fewer");
  }
  absl::flat_hash_map<std::string, std::string> earlier;
  for (const Column& column : table.columns()) earlier[Lower(column.name())] = column.name();

  absl::flat_hash_map<std::string, int> uses;
  std::vector<std::size_t> indexes;
  for (std::string name : names) {
    if (!IsUtf8(name)) return NotUtf8(where);
    if (name.empty()) name = fmt::format("column {}", indexes.size() + 1);
    if (const int use = ++uses[Lower(name)]; use > 1) name = fmt::format("{} ({})", name, use);
    const auto known = earlier.find(Lower(name));
    indexes.push_back(table.AddColumn(known == earlier.end() ? name : known->second));
  }
  return indexes;
}

}  // namespace tracelore
