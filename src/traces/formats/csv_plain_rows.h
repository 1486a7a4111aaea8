#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "learn/table.h"

namespace tracelore {

class ColumnCoder;

// The fast path for CSV. It remembers values from one piece of a file to the next.
class PlainRowReader {
 public:
  PlainRowReader(char separator, std::vector<std::string> header);
  PlainRowReader(PlainRowReader&&) noexcept;
  PlainRowReader& operator=(PlainRowReader&&) = delete;
  ~PlainRowReader();

  // True if every line is an ordinary row that ends in a line feed. Otherwise CsvParser must read
  // them. 64 bytes after them must be readable. It touches no table, so readers can run side by
  // side.
  bool Read(std::string_view lines);
  // Moves what was just read into these columns of the table, and returns the number of rows.
  std::size_t AppendTo(Table& table, const std::vector<std::size_t>& columns,
                       std::uint64_t first_line);

 private:
  bool HasIrregularRow() const;

  char separator_;
  std::vector<std::string> header_;
  std::vector<ColumnCoder> coders_;
  bool was_appended_ = false;
};

}  // namespace tracelore
