#include "report/watch_report.h"

#include <fmt/core.h>

#include <array>
#include <ranges>

#include "base/text.h"
#include "report/finding_json.h"
#include "report/finding_text.h"
#include "report/tree_report.h"

namespace tracelore {
namespace {

using ChangeKind = RuleChange::Kind;

constexpr std::array kEnds = {"", "repaired", "gone", "superseded"};
constexpr std::array kEndSentences = {"", "What it matches works again.",
                                      "No trace matches it any more.",
                                      "Other rules explain the faults better."};
constexpr std::array kStages = {"training", "rival", "leading", "retired"};

Tree TrackedJson(const TrackedRule& rule, bool has_clock) {
  Finding finding = rule.finding;
  // Its counts go on after its learner has made the interval.
  const auto [low, high] =
      WilsonInterval(finding.inside.rate(), rule.matches + rule.successes_since);
  finding.inside.low = low;
  finding.inside.high = high;
  Tree json = FindingJson(finding);
  const auto time = [&](Time when) {
    return has_clock && when != Time() ? FormatTimestamp(when) : Tree::Null();
  };
  json.Add("found", time(rule.found));
  if (rule.is_live()) return json;
  json.Add("resolved", time(rule.ended));
  json.Add("reason", kEnds.at(static_cast<std::size_t>(rule.end)));
  return json;
}

std::string EventHeading(const Tree& event) {
  if (IsEnd(event)) return "Resolved";
  return event["revised"] == Tree::Bool(true) ? "Revised" : "Found";
}

std::vector<std::string> EventDetails(const Tree& event) {
  std::vector<std::string> lines;
  for (const Tree& line : event["details"].items()) lines.push_back(line.text());
  return lines;
}

}  // namespace

Tree EventJson(const RuleChange& change, std::uint64_t number, bool has_clock) {
  const TrackedRule& rule = change.rule;
  const bool ends = change.kind == ChangeKind::kResolved;
  const char* name = rule.finding.slowness ? (ends ? "slowdown-over" : "slowdown")
                     : rule.is_outage()    ? (ends ? "outage-over" : "outage")
                     : ends                ? "resolved"
                                           : "found";
  std::vector<std::string> details = FindingDetails(rule.finding);
  if (ends)
    details = {fmt::format("{} It matched {}.",
                           kEndSentences.at(static_cast<std::size_t>(rule.end)),
                           Counted(rule.finding.inside.faults, "fault"))};
  if (ends && rule.finding.slowness)
    details = {fmt::format("{} It delayed {}.",
                           rule.end == TrackedRule::End::kRepaired
                               ? "What it matches is fast again."
                               : kEndSentences.at(static_cast<std::size_t>(rule.end)),
                           Counted(rule.finding.inside.faults, "trace"))};
  return Tree::Object({{"event", name},
                       {"trace", Tree::Int(change.traces)},
                       {"number", Tree::Int(number)},
                       {"time", has_clock ? FormatTimestamp(change.time) : Tree::Null()},
                       {"revised", Tree::Bool(change.kind == ChangeKind::kRevised)},
                       {"title", FindingTitle(rule.finding)},
                       {"details", Tree::Strings(details)},
                       {"rule", TrackedJson(rule, has_clock)}});
}

bool IsEnd(const Tree& event) {
  return IsOneOf(event["event"].text(), {"resolved", "outage-over", "slowdown-over"});
}

std::string EventText(const Tree& event, const Style& style) {
  const std::string time =
      event["time"].is_string() ? event["time"].text().substr(0, 19) + "Z, " : "";
  std::string text = fmt::format(
      "{} {} ({}trace {}): {}\n", EventHeading(event), event["rule"]["id"].text(), time,
      Grouped(ParseNumber(event["trace"].text()).value_or(0)), style.Bold(event["title"].text()));
  for (const std::string& line : EventDetails(event)) text += "   " + Printable(line) + "\n";
  return text;
}

Tree SlackMessage(const Tree& event) {
  std::string text = fmt::format("{} {}: {}\n{}", EventHeading(event), event["rule"]["id"].text(),
                                 event["title"].text(), Join(EventDetails(event), "\n"));
  for (const auto& [mark, entity] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}})
    text = ReplaceAll(text, mark, entity);
  return Tree::Object({{"text", text}, {"mrkdwn", Tree::Bool(false)}});
}

