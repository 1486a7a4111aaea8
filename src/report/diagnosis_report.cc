#include "report/diagnosis_report.h"

#include <fmt/core.h>
#include <filesystem>
#include <ranges>

#include "base/json.h"
#include "base/text.h"
#include "pages/page.h"
#include "report/finding_json.h"
#include "report/finding_text.h"
#include "report/picture/picture.h"
#include "report/traces_report.h"
#include "report/tree_report.h"

namespace tracelore {
namespace {

constexpr std::size_t kShownInList = 5;
constexpr std::size_t kShownDifferences = 8;

struct Section {
  std::string heading;
  std::vector<std::string> lines;
};

std::vector<const Finding*> Headlines(const Diagnosis& diagnosis) {
  std::vector<const Finding*> headlines;
  for (const std::vector<Finding>* list :
       {&diagnosis.outages, &diagnosis.findings, &diagnosis.slowdowns.ongoing}) {
    for (const Finding& finding : *list) headlines.push_back(&finding);
  }
  return headlines;
}

double Unexplained(const Origin& origin, const Diagnosis& diagnosis) {
  return Weight(origin.faults - diagnosis.explained, diagnosis.traces.table);
}

std::string UnexplainedByOrigin(const Diagnosis& diagnosis) {
  std::vector<std::string> places;
  for (const Origin& origin : diagnosis.traces.origins) {
    const double faults = Unexplained(origin, diagnosis);
    if (faults > 0 && !origin.service.empty() && places.size() < kShownInList)
      places.push_back(fmt::format("{} in {}", Grouped(faults), origin.service));
  }
  return places.empty() ? "" : " (" + Join(places, ", ") + ")";
}

std::string FailureConclusion(const Diagnosis& diagnosis) {
  const PreparedTraces& traces = diagnosis.traces;
  if (traces.outcome.is_unsaid) return "No column says which traces fail. Name one with --label.";
  if (traces.table.row_count() == 0)
    return "No trace has a known outcome, so there is nothing to explain.";
  if (traces.faults.empty()) {
    return fmt::format(
        "No trace failed{}. If some did, say which with {}.",
        diagnosis.slowdowns.ongoing.empty() ? ", so there is nothing to explain" : "",
        traces.source.from_spans() ? "--failure any, --service or --status"
                                   : "--label and --fault");
  }
  const Confusion confusion = diagnosis.confusion();
  const std::string unexplained =
      fmt::format("Unexplained: {}{}.", Counted(confusion.false_negatives, "fault"),
                  UnexplainedByOrigin(diagnosis));
  if (traces.faults.Count() == traces.table.row_count())
    return "Every trace failed, so there is nothing to compare with. Add traces that succeeded.";
  if (!diagnosis.has_findings() && diagnosis.ended.empty() && diagnosis.minor.empty())
    return "Not enough evidence: the attributes that were not set aside gave no rule beyond "
           "chance. " +
           unexplained;
  if (!diagnosis.has_findings())
    return "No clear cause is at work at the end of the traces. " + unexplained;
  return fmt::format(
      "The rules explain {} of {}. {}\nOn these traces: precision {:.3f}, recall {:.3f}, F1 "
      "{:.3f}.",
      Grouped(confusion.true_positives),
      Counted(confusion.true_positives + confusion.false_negatives, "fault"), unexplained,
      confusion.Precision(), confusion.Recall(), confusion.F1());
}

std::string Conclusion(const Diagnosis& diagnosis) {
  const PreparedTraces& traces = diagnosis.traces;
  std::string text = FailureConclusion(diagnosis);
  const bool is_slow = !diagnosis.slowdowns.ongoing.empty();
  if (diagnosis.slowdowns.could_tell && !is_slow)
    text += "\nNo slowdown stands out from like requests.";
  if (is_slow && !traces.durations.empty())
    text += fmt::format("\nTimes are those of {}.", traces.durations);
  return text;
}

std::vector<Section> LesserFindings(const Diagnosis& diagnosis) {
  std::vector<Section> sections;
  for (const auto& [heading, findings] :
       {std::pair("Minor effects", &diagnosis.minor),
        {"Over before the traces end", &diagnosis.ended},
        {"Slowdowns that are over", &diagnosis.slowdowns.ended},
        {"Suspects, which chance could explain", &diagnosis.suspects}}) {
    if (findings->empty()) continue;
    Section& section = sections.emplace_back(Section{heading});
    for (std::size_t i = 0; i < std::min(findings->size(), kShownInList); ++i)
      section.lines.push_back(FindingSummary((*findings)[i]));
    if (findings->size() > kShownInList)
      section.lines.push_back(
          fmt::format("and {} more, which --format json lists", findings->size() - kShownInList));
  }
  if (diagnosis.differences.empty()) return sections;
  Section& section = sections.emplace_back(Section{"How faults differ from successes, untested"});
  for (const auto& [attribute, values] :
       diagnosis.differences | std::views::take(kShownDifferences)) {
    section.lines.push_back(fmt::format("{}: {} in {} of faults, and {} of successes", attribute,
                                        Abbreviated(values[0].text), Percent(values[0].of_faults),
                                        Percent(values[0].of_successes)));
  }
  return sections;
}

bool WasSearched(const PreparedTraces& traces) {
  return !traces.faults.empty() && traces.faults.Count() < traces.table.row_count();
}

std::string AsText(const Diagnosis& diagnosis, const Style& style) {
  std::string text = DiagnosisText(diagnosis, style);
  for (const Section& section : LesserFindings(diagnosis)) {
    text += "\n" + section.heading + ":\n";
    for (const std::string& line : section.lines) text += "  " + Printable(line) + "\n";
  }
  return text + (WasSearched(diagnosis.traces) ? SetAsideText(diagnosis.traces) : "");
}

std::string AsMarkdown(const Diagnosis& diagnosis) {
  const auto bullets = [](const std::vector<std::string>& lines) {
    std::string list;
    for (const std::string& line : lines)
      list += line.empty() ? "" : "- " + EscapeMarkdown(line) + "\n";
    return list;
  };
  std::string text = "## Why requests fail\n\n" +
                     bullets(Split(TracesHeadline(diagnosis.traces) + Conclusion(diagnosis), "\n"));
  std::size_t number = 0;
  for (const Finding* finding : Headlines(diagnosis))
    text += fmt::format("\n### {}. {}\n\n{}", ++number, EscapeMarkdown(FindingTitle(*finding)),
                        bullets(FindingDetails(*finding)));
  std::vector<Section> sections = LesserFindings(diagnosis);
  Section set_aside{"Attributes set aside"};
  for (const auto& [reason, attributes] : SetAsideByReason(diagnosis.traces))
    set_aside.lines.push_back(reason + ": " + Join(attributes, ", "));
  if (WasSearched(diagnosis.traces) && !set_aside.lines.empty())
    sections.push_back(std::move(set_aside));
  for (const Section& section : sections)
    text += fmt::format("\n### {}\n\n{}", section.heading, bullets(section.lines));
  return text;
}

Tree DiagnosisJson(const Diagnosis& diagnosis) {
  const Confusion confusion = diagnosis.confusion();
  Tree origins = Tree::Array();
  for (const Origin& origin : diagnosis.traces.origins) {
    if (origin.service.empty()) continue;
    origins.Push(
        Tree::Object({{"origin", origin.service},
                      {"faults", Tree::Number(Weight(origin.faults, diagnosis.traces.table))},
                      {"unexplained", Tree::Number(Unexplained(origin, diagnosis))}}));
  }
  Tree report = TracesJson(diagnosis.traces);
  report.Add("rules", FindingsJson(diagnosis.findings));
  report.Add("outages", FindingsJson(diagnosis.outages));
  report.Add("minor", FindingsJson(diagnosis.minor));
  report.Add("ended", FindingsJson(diagnosis.ended));
  report.Add("suspects", FindingsJson(diagnosis.suspects));
  report.Add("slowdowns", FindingsJson(diagnosis.slowdowns.ongoing));
  report.Add("ended_slowdowns", FindingsJson(diagnosis.slowdowns.ended));
  report.Add("differences", DifferencesJson(diagnosis.differences));
  report.Add("unexplained", Tree::Number(confusion.false_negatives));
  const std::string loss = diagnosis.traces.Unjudged();
  report.Add("unjudged", loss.empty() ? Tree::Null() : loss);
  report.Add("fails_widely", Tree::Bool(diagnosis.fails_widely()));
  report.Add("origins", std::move(origins));
  report.Add("precision", Tree::Number(confusion.Precision()));
  report.Add("recall", Tree::Number(confusion.Recall()));
  report.Add("f1", Tree::Number(confusion.F1()));
  report.Add("conclusion", ReplaceAll(Conclusion(diagnosis), "\n", " "));
  return report;
}

std::string AsHtml(const Diagnosis& diagnosis, const Style& style) {
  Tree files = Tree::Array();
  for (const TraceData::File& file : diagnosis.traces.source.files | std::views::take(kShownInList))
    files.Push(std::filesystem::path(file.name).filename().string());
  return PageHtml(Page::kFindings, Tree::Object({{"files", files},
                                                 {"trace_url", style.trace_url},
                                                 {"diagnosis", PicturedDiagnosis(diagnosis)}}));
}

}  // namespace

Tree PicturedDiagnosis(const Diagnosis& diagnosis) {
  Tree report = DiagnosisJson(diagnosis);
  PicturedLists lists;
  for (const auto& [name, findings] : {std::pair("rules", &diagnosis.findings),
                                       {"outages", &diagnosis.outages},
                                       {"ended", &diagnosis.ended}}) {
    std::vector<Rule>& rules = lists.emplace_back(name, std::vector<Rule>()).second;
    for (const Finding& finding : *findings) rules.push_back(finding.rule);
  }
  AddPictures(lists, diagnosis.traces, report);
  AddSlowPairs(diagnosis.slowdowns.ongoing, diagnosis.traces, *report.Find("slowdowns"));
  AddSlowPairs(diagnosis.slowdowns.ended, diagnosis.traces, *report.Find("ended_slowdowns"));
  report.Add("failure", OutcomeText(diagnosis.traces.outcome));
  report.Add("tree", TreeJson(diagnosis.TreeLines()));
  return report;
}

std::string DiagnosisText(const Diagnosis& diagnosis, const Style& style) {
  std::string text = TracesHeadline(diagnosis.traces);
  std::size_t number = 0;
  for (const Finding* finding : Headlines(diagnosis)) {
    text += fmt::format("\n{}. {}\n", ++number, style.Bold(FindingTitle(*finding)));
    for (const std::string& line : FindingDetails(*finding)) text += "   " + Printable(line) + "\n";
  }
  text += "\n";
  for (const std::string& line : Split(Conclusion(diagnosis), "\n")) text += Printable(line) + "\n";
  return text;
}

std::string DescribeDiagnosis(const Diagnosis& diagnosis, const Style& style) {
  if (style.format == Style::Format::kMarkdown) return AsMarkdown(diagnosis);
  if (style.format == Style::Format::kHtml) return AsHtml(diagnosis, style);
  return style.json() ? ToJson(DiagnosisJson(diagnosis)) + "\n" : AsText(diagnosis, style);
}

}  // namespace tracelore
