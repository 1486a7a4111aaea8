#include "watch/questions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/delivery.h"
#include "base/json.h"
#include "base/secrets/names.h"
#include "base/text.h"
#include "base/url.h"
#include "localize/known_rules.h"
#include "localize/methods.h"
#include "localize/prepare/attribute_names.h"
#include "report/canary_report.h"
#include "report/diagnosis_report.h"
#include "report/finding_json.h"
#include "report/picture/picture.h"
#include "report/rules_file.h"
#include "report/watch_report.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxNamed = 100;
// Enough for a rate, and soon renewed after a repair.
constexpr std::uint64_t kLatestForHealth = 1000;
// Fewer may be one request and its retries.
constexpr std::size_t kTellingFaults = 10;

struct Question {
  const Request& request;
  Tree body;
  const Snapshot& state;
  const Kept& kept;
  const LocalizeOptions& options;
};

// The fullest sample that reaches back as far as `since` asks.
StatusOr<Judged> Recent(const Question& question) {
  const std::string since(FindHeader(ParseForm(question.request.query()), "since").value_or(""));
  if (since.empty()) return question.kept.all.Unpack();
  const std::optional<Duration> age = ParseDuration(since);
  if (!age || *age <= Duration())
    return BadInput("since", fmt::format("'{}' is no duration", since), "write one like 15m");
  Judged judged = question.kept.latest.Unpack();
  Time newest;
  for (RowId row = 0; row < judged.table.row_count(); ++row)
    newest = std::max(newest, judged.table.time(row));
  if (judged.table.time(0) > newest - *age) judged = question.kept.all.Unpack();
  RowSet recent(judged.table.row_count());
  for (RowId row = 0; row < judged.table.row_count(); ++row) {
    if (judged.table.time(row) >= newest - *age) recent.Add(row);
  }
  judged.Keep(recent);
  return judged;
}

// With the attributes of these conditions, even if they would be set aside.
PreparedTraces PreparedFor(const std::vector<Condition>& conditions, Judged judged,
                           const Question& question) {
  if (judged.table.row_count() == 0) return {};
  std::map<std::string, Column> named;
  for (const Condition& condition : conditions) {
    if (const Column* column = judged.table.Find(condition.attribute))
      named.try_emplace(condition.attribute, *column);
  }
  PreparedTraces traces = PrepareJudged(std::move(judged), question.options, question.kept.context);
  for (auto& [name, column] : named) {
    if (traces.table.Find(name) == nullptr) traces.table.PutColumn(std::move(column));
  }
  traces.source.outlines = question.kept.outlines;
  return traces;
}

// Whether an unhealthy share of the latest traces fails, and no rule says why.
bool FailsWidely(const Question& question) {
  // The kept traces may lag behind the totals and the rules.
  const PackedRows rows = question.kept.latest.digest.Rows();
  if (rows.empty()) return false;
  const std::uint64_t end = std::ranges::max(rows, {}, &PackedRow::sequence)->sequence + 1;
  std::uint64_t first = end - std::min(end, kLatestForHealth);
  for (const TrackedRule& rule : question.state.rules) {
    if (!rule.is_live()) first = std::max(first, rule.last_fault + 1);
  }
  const Judged judged = question.kept.latest.Unpack(first);
  RowSet rest = RowSet::Full(judged.table.row_count());
  for (const TrackedRule& rule : question.state.rules) {
    if (rule.is_live() && !rule.is_outage()) rest -= judged.Matching(rule.rule());
  }
  return rest.CountShared(judged.faults) >= kTellingFaults &&
         Weight(rest & judged.faults, judged.table) > kUnhealthyShare * Weight(rest, judged.table);
}

// The retired versions that only ever failed. With no other beside it, a version gets no rule.
Tree NeverWorked(const std::vector<SeenAttribute>& attributes, const PreparedTraces& all,
                 const PreparedTraces& latest) {
  // A thin sample of successes may miss those of a rare version.
  const RowSet successes = RowSet::Full(all.table.row_count()) - all.faults;
  const double thinning =
      successes.empty() ? 1 : Weight(successes, all.table) / static_cast<double>(successes.Count());
  Tree rules = Tree::Array();
  for (const SeenAttribute& attribute : attributes) {
    for (const std::string& version : attribute.values) {
      Rule rule{{{attribute.name, Op::kEquals, {version}}}};
      rule.id = NewRuleId(rule.conditions);
      const RowSet cover = Cover(rule, all.table);
      const bool is_running = std::ranges::count(attribute.running, version) > 0;
      const double faults = Weight(cover, all.table);
      if (is_running || faults < kTellingFaults * thinning || !(cover - all.faults).empty() ||
          !(Cover(rule, latest.table) - latest.faults).empty())
        continue;
      rules.Push(KnownRuleJson({rule, faults, faults}));
    }
  }
  return rules;
}

