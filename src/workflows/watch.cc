#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "base/json.h"
#include "base/parallel.h"
#include "report/watch_report.h"
#include "watch/api.h"
#include "watch/intake.h"
#include "watch/piped_input.h"
#include "watch/replay.h"
#include "workflows/child_process.h"
#include "workflows/commands.h"
#include "workflows/replay_input.h"

namespace tracelore {
namespace {

constexpr Duration kPrintingPeriod = std::chrono::milliseconds(50);
constexpr std::size_t kOutlinedInBatch = 4;
constexpr Duration kLastDeliveries = std::chrono::seconds(10);

struct Printer {
  const Board& board;
  const Style& style;
  std::ostream& out;
  bool has_other_listeners = false;
  std::uint64_t printed = board.last_event();

  void Print() {
    for (const auto& [number, json] : board.EventsAfter(printed)) {
      out << (style.json() ? json + "\n" : EventText(ParseJson(json).value_or(Tree()), style))
          << std::flush;
      // Alerts must go on when nobody reads this.
      if (has_other_listeners) out.clear();
      printed = number;
    }
  }
};

Status RunReplay(WatchCommand& command, Keeper& keeper, Board& board, Printer& printer) {
  Replay replay(
      keeper, board, [&] { printer.Print(); }, command.options.localize.progress);
  RETURN_IF_ERROR(ReadInParts(command.replay, keeper.watcher().options().localize, command.remark,
                              [&](const TraceData& part) { return replay.Play(part); }));
  RETURN_IF_ERROR(replay.Finish());
  command.options.localize.Announce("");
  const Knowledge& known = keeper.watcher().knowledge();
  const auto count = [](auto number, const char* noun) {
    return Counted(static_cast<double>(number), noun);
  };
  command.remark(fmt::format(
      "replayed {} with {}; {} at the end, after {} that count as {:.1f} s",
      count(known.totals.traces, "trace"), count(known.totals.faults, "fault"),
      count(std::ranges::count_if(known.ledger.rules, &TrackedRule::is_live), "rule"),
      count(board.looks.load(), "look"), static_cast<double>(board.learning_nanoseconds) / 1e9));
  if (const auto slow = std::ranges::count_if(known.slowdowns.rules, &TrackedRule::is_live);
      slow > 0)
    command.remark(count(slow, "slowdown") + " at the end");
  if (const std::string loss = keeper.watcher().Unjudged(); !loss.empty())
    command.remark("warning: " + loss);
  for (const std::string& line : PoolText(known.pool)) command.remark(line);
  return OkStatus();
}

Status RunLive(WatchCommand& command, Keeper& keeper, Board& board, Printer& printer,
               const Warn& warn) {
  Hosting& hosting = command.hosting;
  hosting.server.limits.max_body_bytes = kMaxIntakeBytes;
  // Its loops parse the traces, which is most of its work.
  hosting.server.loops = std::thread::hardware_concurrency();
  LiveRun run(keeper, board);
  Explorer explorer(board, keeper.watcher().options().localize);
  std::jthread printing;
  std::jthread pumping;
  hosting.on_ready = [&, also = hosting.on_ready](const std::string& url) {
    run.Start();
    if (also) also(url);
    // Apart from the rest, since standard output may block.
    printing = std::jthread([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); printer.Print()) std::this_thread::sleep_for(kPrintingPeriod);
    });
    if (command.reads_input)
      pumping = std::jthread(
          [&](const std::stop_token& stop) { PumpStandardInput(run, board, warn, stop); });
  };
  hosting.on_stop = [&] {
    pumping = {};
    explorer.Stop();
    run.Stop();
  };
  RETURN_IF_ERROR(
      hosting
          .Run(WatchRoutes(run, board, explorer, hosting.token, printer.style.trace_url),
               std::nullopt, command.remark, printer.out)
          .status());
  return keeper.Save(run.Now());
}

}  // namespace

Status Run(WatchCommand& command, const Style& style, std::ostream& out) {
  WatchOptions& options = command.options;
  const bool is_live = command.replay.paths.empty() && command.replay.server.api == nullptr;
  RETURN_IF_ERROR(ReadSettings(command.settings, options.localize));
  RETURN_IF_ERROR(CheckForStreams(options.localize));
  if (is_live && command.hosting.Access().is_exposed && command.hosting.token.empty())
    return BadInput("--listen", "beyond loopback, anyone could send traces and read the rules",
                    "give --token, or set TRACELORE_TOKEN");
  options.has_clock = is_live;
  // A replay plays each trace whole, so no root comes late.
  options.assembly.needs_root = is_live;
  if (is_live) options.localize.outlined = kOutlinedInBatch;
  // A live look is charged for the CPU time of its own thread.
  if (is_live) SetThreadCount(1);
  // A limit on the size of files must fail a write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);

  const Warn warn = WithoutRepeats(command.remark);
  std::unique_ptr<TraceStore> store;
  if (!command.store.empty()) {
    ASSIGN_OR_RETURN(store, TraceStore::Open(command.store));
  }
  Board board;
  ASSIGN_OR_RETURN(const std::unique_ptr<Keeper> keeper,
                   Keeper::Open(options, store.get(), board, warn, SystemTime()));
  ASSIGN_OR_RETURN(const std::unique_ptr<Notifier> notifier,
                   Notifier::Start(command.receivers, store.get(), board, warn));
  const Receivers& to = command.receivers;
  Printer printer{
      board, style, out,
      is_live || store || !to.webhooks.empty() || !to.slack.empty() || !to.alertmanagers.empty()};
  if (printer.has_other_listeners) OutliveReaders();
  if (is_live) return RunLive(command, *keeper, board, printer, warn);
  RETURN_IF_ERROR(RunReplay(command, *keeper, board, printer));
  if (!notifier->Flush(kLastDeliveries)) warn("not all notifications were delivered");
  return OkStatus();
}

}  // namespace tracelore
