#include "traces/formats/csv_parser.h"

#include <absl/cleanup/cleanup.h>
#include <csv.h>

#include <vector>

#include "base/text.h"

namespace tracelore {
namespace {

struct Records {
  const std::function<Status(const CsvRecord&)>& visit;
  std::vector<std::string> cells;  // Never shrinks, so that the strings keep their memory.
  std::size_t cell_count = 0;
  std::size_t line = 0;
  std::size_t last_record_line = 0;
  Status status;
};

void OnCell(void* text, std::size_t size, void* context) {
  Records& records = *static_cast<Records*>(context);
  if (records.cell_count == records.cells.size()) records.cells.emplace_back();
  records.cells[records.cell_count++].assign(Trim({static_cast<const char*>(text), size}));
}

void OnRecord(int /*terminator*/, void* context) {
  Records& records = *static_cast<Records*>(context);
  const std::span cells(records.cells.data(), std::exchange(records.cell_count, 0));
  // Records that end in a bare carriage return share a line of the input.
  records.line = std::max(records.line, records.last_record_line + 1);
  records.last_record_line = records.line;
  if (records.status.ok()) records.status = records.visit({cells, records.line});
}

}  // namespace

Status ForEachCsvRecord(Input& input, char separator,
                        const std::function<Status(const CsvRecord&)>& visit) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const absl::Cleanup release = [&] { csv_free(&parser); };
  csv_set_delim(&parser, separator);

  Records records{visit};
  while (records.status.ok()) {
    ASSIGN_OR_RETURN(const std::optional<std::string_view> line, input.ReadLine());
    if (!line) break;
    ++records.line;
    csv_parse(&parser, line->data(), line->size(), OnCell, OnRecord, &records);
    csv_parse(&parser, "\n", 1, OnCell, OnRecord, &records);
  }
  if (records.status.ok() && parser.quoted != 0) {
    return BadInput(AtLine(input.name(), records.last_record_line + 1), "a quote is never closed",
                    "close it, or copy the file again if it is cut off");
  }
  return records.status;
}

}  // namespace tracelore