StatusOr<Tree> SeenAttributes(const Question& question) {
  const PreparedTraces all = PreparedFor({}, question.kept.all.Unpack(), question);
  const PreparedTraces latest = PreparedFor({}, question.kept.latest.Unpack(), question);
  const auto seen = [&](const PreparedTraces& traces) {
    return traces.table.row_count() == 0 ? std::vector<SeenAttribute>() : SeenIn(traces);
  };
  const std::vector<SeenAttribute> attributes = Updated(seen(all), seen(latest));
  return Tree::Object({{"attributes", AttributesJson(attributes)},
                       {"never_worked", NeverWorked(attributes, all, latest)},
                       {"fails_widely", Tree::Bool(FailsWidely(question))}});
}

StatusOr<Tree> Picture(const Question& question) {
  PicturedLists lists = {{"rules", {}}, {"outages", {}}, {"ended", {}}};
  std::vector<Condition> conditions;
  for (const TrackedRule* listed : InReportOrder(question.state.rules)) {
    const TrackedRule& tracked = *listed;
    const std::size_t list = !tracked.is_live() ? 2 : tracked.is_outage() ? 1 : 0;
    Rule& rule = lists[list].second.emplace_back(tracked.rule());
    rule.lifetime = {tracked.first_fault};
    if (!tracked.is_live()) rule.lifetime.last = tracked.last_fault;
    std::ranges::copy(rule.conditions, std::back_inserter(conditions));
  }
  for (const TrackedRule& tracked : question.state.slowdowns)
    std::ranges::copy(tracked.rule().conditions, std::back_inserter(conditions));
  ASSIGN_OR_RETURN(Judged judged, Recent(question));
  Tree report = StateJson(question.state);
  const PreparedTraces traces = PreparedFor(conditions, std::move(judged), question);
  AddPictures(lists, traces, report);
  report.Add("differences", DifferencesJson(RankDifferences(traces)));
  std::vector<Finding> slowdowns;
  for (const TrackedRule& tracked : question.state.slowdowns) {
    if (tracked.is_live()) slowdowns.push_back(tracked.finding);
  }
  AddSlowPairs(slowdowns, traces, *report.Find("slowdowns"));
  return report;
}

Status NoTracesYet() {
  return absl::FailedPreconditionError("no trace has been judged yet; send some");
}

// A comparison would silently match no version, such as 1.4.0, and no word.
Status CheckComparable(const Condition& condition, const Column& column) {
  if (!condition.is_comparison() || column.code_count() == kFirstValue) return OkStatus();
  Code example = kFirstValue;
  bool has_number = false;
  bool has_version = false;
  for (Code code = kFirstValue; code < column.code_count() && !has_version; ++code) {
    has_number |= ParseNumber(column.text(code)).has_value();
    has_version = std::ranges::count(column.text(code), '.') > 1;
    if (has_version) example = code;
  }
  if (has_number && !has_version) return OkStatus();
  return BadInput(condition.attribute,
                  fmt::format("{} compares only numbers, and this has values such as '{}'",
                              Symbol(condition.op), Abbreviated(column.text(example))),
                  "list the values with 'in'");
}

StatusOr<Tree> TryCombination(const Question& question) {
  ASSIGN_OR_RETURN(std::vector<Condition> conditions,
                   ReadConditions(question.body["conditions"], "conditions"));
  if (conditions.empty() || conditions.size() > kMaxNamed)
    return BadInput("conditions", fmt::format("there must be 1 to {}", kMaxNamed),
                    R"(send {"conditions": [{"attribute": "region", "value": "eu"}]})");
  ASSIGN_OR_RETURN(Judged judged, Recent(question));
  if (judged.table.row_count() == 0) return NoTracesYet();
  for (Condition& condition : conditions) {
    ASSIGN_OR_RETURN(const std::size_t index,
                     FindColumn(condition.attribute, "conditions", judged.table));
    condition.attribute = judged.table.columns()[index].name();
    if (NamesSecret(KeyOf(condition.attribute)) && !condition.hides_secret() &&
        condition.op != Op::kAbsent && !MatchesAny(condition.attribute, question.options.keep))
      return BadInput(condition.attribute, "this is named like a secret",
                      "start watch with --keep");
    RETURN_IF_ERROR(CheckComparable(condition, judged.table.columns()[index]));
  }
  const PreparedTraces traces = PreparedFor(conditions, std::move(judged), question);
  Subject subject({conditions}, traces);
  subject.is_tried = true;
  const RowSet cover = Cover(subject.rule, traces.table);
  const FailureRate inside = RateAmong(cover, traces);
  Tree json =
      KnownRuleJson({{.conditions = conditions, .rate = inside.rate(), .id = NewRuleId(conditions)},
                     inside.traces,
                     inside.faults});
  json.Add("interval", Tree::Array({Tree::Number(inside.low), Tree::Number(inside.high)}));
  json.Add("rate_elsewhere", Tree::Number(RateAmong(subject.at_risk - cover, traces).rate()));
  json.Add("picture", RulePicture(subject, traces));
  return json;
}

