#include "workflows/replay_input.h"

#include "localize/live/labeller.h"
#include "report/style.h"
#include "traces/span_table.h"
#include "traces/stream/line_stream.h"

namespace tracelore {
namespace {

constexpr std::size_t kLongBytes = 8 << 20;
constexpr std::size_t kPartBytes = 1 << 20;

bool IsOrderedTable(std::string_view start, const LocalizeOptions& options) {
  TraceData data = LineStream("", options.log_format).Feed(start).value_or(TraceData());
  ConvertSpanRows(data);
  if (data.spans.span_count() > 0 || data.table.row_count() < 2 ||
      100 * data.skipped.total() > data.table.row_count())
    return false;
  StreamContext context;
  const StatusOr<Judged> judged = JudgeRows(std::move(data), options, context);
  if (!judged.ok()) return false;
  // Judging sorts them. Logs are often a little out of order.
  const Table& table = judged->table;
  const auto count = static_cast<RowId>(table.row_count());
  std::size_t moved = 0;
  for (RowId row = 0; row + count / 4 < count; ++row)
    moved += table.info(row).line > table.info(row + count / 4).line ? 1 : 0;
  return 100 * moved <= count;
}

void Tell(const Skipped& skipped, const Remark& remark) {
  for (const std::string& line : Split(SkippedText(skipped), "\n")) {
    if (!line.empty()) remark(line);
  }
}

Status Stream(Input& input, const std::string& log_format, const Remark& remark,
              const std::function<Status(const TraceData&)>& play) {
  input.AcceptCut();
  LineStream lines(input.name(), log_format);
  std::size_t skipped = 0;
  for (bool is_end = false; !is_end;) {
    ASSIGN_OR_RETURN(const std::string_view bytes, input.ReadLines(kPartBytes));
    is_end = bytes.empty();
    ASSIGN_OR_RETURN(const TraceData part, lines.Feed(bytes));
    skipped += part.skipped.total();
    RETURN_IF_ERROR(play(part));
  }
  if (input.is_cut_off()) remark("warning: " + input.name() + " is cut off");
  if (skipped > 0) remark("skipped " + Counted(static_cast<double>(skipped), "line"));
  return OkStatus();
}

}  // namespace

Status ReadInParts(Sources& sources, const LocalizeOptions& options, const Remark& remark,
                   const std::function<Status(const TraceData&)>& play) {
  if (sources.AreFiles()) {
    ASSIGN_OR_RETURN(Input* const first, sources.First());
    ASSIGN_OR_RETURN(const std::string_view start, first->Peek(kLongBytes));
    if (sources.paths.size() == 1 && start.size() >= kLongBytes &&
        !HasWord(start.substr(0, 4096), {"relation"}) &&
        IsOrderedTable(start.substr(0, kPartBytes), options))
      return Stream(*first, options.log_format, remark, play);
  }
  ASSIGN_OR_RETURN(const TraceData data, sources.ReadTraceData(options));
  for (const std::string& gap : data.gaps) remark("warning: " + gap);
  Tell(data.skipped, remark);
  return play(data);
}

}  // namespace tracelore
