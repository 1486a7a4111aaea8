#include "watch/piped_input.h"

#include <poll.h>
#include <unistd.h>

#include <future>

#include "traces/stream/line_stream.h"

namespace tracelore {
namespace {

constexpr std::size_t kPieceBytes = 1 << 20;
constexpr int kPollMilliseconds = 100;

// What is there, after a short wait. Nothing at the end.
std::optional<std::string> ReadAvailable() {
  std::string bytes;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  while (bytes.size() < kPieceBytes && poll(&input, 1, bytes.empty() ? kPollMilliseconds : 1) > 0) {
    std::array<char, 1 << 16> room{};
    const ssize_t count = read(STDIN_FILENO, room.data(), room.size());
    if (count <= 0) return bytes.empty() ? std::nullopt : std::optional(bytes);
    bytes.append(room.data(), count);
  }
  return bytes;
}

Status SubmitAndWait(LiveRun& run, const Arrival& arrival, const std::stop_token& stop) {
  while (true) {
    const auto promise = std::make_shared<std::promise<Status>>();
    std::future<Status> answer = promise->get_future();
    run.Submit(arrival, [promise](const Status& status) { promise->set_value(status); });
    Status status = answer.get();
    if (stop.stop_requested() ||
        !(absl::IsUnavailable(status) || absl::IsResourceExhausted(status)))
      return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(kPollMilliseconds));
  }
}

}  // namespace

void PumpStandardInput(LiveRun& run, Board& board, const Warn& warn, const std::stop_token& stop) {
  const auto leave_out = [&](const Status& status) {
    ++board.rejected_records;
    warn(std::string(status.message()));
  };
  LineStream lines("standard input", run.keeper().options().localize.log_format, leave_out);
  for (bool is_end = false; !is_end && !stop.stop_requested();) {
    const std::optional<std::string> bytes = ReadAvailable();
    if (bytes == "") continue;
    is_end = !bytes;
    const StatusOr<TraceData> data = lines.Feed(bytes.value_or(""));
    if (!data.ok()) return warn(std::string(data.status().message()) + "; no more is read there");
    board.rejected_records += data->skipped.total();
    for (const auto& [reason, tally] : data->skipped.reasons())
      warn("standard input: left out " + reason);
    if (data->table.row_count() == 0 && data->spans.span_count() == 0) continue;
    if (const Status status = SubmitAndWait(run, run.keeper().Pack(*data), stop); !status.ok())
      leave_out(status);
  }
}

}  // namespace tracelore