StatusOr<Tree> Relearn(const Question& question) {
  const Tree& ignored = question.body["ignore"];
  if (!ignored.is_array() || ignored.size() > kMaxNamed)
    return BadInput("ignore", fmt::format("this must be a list of up to {} attributes", kMaxNamed),
                    R"(send {"ignore": ["region"]})");
  ASSIGN_OR_RETURN(Judged judged, Recent(question));
  if (judged.table.row_count() == 0) return NoTracesYet();
  std::vector<std::string> names;
  for (const Tree& name : ignored.items()) names.push_back(name.text());
  RETURN_IF_ERROR(CheckPatterns(names, "ignore", judged.table));
  LocalizeOptions options = question.options;
  options.shows_differences = true;
  std::ranges::copy(names, std::back_inserter(options.ignore));
  PreparedTraces traces = PrepareJudged(std::move(judged), options, question.kept.context);
  traces.source.outlines = question.kept.outlines;
  traces.trace_count = Weight(RowSet::Full(traces.table.row_count()), traces.table);
  traces.unsampled_faults = Weight(traces.faults, traces.table) - traces.fault_count();
  ASSIGN_OR_RETURN(const Diagnosis diagnosis, Diagnose(std::move(traces), options));
  Tree report = PicturedDiagnosis(diagnosis);
  for (const char* of_files : {"failure", "outcome", "spans"}) report.Erase(of_files);
  return report;
}

StatusOr<Tree> Canary(const Question& question) {
  ASSIGN_OR_RETURN(const CanaryQuestion asked, ReadQuestion(question.body));
  // The latest traces are all there, whereas earlier successes are thinned.
  const bool has_period = FindHeader(ParseForm(question.request.query()), "since").has_value();
  ASSIGN_OR_RETURN(Judged judged, has_period ? Recent(question) : question.kept.latest.Unpack());
  if (judged.table.row_count() == 0) return NoTracesYet();
  LocalizeOptions options = question.options;
  KeepArms(asked, options);
  PreparedTraces traces = PrepareJudged(std::move(judged), options, question.kept.context);
  if (!question.state.unjudged.empty()) traces.source.gaps.push_back(question.state.unjudged);
  ASSIGN_OR_RETURN(const CanaryVerdict verdict, JudgeCanary(asked, traces));
  return CanaryJson(verdict, traces);
}

struct QuestionRoute {
  std::string_view path;
  std::string_view method;
  StatusOr<Tree> (*answer)(const Question&);
};
constexpr std::array kQuestionRoutes = {QuestionRoute{"/api/attributes", "GET", SeenAttributes},
                                        QuestionRoute{"/api/picture", "GET", Picture},
                                        QuestionRoute{"/api/canary", "POST", Canary},
                                        QuestionRoute{"/api/try", "POST", TryCombination},
                                        QuestionRoute{"/api/relearn", "POST", Relearn}};

}  // namespace

Tree StateJson(const Snapshot& state) {
  Tree json = RulesJson(state.totals, state.rules, state.asides);
  AddSlowdowns(state.slowdowns, json);
  json.Add("waiting", Tree::Int(state.waiting));
  json.Add("current", Tree::Bool(state.is_current));
  json.Add("pool", PoolJson(state.pool));
  json.Add("unjudged", state.unjudged.empty() ? Tree::Null() : state.unjudged);
  json.Add("store_trouble", state.store_trouble.empty() ? Tree::Null() : state.store_trouble);
  return json;
}

bool IsQuestion(const Request& request) {
  return std::ranges::count(kQuestionRoutes, request.path(), &QuestionRoute::path) > 0;
}

Response AnswerQuestion(const Request& request, const Board& board,
                        const LocalizeOptions& options) {
  const auto* route = std::ranges::find(kQuestionRoutes, request.path(), &QuestionRoute::path);
  if (route->method != (request.method == "HEAD" ? "GET" : request.method)) {
    Response refusal = Refusal(405, fmt::format("this route takes {}", route->method));
    refusal.headers.push_back({"Allow", std::string(route->method)});
    return refusal;
  }
  const std::optional<Tree> body = request.body.empty() ? Tree() : ParseJson(request.body);
  if (!body) return Refusal(400, std::string(ExplainBadJson(request.body, "the body").message()));
  const StatusOr<Tree> answer =
      route->answer({request, *body, *board.snapshot(), *board.kept(), options});
  if (answer.ok()) return {200, {{"Content-Type", "application/json"}}, ToJson(*answer) + "\n"};
  return Refusal(absl::IsFailedPrecondition(answer.status()) ? 409 : 400,
                 std::string(answer.status().message()));
}

}  // namespace tracelore
