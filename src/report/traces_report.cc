#include "report/traces_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kShownValues = 6;

std::string RoleName(const Column& column) {
  if (column.role() == Column::Role::kVersion) return "version";
  return column.role() == Column::Role::kStandIn ? "stand-in" : "input";
}

std::string SomeValues(std::vector<std::string> values, std::size_t count,
                       std::string_view separator) {
  values.resize(std::min(values.size(), kShownValues));
  for (std::string& value : values) value = Abbreviated(value, 30);
  if (count > values.size()) values.push_back(fmt::format("{} more", count - values.size()));
  return Join(values, separator);
}

std::string Domain(const Column& column) {
  std::vector<Code> codes;
  for (Code code = kFirstValue; code < column.code_count(); ++code) codes.push_back(code);
  if (column.is_numeric() && !codes.empty()) {
    const auto [low, high] =
        std::ranges::minmax(codes, {}, [&](Code code) { return column.number(code); });
    return fmt::format("numbers from {} to {}", column.number(low), column.number(high));
  }
  const std::vector<std::size_t> counts = column.Counts();
  std::ranges::stable_sort(codes, std::greater(), [&](Code code) { return counts[code]; });
  std::vector<std::string> values;
  for (std::size_t i = 0; i < std::min(codes.size(), kShownValues); ++i)
    values.push_back(column.text(codes[i]));
  return SomeValues(values, codes.size(), ", ");
}

}  // namespace

std::string OutcomeText(const Outcome& outcome) {
  if (outcome.is_unsaid) return "The table has no outcome.";
  if (!outcome.definition.empty()) return fmt::format("A trace fails when {}.", outcome.definition);
  if (outcome.failing.empty())
    return fmt::format("The outcome is {}; no value of it means failure.", outcome.column);
  return fmt::format(
      "A trace fails when {} is {}.{}", outcome.column,
      SomeValues(outcome.failing, outcome.failing.size(), " or "),
      outcome.guessed ? " That is a guess from rarity: correct it with --fault." : "");
}

std::string TracesHeadline(const PreparedTraces& traces) {
  const double count = traces.trace_count;
  const double faults = traces.fault_count();
  const auto spans = static_cast<double>(traces.source.span_count);
  std::string text =
      fmt::format("{}{}, of which {} failed ({}). {}\n", Counted(count, "trace"),
                  spans > 0 ? fmt::format(" in {}", Counted(spans, "span")) : "", Grouped(faults),
                  Percent(count > 0 ? faults / count : 0), Printable(OutcomeText(traces.outcome)));
  for (const std::string& note : traces.notes) text += Printable(note) + "\n";
  for (const std::string& warning : traces.warnings)
    text += "Warning: " + Printable(warning) + "\n";
  return text + SkippedText(traces.source.skipped);
}

std::map<std::string, std::vector<std::string>> SetAsideByReason(const PreparedTraces& traces) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [attribute, reason, constant] : traces.set_aside)
    by_reason[reason].push_back(attribute);
  for (auto& [reason, attributes] : by_reason) {
    if (reason == kConstantReason && attributes.size() > kShownValues)
      attributes = {fmt::format("{} attributes", attributes.size())};
  }
  return by_reason;
}

std::string SetAsideText(const PreparedTraces& traces) {
  if (traces.set_aside.empty()) return "";
  std::string text = "\nSet aside (--keep brings one back):\n";
  for (const auto& [reason, attributes] : SetAsideByReason(traces))
    text += WrappedList("  ", reason + ":", attributes);
  return text;
}

Tree TracesJson(const PreparedTraces& traces) {
  Tree set_aside = Tree::Array();
  for (const auto& [attribute, reason, constant] : traces.set_aside) {
    set_aside.Push(Tree::Object({{"attribute", attribute}, {"reason", reason}}));
  }
  return Tree::Object({{"traces", Tree::Int(std::llround(traces.trace_count))},
                       {"spans", Tree::Int(traces.source.span_count)},
                       {"faults", Tree::Int(std::llround(traces.fault_count()))},
                       {"outcome", Tree::Object({{"column", traces.outcome.column},
                                                 {"failing", Tree::Strings(traces.outcome.failing)},
                                                 {"guessed", Tree::Bool(traces.outcome.guessed)}})},
                       {"set_aside", set_aside},
                       {"notes", Tree::Strings(traces.notes)},
                       {"warnings", Tree::Strings(traces.warnings)},
                       {"skipped", Tree::Int(traces.source.skipped.total())},
                       {"skipped_records", SkippedJson(traces.source.skipped)}});
}

std::string DescribeTraces(const PreparedTraces& traces, const Style& style) {
  const std::vector<Column>& columns = traces.table.columns();
  if (style.json()) {
    Tree attributes = Tree::Array();
    for (const Column& column : columns) {
      attributes.Push(Tree::Object({{"name", column.name()},
                                    {"role", RoleName(column)},
                                    {"type", column.is_numeric() ? "number" : "text"},
                                    {"values", Tree::Int(column.code_count() - kFirstValue)}}));
    }
    Tree report = TracesJson(traces);
    report.Add("kind", "traces");
    report.Add("attributes", std::move(attributes));
    return ToJson(report) + "\n";
  }
  std::string text;
  for (const TraceData::File& file : traces.source.files) {
    text += fmt::format("{}: traces as {}\n", style.Bold(file.name), file.format);
  }
  text += TracesHeadline(traces);
  std::size_t width = 0;
  for (const Column& column : columns) width = std::max(width, column.name().size());
  if (!columns.empty()) text += "\nAttributes that can be causes:\n";
  for (const Column& column : columns) {
    text += Printable(fmt::format("  {:{}}  {:8}  {}", column.name(), width, RoleName(column),
                                  Domain(column))) +
            "\n";
  }
  return text + SetAsideText(traces);
}

}  // namespace tracelore
