#include "report/comparison_report.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "pages/page.h"
#include "report/junit.h"
#include "report/rules_file.h"

namespace tracelore {
namespace {

using comparison::Compared;
using comparison::Difference;
using comparison::Example;
using comparison::Trigger;

constexpr std::size_t kShownBytes = 200;
constexpr std::size_t kKeptBodyBytes = 8000;
constexpr std::size_t kShownRequests = 6;

std::string CountedWhole(std::size_t count, std::string_view noun) {
  return Counted(static_cast<double>(count), noun);
}

std::string DifferenceHeading(const Difference& difference) {
  std::string title = Abbreviated(Join(difference.titles, ", and "), 2 * kShownBytes);
  title[0] = 'T';
  return title;
}

std::string BodyShown(const std::string& body, std::size_t bytes) {
  return IsUtf8(body) ? Abbreviated(body, bytes)
                      : fmt::format("({})", CountedWhole(body.size(), "byte"));
}

std::string RequestLine(const Request& request) {
  return std::string(
      Trim(fmt::format("{} {} {}", request.method, Abbreviated(request.target, kShownBytes),
                       BodyShown(request.body, kShownBytes))));
}

std::string TriggerText(const Trigger& trigger) {
  const std::string conditions =
      trigger.rule.conditions.empty() ? "every request" : ToString(trigger.rule);
  const char* verb = !trigger.is_significant                ? "Too few for a rule; seen with"
                     : trigger.differing < trigger.requests ? "Seen in part of the requests with"
                                                            : "Triggered by";
  return fmt::format("{} {} ({} of {} differ).", verb, conditions,
                     Grouped(static_cast<double>(trigger.differing)),
                     Grouped(static_cast<double>(trigger.requests)));
}

std::vector<std::string> DetailsOf(const Difference& difference) {
  const Example& example = difference.example;
  const auto shown = [](const Tree& value) {
    return value.absent() ? "nothing" : Abbreviated(ToJson(value), kShownBytes);
  };
  std::vector<std::string> lines;
  for (const Trigger& trigger : difference.triggers) lines.push_back(TriggerText(trigger));
  lines.push_back(
      fmt::format("At {}, in request {} of {}:", example.field, example.step, example.session));
  lines.push_back("  recorded " + shown(example.recorded));
  lines.push_back("  answered " + shown(example.answered));
  lines.emplace_back("To reproduce:");
  const std::size_t hidden =
      example.requests.size() - std::min(example.requests.size(), kShownRequests);
  if (hidden > 0)
    lines.push_back(
        fmt::format("  ({}, which --format json lists)", CountedWhole(hidden, "earlier write")));
  for (std::size_t i = hidden; i < example.requests.size(); ++i)
    lines.push_back("  " + RequestLine(example.requests[i]));
  return lines;
}

std::vector<std::string> SummaryOf(const Compared& compared) {
  std::vector<std::string> lines = {fmt::format("Compared {} of {}. ",
                                                CountedWhole(compared.exchanges, "exchange"),
                                                CountedWhole(compared.sessions, "session"))};
  lines[0] += compared.differences.empty() ? "No difference."
                                           : fmt::format(
                                                 "{} differ, in {}; {} of those come after an "
                                                 "earlier difference, and are not listed.",
                                                 Grouped(static_cast<double>(compared.differing)),
                                                 CountedWhole(compared.differences.size(), "way"),
                                                 Grouped(static_cast<double>(compared.echoes)));
  if (compared.unsent_writes > 0)
    lines.push_back(fmt::format("Not sent without --allow-writes: {}.",
                                CountedWhole(compared.unsent_writes, "write")));
  if (compared.dependent > 0)
    lines.push_back(fmt::format("Left out after an unsent write or a divergence: {}.",
                                CountedWhole(compared.dependent, "request")));
  if (compared.may_be_leftovers)
    lines.emplace_back(
        "Without --reset, what earlier sessions left in the target can show as a difference.");
  if (!compared.varying.empty())
    lines.push_back("Ignored, since they vary within the recordings: " +
                    Abbreviated(Join(compared.varying, ", "), kShownBytes) + ".");
  if (compared.lacks_credentials)
    lines.emplace_back(
        "The target refused credentials. Recordings hold substitutes: give the real ones with "
        "--credential or --header.");
  return lines;
}

Tree MessageJson(Tree json, const Headers& headers, const std::string& body) {
  Tree list = Tree::Array();
  for (const Field& header : headers) list.Push(Tree::Strings({header.name, header.value}));
  json.Add("headers", std::move(list));
  json.Add("body", BodyShown(body, kKeptBodyBytes));
  return json;
}

Tree ExampleJson(const Example& example) {
  const auto response = [](const Response& own) {
    return MessageJson(Tree::Object({{"status", Tree::Int(own.status)}}), own.headers, own.body);
  };
  Tree requests = Tree::Array();
  for (const Request& request : example.requests)
    requests.Push(
        MessageJson(Tree::Object({{"method", request.method}, {"target", request.target}}),
                    request.headers, request.body));
  return Tree::Object({{"session", example.session},
                       {"step", Tree::Int(example.step)},
                       {"field", example.field},
                       {"recorded", example.recorded},
                       {"answered", example.answered},
                       {"requests", requests},
                       {"recorded_response", response(example.recorded_response)},
                       {"answered_response", response(example.answered_response)}});
}

std::string Junit(const Compared& compared) {
  std::vector<JunitCase> cases;
  for (const Difference& difference : compared.differences)
    cases.push_back({DifferenceHeading(difference), JunitCase::Result::kFailed,
                     TriggerText(difference.triggers.front()), DetailsOf(difference)});
  for (const std::string& operation : compared.operations) cases.push_back({operation});
  return JunitXml("compare", cases);
}

}  // namespace

Tree ComparisonJson(const Compared& compared) {
  Tree rules = Tree::Array();
  Tree differences = Tree::Array();
  for (const Difference& difference : compared.differences) {
    Tree own = Tree::Array();
    for (const Trigger& trigger : difference.triggers) {
      Tree rule = KnownRuleJson({trigger.rule, static_cast<double>(trigger.requests),
                                 static_cast<double>(trigger.differing)});
      rule.Add("significant", Tree::Bool(trigger.is_significant));
      rule.Add("difference", DifferenceHeading(difference));
      own.Push(rule);
      rules.Push(std::move(rule));
    }
    differences.Push(Tree::Object({{"title", DifferenceHeading(difference)},
                                   {"exchanges", Tree::Int(difference.exchanges)},
                                   {"rules", own},
                                   {"example", ExampleJson(difference.example)}}));
  }
  return Tree::Object({{"traces", Tree::Int(compared.exchanges)},
                       {"faults", Tree::Int(compared.differing)},
                       {"sessions", Tree::Int(compared.sessions)},
                       {"echoes", Tree::Int(compared.echoes)},
                       {"unsent_writes", Tree::Int(compared.unsent_writes)},
                       {"left_out", Tree::Int(compared.dependent)},
                       {"varying", Tree::Strings(compared.varying)},
                       {"summary", Tree::Strings(SummaryOf(compared))},
                       {"rules", rules},
                       {"differences", differences}});
}

std::string DescribeComparison(const Compared& compared, const Style& style) {
  if (style.json()) return ToJson(ComparisonJson(compared)) + "\n";
  if (style.format == Style::Format::kHtml)
    return PageHtml(Page::kFindings, Tree::Object({{"comparison", ComparisonJson(compared)}}));
  if (style.format == Style::Format::kJunit) return Junit(compared);
  const bool is_markdown = style.format == Style::Format::kMarkdown;
  std::string text;
  for (const std::string& line : SummaryOf(compared))
    text += (is_markdown ? EscapeMarkdown(line) : Printable(line)) + "\n";
  int number = 0;
  for (const Difference& difference : compared.differences) {
    const std::string count = CountedWhole(difference.exchanges, "exchange");
    text += is_markdown ? fmt::format("\n### {}. {} ({})\n\n", ++number,
                                      EscapeMarkdown(DifferenceHeading(difference)), count)
                        : fmt::format("\n{}. {} ({})\n", ++number,
                                      style.Bold(DifferenceHeading(difference)), count);
    // In Markdown, the indent makes a block of plain text.
    for (const std::string& line : DetailsOf(difference))
      text += (is_markdown ? "    " : "   ") + Printable(line) + "\n";
  }
  return text;
}

}  // namespace tracelore
