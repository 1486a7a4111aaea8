#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "learn/table.h"

// Rows that stand alone, so that any of them can be kept or dropped, with all its values.
namespace tracelore {

struct PackedRow {
  std::uint64_t hash = 0;  // Decides whether a sample holds it.
  std::uint64_t sequence = 0;
  Time time;
  double weight = 1;
  bool is_fault = false;
  std::string trace_id;
  std::string cells;  // Those that are not absent, each after the number of its column.
  std::string timing;

  std::size_t bytes() const {
    return sizeof(PackedRow) + trace_id.size() + cells.size() + timing.size();
  }
};
using PackedRows = std::vector<std::shared_ptr<const PackedRow>>;

// Numbers the columns of packed rows. Past a limit, it forgets those that are used least, and rows
// lose their cells.
struct ColumnNumbers {
  static constexpr std::size_t kMaxColumns = 2000;

  struct Known {
    std::string name;
    std::uint64_t number = 0;
    double uses = 0;
  };
  std::map<std::string, Known> by_lower_name;
  std::uint64_t next = 0;

  // The cells of each row of the table.
  std::vector<std::string> Pack(const Table& table);
  // Without labels. A row that has no trace id is called after its sequence number.
  Table Unpack(const PackedRows& rows) const;
};

}  // namespace tracelore
