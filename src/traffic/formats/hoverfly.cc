// Hoverfly simulations, of schema versions 1 to 5. Each is one session.
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"
#include "traffic/formats/side_file.h"
#include "traffic/formats/state_order.h"

namespace tracelore {
namespace {

bool IsHoverfly(std::string_view start) {
  static const RE2 pairs(
      R"re((?s)"data"\s*:\s*\{.*"pairs"\s*:\s*\[\s*(\]|\{\s*"(request|response|labels)"))re",
      RE2::Latin1);
  return RE2::PartialMatch(start, pairs);
}

// The one text that a matcher stands for; nothing if it is a pattern.
std::optional<std::string> ExactHoverflyValue(const Tree& matcher) {
  if (!matcher.is_container()) return matcher.is_string() ? matcher.text() : "";
  if (matcher.is_array())
    return matcher.size() == 0 ? "" : ExactHoverflyValue(matcher.items().front());
  const Tree& value = matcher["value"];
  if (IsOneOf(Lower(Trim(matcher["matcher"].text())), {"exact", "json", "xml"}))
    return value.text();
  if (matcher["matcher"].text() == "form" || matcher["matcher"].text() == "array")
    return std::nullopt;
  for (const char* kind : {"exactMatch", "jsonMatch", "xmlMatch"}) {
    if (matcher[kind].is_string()) return matcher[kind].text();
  }
  return std::nullopt;
}

// From a map of names to matchers. Returns whether all were exact.
bool ReadHoverflyFields(const Tree& matchers, std::vector<Field>& fields) {
  bool all_exact = true;
  for (std::size_t i = 0; i < matchers.keys().size(); ++i) {
    const Tree& matcher = matchers.items()[i];
    const Tree& values = matcher.size() > 0 ? matcher.items().front()["value"] : matcher;
    for (const Tree& one : values.is_array() ? values.items() : std::vector{matcher}) {
      const std::optional<std::string> value = ExactHoverflyValue(one);
      if (value) fields.push_back({matchers.keys()[i], *value});
      all_exact &= value.has_value();
    }
  }
  return all_exact;
}

std::optional<std::string> ReadQuery(const Tree& request) {
  const Tree& query = request["query"];
  if (!request["deprecatedQuery"].absent()) return ExactHoverflyValue(request["deprecatedQuery"]);
  if (!query.is_object() || (query.size() > 0 && !query.items().front().is_array()))
    return ExactHoverflyValue(query);
  std::vector<Field> joined;
  if (!ReadHoverflyFields(query, joined)) return std::nullopt;
  // One exact matcher holds all values of a repeated parameter.
  std::vector<Field> fields;
  for (const auto& [name, values] : joined) {
    for (const std::string& value : Split(values, ";")) fields.push_back({name, value});
  }
  return FormatForm(fields);
}

std::optional<std::string> ReadRequestBody(const Tree& body) {
  if (body.size() == 0 || body.items().front()["matcher"].text() != "form")
    return ExactHoverflyValue(body);
  std::vector<Field> fields;
  return ReadHoverflyFields(body.items().front()["value"], fields)
             ? std::optional(FormatForm(fields))
             : std::nullopt;
}

// Nothing if the pair is a pattern or a template.
std::optional<Entry> ReadHoverflyPair(const Tree& pair, const std::string& file,
                                      Recording& recording) {
  const Tree& request = pair["request"];
  const Tree& response = pair["response"];
  const std::optional<std::string> path = ExactHoverflyValue(request["path"]);
  const std::optional<std::string> query = ReadQuery(request);
  Entry entry{.method = ExactHoverflyValue(request["method"]).value_or(""),
              .request = {.body = ReadRequestBody(request["body"])},
              .status = ParseWholeNumber(response["status"].text()).value_or(0),
              .response = {HeadersOf(response["headers"]), response["body"].text()},
              .duration = ParseDuration(response["fixedDelay"].text(), "ms").value_or(Duration())};
  if (path.value_or("").empty() || !query || entry.method.empty() || !entry.request.body ||
      response["templated"] == Tree::Bool(true))
    return std::nullopt;
  ReadHoverflyFields(request["headers"], entry.request.headers);
  if (request["body"].size() > 0 && request["body"].items().front()["matcher"].text() == "form")
    SetHeader(entry.request.headers, "Content-Type", "application/x-www-form-urlencoded");
  const std::string host = ExactHoverflyValue(request["destination"]).value_or("");
  const std::string scheme =
      ExactHoverflyValue(request["scheme"]) == "https" ? "https://" : "http://";
  entry.url = (host.empty() ? "" : scheme + host) + *path + (query->empty() ? "" : "?" + *query);
  EraseHeader(entry.response.headers, "hoverfly");
  if (response["encodedBody"] == Tree::Bool(true))
    entry.response.body = DecodeBase64(response["body"].text());
  if (const std::string& name = response["bodyFile"].text();
      !name.empty() && entry.response.body == "") {
    const StatusOr<std::string> body = ReadSideFile(FolderOf(file), name, &recording.side_files);
    entry.lacks_body = !body.ok();
    entry.response.body = body.value_or("");
  }
  return entry;
}

ScenarioStates StatesOf(const Tree& states) {
  ScenarioStates read;
  for (const std::string& key : states.keys()) {
    // Hoverfly starts each sequence at 1.
    read[key] = key.starts_with("sequence:") && states[key].text() == "1" ? "" : states[key].text();
  }
  return read;
}

Status ReadHoverfly(Input& input, const std::string& name, Recording& recording) {
  ASSIGN_OR_RETURN(const Tree simulation, ReadDocument(input));
  std::vector<Entry> entries;
  std::vector<StateStep> steps;
  std::size_t number = 0;
  for (const Tree& pair : simulation["data"]["pairs"].items()) {
    const std::string place = fmt::format("{}: pair {}", input.name(), ++number);
    std::optional<Entry> entry = ReadHoverflyPair(pair, input.name(), recording);
    if (!entry) {
      recording.skipped.Add("a pattern or a template, not a recorded exchange", place);
      continue;
    }
    entries.emplace_back(*std::move(entry)).place = place;
    steps.push_back({StatesOf(pair["request"]["requiresState"]),
                     StatesOf(pair["response"]["transitionsState"])});
    for (const Tree& key : pair["response"]["removesState"].items())
      steps.back().leaves[key.text()] = "";
  }
  std::vector<Entry> reached;
  for (const std::size_t index : InStateOrder(steps))
    reached.push_back(std::exchange(entries[index], {}));
  for (const Entry& entry : entries) {
    if (entry.url)
      recording.skipped.Add("a pair for a state that no other pair leads to", entry.place);
  }
  AddSession(name, std::move(reached), recording);
  return OkStatus();
}

}  // namespace

const RecordingFormat kHoverfly{"Hoverfly simulation", IsHoverfly, ReadHoverfly};

}  // namespace tracelore
