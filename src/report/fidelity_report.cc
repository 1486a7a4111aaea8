#include "report/fidelity_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "report/document_report.h"
#include "report/traffic_report.h"

namespace tracelore {
namespace {

// Of each list in a text report. JSON has them all.
constexpr std::size_t kShown = 10;
// What a model writes as `$right` where it doubts a program that it could not test.
constexpr double kUnmeasuredDoubt = 0.5;
constexpr std::size_t kKeptMisses = 50;
constexpr std::size_t kMaxNameBytes = 70;
constexpr std::string_view kOwnHistory =
    "The history is the engine's own answers, not the recorded ones.\n";

std::string Number(std::size_t count) { return Grouped(static_cast<double>(count)); }
std::string SomeCounted(std::size_t count, std::string_view noun) {
  return Counted(static_cast<double>(count), noun);
}
Tree RoundedToMillionths(double value) { return Tree::Number(std::round(value * 1e6) / 1e6); }

std::vector<std::string> Shortened(std::vector<std::string> items) {
  if (items.size() <= kShown + 1) return items;
  const std::string rest = fmt::format("and {} more", Number(items.size() - kShown));
  items.resize(kShown);
  items.push_back(rest);
  return items;
}

// Empty if there are no lines.
std::string HeadedLines(std::string_view heading, const std::vector<std::string>& lines,
                        const Style& style) {
  if (lines.empty()) return "";
  std::string text = "\n" + style.Bold(heading) + "\n";
  for (const std::string& line : Shortened(lines)) text += "  " + Printable(line) + "\n";
  return text;
}

std::string FidelitySummary(const Evaluation& evaluation) {
  return fmt::format(
      "{} of {} would pass ({}): they get the right statuses, and their own values back.\n"
      "{} of {} are exact, and {} have the right status.\n{} of {} are exact from start to end.\n",
      Number(evaluation.passing_sessions), SomeCounted(evaluation.tested_sessions, "held-out test"),
      Percent(Share(evaluation.passing_sessions, evaluation.tested_sessions)),
      Percent(evaluation.overall.exact_share()),
      SomeCounted(evaluation.overall.responses, "response"),
      Percent(evaluation.overall.status_share()), Number(evaluation.exact_sessions),
      SomeCounted(evaluation.tested_sessions, "session"));
}

std::string Method(const Evaluation& evaluation) {
  const std::string cut = evaluation.cut_after == 0
                              ? ""
                              : fmt::format(" Sessions were cut after {}.",
                                            SomeCounted(evaluation.cut_after, "exchange"));
  return fmt::format("{} learned from {}{}, and {} tested on {}.{}\n",
                     SomeCounted(evaluation.folds, "fit"), evaluation.folds > 1 ? "up to " : "",
                     SomeCounted(evaluation.learned_sessions, "session"),
                     evaluation.folds > 1 ? "were" : "was",
                     SomeCounted(evaluation.tested_sessions, "held-out session"), cut);
}

std::string OperationTable(const TrafficSurvey& survey, const Evaluation& evaluation) {
  std::size_t width = std::string_view("Operation").size();
  for (const auto& operation : survey.operations) {
    width = std::max(width, Abbreviated(operation.name, kMaxNameBytes).size());
  }
  const auto row = [&](const std::string& name, const std::string& tested, const std::string& exact,
                       const std::string& status, const std::string& recorded) {
    return fmt::format("  {:{}}  {:>6}  {:>6}  {:>6}  {}\n",
                       Printable(Abbreviated(name, kMaxNameBytes)), width, tested, exact, status,
                       recorded);
  };
  std::string text = "\n" + row("Operation", "Tested", "Exact", "Status", "Recorded");
  for (const auto& operation : survey.operations) {
    const auto found = evaluation.operations.find(operation.name);
    text += found == evaluation.operations.end()
                ? row(operation.name, "0", "-", "-", StatusesText(operation))
                : row(operation.name, Number(found->second.responses),
                      Percent(found->second.exact_share()), Percent(found->second.status_share()),
                      StatusesText(operation));
  }
  return text;
}

std::string BasisTable(const Evaluation& evaluation) {
  constexpr std::string_view kRow = "  {:9}  {:>7}  {:>6}  {:>6}\n";
  std::string text = "\n" + fmt::format(kRow, "Basis", "Answers", "Exact", "Status");
  for (const auto& [basis, fidelity] : evaluation.bases) {
    text += fmt::format(kRow, ToString(basis), Number(fidelity.responses),
                        Percent(fidelity.exact_share()), Percent(fidelity.status_share()));
  }
  return text;
}

std::string FidelityDetails(const Evaluation& evaluation, const Style& style) {
  std::vector<std::string> misses;
  for (const Evaluation::Miss& miss : evaluation.misses) {
    misses.push_back(fmt::format("{}: {} x{} (answered {}, recorded {})", miss.operation,
                                 miss.field, miss.count, miss.answered, miss.recorded));
  }
  std::vector<std::string> generated;
  for (const auto& [field, sort, count] : evaluation.generated) {
    generated.push_back(
        fmt::format("{} ({}, {})", field, sort, Percent(Share(count, evaluation.fields))));
  }
  std::string text = BasisTable(evaluation) + HeadedLines("Fields that miss most", misses, style);
  if (generated.empty()) return text + "\nNo field counts as generated.\n";
  return text + "\n" +
         style.Bold(fmt::format("{} of all fields are generated, and compared by consistency",
                                Percent(Share(evaluation.generated_fields, evaluation.fields)))) +
         "\n" + WrappedList(" ", "", Shortened(generated));
}

Tree FidelityJson(const Fidelity& fidelity) {
  return Tree::Object({{"responses", Tree::Int(fidelity.responses)},
                       {"exact", RoundedToMillionths(fidelity.exact_share())},
                       {"status", RoundedToMillionths(fidelity.status_share())}});
}

Tree EvaluationJson(const Evaluation& evaluation) {
  Tree report = FidelityJson(evaluation.overall);
  report.Add("passing_tests",
             RoundedToMillionths(Share(evaluation.passing_sessions, evaluation.tested_sessions)));
  report.Add("whole_sessions",
             RoundedToMillionths(Share(evaluation.exact_sessions, evaluation.tested_sessions)));
  report.Add("folds", Tree::Int(evaluation.folds));
  report.Add("learned_sessions", Tree::Int(evaluation.learned_sessions));
  report.Add("tested_sessions", Tree::Int(evaluation.tested_sessions));
  if (evaluation.cut_after > 0) report.Add("cut_after", Tree::Int(evaluation.cut_after));
  Tree operations = Tree::Array();
  for (const auto& [name, fidelity] : evaluation.operations) {
    operations.Push(FidelityJson(fidelity));
    operations.items().back().Add("name", name);
  }
  report.Add("operations", std::move(operations));

  Tree bases = Tree::Array();
  for (const auto& [basis, fidelity] : evaluation.bases) {
    bases.Push(FidelityJson(fidelity));
    bases.items().back().Add("basis", std::string(ToString(basis)));
  }
  report.Add("bases", std::move(bases));

  Tree misses = Tree::Array();
  for (const Evaluation::Miss& miss : evaluation.misses) {
    misses.Push(Tree::Object({{"operation", miss.operation},
                              {"field", miss.field},
                              {"count", Tree::Int(miss.count)},
                              {"recorded", miss.recorded},
                              {"answered", miss.answered}}));
  }
  report.Add("misses", std::move(misses));
  Tree generated = Tree::Array();
  for (const auto& [field, sort, count] : evaluation.generated) {
    generated.Push(Tree::Object({{"field", field},
                                 {"sort", sort},
                                 {"share", RoundedToMillionths(Share(count, evaluation.fields))}}));
  }
  report.Add("generated_share",
             RoundedToMillionths(Share(evaluation.generated_fields, evaluation.fields)));
  report.Add("generated", std::move(generated));
  return report;
}

std::string ModelText(const ModelDescription& model, const Style& style) {
  std::vector<std::string> kinds;
  for (const ModelDescription::Kind& kind : model.kinds) {
    std::vector<std::string> facts;
    if (kind.initial_records > 0) facts.push_back(Number(kind.initial_records) + " at the start");
    if (!kind.created_by.empty()) facts.emplace_back("created");
    if (!kind.read_by.empty()) facts.emplace_back("read");
    if (!kind.updated_by.empty()) facts.emplace_back("updated");
    if (!kind.deleted_by.empty()) facts.emplace_back("deleted");
    kinds.push_back(kind.name + ": " + Join(facts, ", "));
  }
  std::vector<std::string> guesses;
  for (const auto& [owner, field, right] : model.guesses) {
    guesses.push_back(fmt::format("{}: {}", owner, field.empty() ? "as a whole" : field));
    if (right != kUnmeasuredDoubt)
      guesses.back() += fmt::format(", right in {:.0f}% of the recordings", 100 * right);
  }
  return HeadedLines("Kinds of record", kinds, style) +
         HeadedLines("Fields that the model cannot explain", guesses, style);
}

std::string LearningText(const Learning& learning, const Style& style) {
  std::string text = "Learned from " + TrafficHeadline(learning.survey);
  if (const std::optional<Evaluation>& check = learning.held_out) {
    text += FidelitySummary(*check) + "To measure that, " + Method(*check) +
            OperationTable(learning.survey, *check) + FidelityDetails(*check, style);
  } else {
    text += OperationsText(learning.survey) + "\nFidelity was not measured: " +
            (learning.survey.sessions == 1
                 ? "the one session is one test, so nothing can be held out.\n"
                 : "the check did not run.\n");
  }
  text += ModelText(learning.model, style);
  if (!learning.advice.empty()) text += "\n" + style.Bold("What to record next") + "\n";
  for (const Advice& advice : learning.advice) {
    text += WrappedList("  ", advice.text + (advice.subjects.empty() ? "" : ":"),
                        Shortened(advice.subjects));
  }
  return text + fmt::format("\nWrote the {} model {}. Run it with `tracelore serve`.\n",
                            learning.engine, style.Bold(learning.model_path));
}

void AddDescription(const ModelDescription& model, Tree& report) {
  const auto names = [](const std::set<std::string>& operations) {
    return Tree::Strings({operations.begin(), operations.end()});
  };
  Tree kinds = Tree::Array();
  for (const ModelDescription::Kind& kind : model.kinds) {
    kinds.Push(Tree::Object({{"name", kind.name},
                             {"initial_records", Tree::Int(kind.initial_records)},
                             {"created_by", names(kind.created_by)},
                             {"read_by", names(kind.read_by)},
                             {"updated_by", names(kind.updated_by)},
                             {"deleted_by", names(kind.deleted_by)},
                             {"refers_to", names(kind.refers_to)}}));
  }
  report.Add("kinds", std::move(kinds));
  Tree unexplained = Tree::Array();
  for (const auto& [owner, field, right] : model.guesses) {
    unexplained.Push(Tree::Object(
        {{"in", owner},
         {"field", field},
         {"right", right == kUnmeasuredDoubt ? Tree::Null() : RoundedToMillionths(right)}}));
  }
  report.Add("unexplained", std::move(unexplained));
}

Tree AdviceJson(const std::vector<Advice>& all) {
  Tree advice = Tree::Array();
  for (const auto& [reason, text, subjects] : all) {
    advice.Push(
        Tree::Object({{"reason", reason}, {"text", text}, {"subjects", Tree::Strings(subjects)}}));
  }
  return advice;
}

Tree LearningJson(const Learning& learning) {
  Tree report = TrafficJson(learning.survey);
  report.Add("engine", learning.engine);
  report.Add("model", learning.model_path);
  report.Add("held_out", learning.held_out ? EvaluationJson(*learning.held_out) : Tree::Null());
  AddDescription(learning.model, report);
  report.Add("record_next", AdviceJson(learning.advice));
  report.Add("openapi", learning.documents);
  return report;
}

}  // namespace

std::string DescribeEvaluation(const TrafficSurvey& survey, const Evaluation& evaluation,
                               const Style& style) {
  if (!style.json()) {
    return fmt::format(
        "The {} engine on {}{}{}{}{}\nEMR {}, SMR {}, macro F {:.3f}, micro F {:.3f}, characters "
        "right {}. One fit took {:.2f} s.\n{}",
        evaluation.engine, TrafficHeadline(survey), FidelitySummary(evaluation), Method(evaluation),
        OperationTable(survey, evaluation), FidelityDetails(evaluation, style),
        Percent(evaluation.overall.exact_share()), Percent(evaluation.subset_match),
        evaluation.f_macro, evaluation.f_micro, Percent(evaluation.accuracy),
        evaluation.train_seconds, kOwnHistory);
  }
  Tree report = Tree::Object({{"engine", evaluation.engine},
                              {"emr", RoundedToMillionths(evaluation.overall.exact_share())},
                              {"smr", RoundedToMillionths(evaluation.subset_match)},
                              {"f_macro", RoundedToMillionths(evaluation.f_macro)},
                              {"f_micro", RoundedToMillionths(evaluation.f_micro)},
                              {"accuracy", RoundedToMillionths(evaluation.accuracy)},
                              {"train_seconds", RoundedToMillionths(evaluation.train_seconds)},
                              {"history_from", "engine"},
                              {"skipped", Tree::Int(survey.skipped.total())}});
  const Tree details = EvaluationJson(evaluation);
  for (const std::string& key : details.keys()) report.Add(key, details[key]);
  return ToJson(report) + "\n";
}

std::string DescribeSideBySide(const TrafficSurvey& survey,
                               const std::vector<Evaluation>& evaluations, const Style& style) {
  if (style.json()) {
    std::vector<std::string> reports;
    for (const Evaluation& one : evaluations)
      reports.emplace_back(Trim(DescribeEvaluation(survey, one, style)));
    return fmt::format("{{\"engines\":[{}]}}\n", Join(reports, ","));
  }
  std::string text =
      TrafficHeadline(survey) + "\n" +
      style.Bold("Engine   Exact     SMR  Macro F  Micro F  Characters  Folds    One fit") + "\n";
  const Evaluation* best = &evaluations.front();
  for (const Evaluation& one : evaluations) {
    text +=
        fmt::format("{:6}  {:>6}  {:>6}  {:7.3f}  {:7.3f}  {:>10}  {:5}  {:7.2f} s\n", one.engine,
                    Percent(one.overall.exact_share()), Percent(one.subset_match), one.f_macro,
                    one.f_micro, Percent(one.accuracy), one.folds, one.train_seconds);
    if (one.overall.exact_share() > best->overall.exact_share()) best = &one;
  }
  return text + fmt::format("\n{}The most exact is --engine {}.\n", kOwnHistory, best->engine);
}

Tree MeasuredJson(const Learning& learning) {
  Tree held_out = learning.held_out ? EvaluationJson(*learning.held_out) : Tree::Null();
  held_out.Erase("generated");
  if (Tree* misses = held_out.Find("misses"))
    misses->items().resize(std::min(misses->size(), kKeptMisses));
  return Tree::Object({{"sessions", Tree::Int(learning.survey.sessions)},
                       {"recorded", TrafficJson(learning.survey)["operations"]},
                       {"held_out", held_out},
                       {"record_next", AdviceJson(learning.advice)}});
}

Tree ModelJson(const std::string& engine, const ModelDescription& model) {
  Tree json = Tree::Object({{"engine", engine}, {"operations", Tree::Strings(model.operations)}});
  AddDescription(model, json);
  json.Add("life_cycles", ToTree(model.machines));
  return json;
}

std::string DescribeLearning(const Learning& learning, const Style& style) {
  if (style.json()) return ToJson(LearningJson(learning)) + "\n";
  return (learning.survey.sessions > 0
              ? LearningText(learning, style)
              : "Wrote " + Printable(learning.model_path) + ", with no recording.\n") +
         DocumentsText(learning.documents);
}

}  // namespace tracelore
