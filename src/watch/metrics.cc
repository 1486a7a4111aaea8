#include "watch/metrics.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace tracelore {
namespace {

std::string Heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP tracelore_{0} {1}\n# TYPE tracelore_{0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

std::string LabelValue(std::string_view text) {
  if (!IsUtf8(text)) return "?";
  return ReplaceAll(ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
}

}  // namespace

std::string Metrics(const Board& board) {
  const std::shared_ptr<const Snapshot> state = board.snapshot();
  std::string text;
  const auto add = [&](std::string_view name, auto value, std::string_view help) {
    text += Heading(name, help) + fmt::format("tracelore_{} {}\n", name, value);
  };
  add("traces_total", state->totals.traces, "Traces that were counted.");
  add("faults_total", state->totals.faults, "Traces that failed.");
  add("spans_total", state->totals.spans, "Distinct spans of the counted traces.");
  add("waiting_traces", state->waiting, "Traces that wait for more spans.");
  add("late_spans_total", state->losses.late_spans, "Spans for a trace that was already judged.");
  add("excess_spans_total", state->losses.excess_spans, "Spans past the size of one trace.");
  add("hurried_traces_total", state->losses.hurried_traces, "Traces judged early, to make room.");
  add("rejected_records_total", board.rejected_records.load(), "Spans or rows that were invalid.");
  add("refused_requests_total", board.refused_requests.load(), "Batches that were not taken.");
  add("looks_total", board.looks.load(), "Runs of a learner.");
  add("learning_seconds_total", static_cast<double>(board.learning_nanoseconds) / 1e9,
      "CPU time of the learners.");
  add("failed_deliveries_total", board.failed_deliveries.load(), "Failed attempts to notify.");
  add("stored_bytes_total", board.stored_bytes.load(), "Bytes of batches written to the store.");
  add("store_bytes", state->store_bytes, "Bytes in use in the store.");
  add("rules", std::ranges::count_if(state->rules, &TrackedRule::is_live),
      "Rules and outages that hold.");
  text += Heading("rule_faults", "Faults that a rule has matched.");
  for (const TrackedRule& rule : state->rules) {
    if (!rule.is_live()) continue;
    text += fmt::format("tracelore_rule_faults{{rule=\"{}\",origin=\"{}\"}} {}\n", rule.rule().id,
                        LabelValue(rule.rule().origin), rule.finding.inside.faults);
  }
  add("slowdowns", std::ranges::count_if(state->slowdowns, &TrackedRule::is_live),
      "Slowdowns that hold.");
  text += Heading("slowdown_added_seconds", "What a slowdown adds to a request.");
  for (const TrackedRule& rule : state->slowdowns) {
    if (!rule.is_live()) continue;
    text += fmt::format("tracelore_slowdown_added_seconds{{rule=\"{}\",origin=\"{}\"}} {}\n",
                        rule.rule().id, LabelValue(rule.rule().origin),
                        rule.finding.slowness->added_ms / 1000);
  }
  return text;
}

}  // namespace tracelore
