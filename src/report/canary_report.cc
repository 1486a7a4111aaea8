#include "report/canary_report.h"

#include <fmt/core.h>

#include <array>

#include "base/json.h"
#include "base/text.h"
#include "report/junit.h"
#include "report/rules_file.h"
#include "report/slowdown_text.h"

namespace tracelore {
namespace {

using Measure = CanaryCheck::Measure;

constexpr std::array kMeasures = {"failures", "time", "stalls"};
constexpr std::array kResults = {"pass", "unknown", "worse"};

std::string CheckText(const CanaryCheck& check, const CanaryVerdict& verdict) {
  const bool is_time = check.measure == Measure::kTime;
  const auto figures = [&](double candidate, double baseline) {
    if (is_time)
      return fmt::format("a request typically takes {}, against {}", Lasting(candidate),
                         Lasting(baseline));
    return fmt::format("{} {}, against {}", Percent(candidate),
                       check.measure == Measure::kFailures ? "fail" : "stall", Percent(baseline));
  };
  const auto harm = [&](double amount) {
    return is_time ? fmt::format("{:.0f}% more time", std::max(0.0, 100 * (amount - 1)))
                   : fmt::format("{:.2f} points more", std::max(0.0, 100 * amount));
  };
  if (verdict.candidate_requests == 0 || verdict.baseline_requests == 0)
    return "There is nothing to compare.";
  std::string text = "On like traffic, " + figures(check.candidate, check.baseline) + ".";
  if (check.only_for)
    text += fmt::format(" With {}, {}.", ToString(*check.only_for),
                        figures(check.candidate_there, check.baseline_there));
  if (check.result == CanaryCheck::Result::kWorse) return text;
  if (check.result == CanaryCheck::Result::kUnknown && check.at_most < check.tolerance)
    return text + " Too few requests, or kinds of request, have met the candidate.";
  return text + fmt::format(" Up to {} is possible, and {} is tolerated.", harm(check.at_most),
                            harm(check.tolerance));
}

std::string CanarySummary(const CanaryVerdict& verdict, const std::string& rule, double needed) {
  if (verdict.result == CanaryCheck::Result::kPass)
    return fmt::format("Pass: {} does no harm above the tolerance.", verdict.candidate);
  if (verdict.result == CanaryCheck::Result::kWorse) return fmt::format("Worse: {}.", rule);
  if (verdict.baseline_requests == 0)
    return "Not enough evidence: there is no baseline to compare with.";
  return fmt::format(
      "Not enough evidence: it takes about {} of the candidate in all, with the baseline's mix.",
      Counted(needed, "request"));
}

std::vector<JunitCase> Cases(const Tree& report) {
  std::vector<JunitCase> cases;
  for (const Tree& check : report["checks"].items()) {
    const std::string& result = check["result"].text();
    cases.push_back({check["measure"].text(),
                     result == "pass"    ? JunitCase::Result::kPassed
                     : result == "worse" ? JunitCase::Result::kFailed
                                         : JunitCase::Result::kError,
                     report["summary"].text(),
                     {check["text"].text()}});
  }
  if (report["unjudged"].is_string())
    cases.push_back({"input", JunitCase::Result::kError, report["unjudged"].text()});
  return cases;
}

}  // namespace

Tree QuestionJson(const CanaryQuestion& question) {
  return Tree::Object({{"candidate", question.candidate},
                       {"baseline", question.baseline},
                       {"at", question.at},
                       {"failure_tolerance", Tree::Number(question.failure_points)},
                       {"slowness_tolerance", Tree::Number(question.slowness_percent)}});
}

StatusOr<CanaryQuestion> ReadQuestion(const Tree& json) {
  const auto text = [&](const char* key) { return json[key].is_string() ? json[key].text() : ""; };
  CanaryQuestion question{text("candidate"), text("baseline"), text("at")};
  for (const auto& [key, number] : {std::pair("failure_tolerance", &question.failure_points),
                                    {"slowness_tolerance", &question.slowness_percent}}) {
    if (!json[key].absent()) *number = ParseNumber(json[key].text()).value_or(0);
    if (*number <= 0)
      return BadInput(key, "this must be a number above 0", "leave it out for the default");
  }
  if (question.candidate.empty() != question.at.empty()) return question;
  return BadInput("the body", "it needs either a candidate or a time",
                  R"(send {"candidate": "version=1.1"})");
}

Tree CanaryJson(const CanaryVerdict& verdict, const PreparedTraces& traces) {
  Tree checks = Tree::Array();
  Tree rules = Tree::Array();
  std::string first_rule;
  double needed = 0;
  for (const CanaryCheck& check : verdict.checks) {
    const char* measure = kMeasures.at(static_cast<std::size_t>(check.measure));
    checks.Push(Tree::Object({{"measure", measure},
                              {"result", kResults.at(static_cast<std::size_t>(check.result))},
                              {"baseline", Tree::Number(check.baseline)},
                              {"candidate", Tree::Number(check.candidate)},
                              {"at_most", Tree::Number(check.at_most)},
                              {"tolerance", Tree::Number(check.tolerance)},
                              {"text", CheckText(check, verdict)}}));
    needed = std::max(needed, check.needed);
    if (check.result != CanaryCheck::Result::kWorse) continue;
    Rule rule{verdict.conditions};
    if (check.only_for) rule.conditions.push_back(*check.only_for);
    rules.Push(
        Tree::Object({{"conditions", ConditionsJson(rule.conditions)}, {"measure", measure}}));
    if (first_rule.empty())
      first_rule = fmt::format(
          "{}{} {}", verdict.candidate, check.only_for ? " and " + ToString(*check.only_for) : "",
          check.measure == Measure::kFailures ? "fails more often" : "is slower");
  }
  std::string unjudged =
      traces.outcome.guessed ? "nothing says which outcomes are failures" : traces.Unjudged();
  const bool has_verdict = unjudged.empty() || verdict.result == CanaryCheck::Result::kWorse;
  std::vector<std::string> notes = verdict.notes;
  notes.insert(notes.end(), traces.warnings.begin(), traces.warnings.end());
  const auto arm = [](const std::string& name, double requests) {
    return Tree::Object({{"name", name}, {"requests", Tree::Number(requests)}});
  };
  return Tree::Object(
      {{"verdict", has_verdict ? kResults.at(static_cast<std::size_t>(verdict.result)) : "unknown"},
       {"summary", has_verdict ? CanarySummary(verdict, first_rule, needed)
                               : "No verdict, since " + unjudged + "."},
       {"candidate", arm(verdict.candidate, verdict.candidate_requests)},
       {"baseline", arm(verdict.baseline, verdict.baseline_requests)},
       {"needed",
        verdict.result == CanaryCheck::Result::kUnknown ? Tree::Number(needed) : Tree::Null()},
       {"rules", rules},
       {"checks", checks},
       {"notes", Tree::Strings(notes)},
       {"unjudged", unjudged.empty() ? Tree::Null() : unjudged}});
}

std::string DescribeCanary(const Tree& report, const Style& style) {
  if (style.json()) return ToJson(report) + "\n";
  if (style.format == Style::Format::kJunit) return JunitXml("canary", Cases(report));
  const auto arm = [&](const char* key) {
    return fmt::format("{} ({})", report[key]["name"].text(),
                       Counted(ParseNumber(report[key]["requests"].text()).value_or(0), "request"));
  };
  std::vector<std::string> lines = {
      fmt::format("Compared: {} with {}.", arm("candidate"), arm("baseline"))};
  for (const Tree& check : report["checks"].items())
    lines.push_back(fmt::format("{}, {}: {}", check["measure"].text(), check["result"].text(),
                                check["text"].text()));
  for (const Tree& note : report["notes"].items()) lines.push_back(note.text());
  const bool is_markdown = style.format == Style::Format::kMarkdown;
  std::string text = is_markdown ? "## " + EscapeMarkdown(report["summary"].text()) + "\n\n"
                                 : style.Bold(report["summary"].text()) + "\n";
  for (const std::string& line : lines)
    text += (is_markdown ? "- " + EscapeMarkdown(line) : "   " + Printable(line)) + "\n";
  return text;
}

}  // namespace tracelore
