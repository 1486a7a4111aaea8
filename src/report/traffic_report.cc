#include "report/traffic_report.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {

std::string TrafficHeadline(const TrafficSurvey& survey) {
  return fmt::format("{} in {}, with {}.\n{}{}",
                     Counted(static_cast<double>(survey.exchanges), "exchange"),
                     Counted(static_cast<double>(survey.sessions), "session"),
                     Counted(static_cast<double>(survey.operations.size()), "operation"),
                     SkippedText(survey.skipped), SkippedText(survey.ignored)) +
         (survey.origins.size() < 2 ? ""
                                    : WrappedList("", "These hosts count as one service:",
                                                  {survey.origins.begin(), survey.origins.end()}));
}

std::string StatusesText(const TrafficSurvey::OperationUse& operation) {
  std::vector<std::string> counts;
  for (const auto& [status, count] : operation.statuses)
    counts.push_back(fmt::format("{} x{}", status, count));
  return Join(counts, ", ");
}

std::string OperationsText(const TrafficSurvey& survey) {
  constexpr std::size_t kMaxNameBytes = 70;
  std::size_t width = 0;
  for (const auto& operation : survey.operations) {
    width = std::max(width, Abbreviated(operation.name, kMaxNameBytes).size());
  }
  std::string text;
  for (const auto& operation : survey.operations) {
    text += fmt::format("  {:{}}  {}\n", Printable(Abbreviated(operation.name, kMaxNameBytes)),
                        width, StatusesText(operation));
  }
  return text;
}

Tree TrafficJson(const TrafficSurvey& survey) {
  Tree operations = Tree::Array();
  for (const auto& [name, statuses] : survey.operations) {
    Tree counts = Tree::Object();
    for (const auto& [status, count] : statuses)
      counts.Add(std::to_string(status), Tree::Int(count));
    operations.Push(Tree::Object({{"name", name}, {"statuses", counts}}));
  }
  return Tree::Object({{"sessions", Tree::Int(survey.sessions)},
                       {"exchanges", Tree::Int(survey.exchanges)},
                       {"skipped", Tree::Int(survey.skipped.total())},
                       {"skipped_records", SkippedJson(survey.skipped)},
                       {"operations", operations}});
}

std::string DescribeTraffic(const TrafficSurvey& survey, const Style& style) {
  if (!style.json())
    return "Recorded HTTP traffic: " + TrafficHeadline(survey) + OperationsText(survey);
  Tree report = TrafficJson(survey);
  report.Add("kind", "traffic");
  return ToJson(report) + "\n";
}

}  // namespace tracelore
