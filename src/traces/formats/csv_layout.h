#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tracelore {

struct CsvLayout {
  char separator = ',';
  std::size_t header_line = 1;  // What stands above is a title, notes or group headings.
  std::size_t width = 0;        // Without the empty columns that a trailing separator makes.
  bool header_is_data = false;
};

// Nothing if the start of a file shows no table of two columns or more.
std::optional<CsvLayout> FindCsvLayout(std::string_view start);

}  // namespace tracelore