Tree Alert(const Tree& event, Time ends) {
  const Tree& rule = event["rule"];
  Tree labels = Tree::Object({{"alertname", !rule["added_ms"].absent()      ? "TraceloreSlowdown"
                                            : rule["conditions"].size() > 0 ? "TraceloreRule"
                                                                            : "TraceloreOutage"},
                              {"rule", rule["id"]}});
  if (rule["origin"].is_string()) labels.Add("origin", rule["origin"]);
  return Tree::Object(
      {{"labels", labels},
       {"annotations", Tree::Object({{"summary", event["title"]},
                                     {"description", Join(EventDetails(event), "\n")}})},
       {"startsAt", rule["found"].is_string() ? rule["found"] : Tree()},
       {"endsAt", FormatTimestamp(ends)}});
}

std::vector<const TrackedRule*> InReportOrder(const std::vector<TrackedRule>& rules) {
  std::vector<const TrackedRule*> ranked;
  for (const TrackedRule& rule : std::views::reverse(rules)) ranked.push_back(&rule);
  std::ranges::stable_sort(ranked, std::greater(), [](const TrackedRule* rule) {
    return rule->is_live() ? rule->finding.urgency() : std::pair(false, 0.0);
  });
  return ranked;
}

Tree RulesJson(const Totals& totals, const std::vector<TrackedRule>& rules, const Asides& asides) {
  Tree live = Tree::Array();
  Tree outages = Tree::Array();
  Tree ended = Tree::Array();
  for (const TrackedRule* rule : InReportOrder(rules))
    (!rule->is_live() ? ended : rule->is_outage() ? outages : live).Push(TrackedJson(*rule, true));
  Tree set_aside = Tree::Array();
  for (const auto& [attribute, reason, constant] : asides.set_aside)
    set_aside.Push(Tree::Object({{"attribute", attribute}, {"reason", reason}}));
  return Tree::Object({{"traces", Tree::Int(totals.traces)},
                       {"spans", Tree::Int(totals.spans)},
                       {"faults", Tree::Int(totals.faults)},
                       {"judged", Tree::Int(totals.judged)},
                       {"rules", live},
                       {"outages", outages},
                       {"ended", ended},
                       {"minor", FindingsJson(asides.minor)},
                       {"suspects", FindingsJson(asides.suspects)},
                       {"set_aside", set_aside},
                       {"warnings", Tree::Strings(asides.warnings)}});
}

void AddSlowdowns(const std::vector<TrackedRule>& slowdowns, Tree& report) {
  std::vector<const TrackedRule*> ranked;
  for (const TrackedRule& rule : std::views::reverse(slowdowns)) ranked.push_back(&rule);
  std::ranges::stable_sort(ranked, std::greater(), [](const TrackedRule* rule) {
    return rule->is_live() ? rule->finding.slowness->harm : 0;
  });
  Tree live = Tree::Array();
  Tree ended = Tree::Array();
  for (const TrackedRule* rule : ranked)
    (rule->is_live() ? live : ended).Push(TrackedJson(*rule, true));
  report.Add("slowdowns", std::move(live));
  report.Add("ended_slowdowns", std::move(ended));
}

Tree PoolJson(const std::vector<PoolTree>& pool) {
  Tree trees = Tree::Array();
  for (const PoolTree& tree : pool) {
    Tree course = Tree::Array();
    for (const auto& [traces, f1] : tree.course)
      course.Push(Tree::Array({Tree::Int(traces), Tree::Number(f1)}));
    trees.Push(Tree::Object({{"tree", Tree::Int(tree.number)},
                             {"stage", kStages.at(static_cast<std::size_t>(tree.stage))},
                             {"first_trace", Tree::Int(tree.start + 1)},
                             {"last_trace", Tree::Int(tree.end)},
                             {"f1", Tree::Number(tree.score.F1())},
                             {"true_positives", Tree::Number(tree.score.true_positives)},
                             {"false_positives", Tree::Number(tree.score.false_positives)},
                             {"false_negatives", Tree::Number(tree.score.false_negatives)},
                             {"rules", FindingsJson(tree.findings)},
                             {"f1_over_time", course},
                             {"nodes", TreeJson(tree.lines)}}));
  }
  return trees;
}

std::vector<std::string> PoolText(const std::vector<PoolTree>& pool) {
  std::vector<std::string> lines;
  for (const PoolTree& tree : pool) {
    if (tree.stage == PoolTree::Stage::kRetired) continue;
    lines.push_back(fmt::format("tree {} ({}), from trace {}: {}, running F1 {:.3f}", tree.number,
                                kStages.at(static_cast<std::size_t>(tree.stage)),
                                Grouped(static_cast<double>(tree.start + 1)),
                                Counted(static_cast<double>(tree.findings.size()), "rule"),
                                tree.score.F1()));
  }
  return lines;
}

}  // namespace tracelore
