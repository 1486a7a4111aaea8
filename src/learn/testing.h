#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "base/text.h"
#include "learn/rule.h"

// Tables for tests.
namespace tracelore {

// From lines such as "a,#n,label". The last column is the label, and # marks a numeric one.
// An empty cell is absent, and "?" unknown.
inline Table TableOf(const std::vector<std::string>& lines) {
  Table table;
  const std::vector<std::string> names = Split(lines.front(), ",");
  for (std::size_t i = 0; i + 1 < names.size(); ++i) {
    const bool numeric = names[i].starts_with('#');
    table.column(table.AddColumn(names[i].substr(numeric ? 1 : 0)))
        .set_type(numeric ? Column::Type::kNumber : Column::Type::kText);
  }
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const RowId row = table.AddRow({.sequence = line});
    const std::vector<std::string> cells = Split(lines[line], ",");
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Column& column = i + 1 < names.size() ? table.column(i) : table.labels();
      if (cells[i] != "?") column.Set(row, cells[i].empty() ? kAbsent : column.Encode(cells[i]));
    }
  }
  return table;
}

// Text columns a, b and c hold 0 to 4, and the numeric column n holds 0 to 99.
struct Draw {
  int a, b, c, n;
};

inline Table PlantedTable(int rows, const std::function<std::string(const Draw&)>& label,
                          unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  std::vector<std::string> lines = {"a,b,c,#n,label"};
  for (int i = 0; i < rows; ++i) {
    const Draw draw{below(5), below(5), below(5), below(100)};
    lines.push_back(Join({std::to_string(draw.a), std::to_string(draw.b), std::to_string(draw.c),
                          std::to_string(draw.n), label(draw)},
                         ","));
  }
  return TableOf(lines);
}

// Each rule as text, with its conditions in alphabetical order.
inline std::vector<std::string> Spelled(std::vector<Rule> rules) {
  std::vector<std::string> texts;
  for (Rule& rule : rules) {
    std::ranges::sort(rule.conditions, {}, [](const Condition& c) { return ToString(c); });
    texts.push_back(ToString(rule));
  }
  return texts;
}

}  // namespace tracelore
