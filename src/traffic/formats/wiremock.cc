// WireMock's mappings, with their bodies in `__files`.
#include "traffic/formats/wiremock.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"
#include "traffic/formats/side_file.h"
#include "traffic/formats/state_order.h"

namespace tracelore {
namespace {

namespace fs = std::filesystem;

bool IsWireMock(std::string_view start) {
  static const RE2 request(
      R"re("request"\s*:\s*\{\s*"(url(Path)?(Pattern|Template)?|method|headers|bodyPatterns|\w+Parameters|cookies|basicAuth\w*|host|multipartPatterns)")re",
      RE2::Latin1);
  static const RE2 first_key(
      R"re(\A\s*\{(\s|//.*)*"(\$schema|meta|mappings|id|uuid|name|request|response|priority|persistent|metadata|insertionIndex|\w*[sS]cenario\w+)")re",
      RE2::Latin1);
  static const RE2 response(R"re("response"\s*:\s*\{|"bodyPatterns")re", RE2::Latin1);
  // A log of requests has a line for each.
  static const RE2 log(R"(\A\s*\{[^\n]*\}\s*\n\{)", RE2::Latin1);
  return RE2::PartialMatch(start, first_key) && RE2::PartialMatch(start, request) &&
         RE2::PartialMatch(start, response) && !RE2::PartialMatch(start, log);
}

// The folder that holds `mappings` and `__files`.
fs::path RootOf(const std::string& file) {
  fs::path folder = FolderOf(file);
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (above.filename() == "mappings") return above.parent_path();
  }
  return folder;
}

void ReadBodyFile(Mapping& mapping) {
  const Tree file = mapping.stub["response"]["bodyFileName"];
  if (!file.is_string() || Contains(file.text(), "{{")) return;
  const StatusOr<std::string> body = ReadSideFile(mapping.files, file.text());
  if (!body.ok()) mapping.flaw = std::string(body.status().message());
  mapping.stub.Find("response")->Erase("bodyFileName");
  mapping.stub.Find("response")->Set("base64Body", EncodeBase64(body.value_or("")));
}

Status ReadWireMock(Input& input, const std::string& /*name*/, Recording& recording) {
  ASSIGN_OR_RETURN(const Tree document, ReadDocument(input));
  const fs::path root = RootOf(input.name());
  const bool is_list = document["mappings"].is_array();
  if (!is_list && document["request"].absent() && document["response"].absent())
    return BadInput(AtLine(input.name(), 1), "this holds no mapping",
                    "move it out of the mappings");
  std::size_t number = 0;
  for (Tree stub : is_list ? document["mappings"].items() : std::vector{document}) {
    recording.mappings.push_back(
        {is_list ? fmt::format("{}: mapping {}", input.name(), ++number) : input.name(), root,
         std::move(stub), root / "__files"});
    ReadBodyFile(recording.mappings.back());
  }
  return OkStatus();
}

// The one text that a matcher stands for; nothing if it is a pattern.
std::optional<std::string> ExactWireMockValue(const Tree& matcher) {
  for (const char* kind : {"equalTo", "equalToJson", "equalToXml"}) {
    const Tree& value = matcher[kind];
    if (value.absent()) continue;
    const std::string text = value.is_container() ? ToJson(value) : value.text();
    return Contains(text, "{json-unit") || Contains(text, "${xmlunit") ? std::nullopt
                                                                       : std::optional(text);
  }
  return matcher["binaryEqualTo"].absent() ? std::nullopt
                                           : DecodeBase64(matcher["binaryEqualTo"].text());
}

bool ReadWireMockFields(const Tree& matchers, std::vector<Field>& fields) {
  for (const std::string& name : matchers.keys()) {
    const Tree& all = matchers[name]["hasExactly"];
    for (const Tree& matcher : all.is_array() ? all.items() : std::vector{matchers[name]}) {
      const std::optional<std::string> value = ExactWireMockValue(matcher);
      if (!value) return false;
      fields.push_back({name, *value});
    }
  }
  return true;
}

bool HasOnly(const Tree& object, std::initializer_list<std::string_view> keys) {
  return std::ranges::all_of(object.keys(), [&](const std::string& key) {
    return IsOneOf(key, keys) || object[key] == Tree::Null() || object[key] == Tree::Array();
  });
}

// Nothing unless the stub is one request with one answer.
std::optional<Entry> ReadWireMockEntry(const Mapping& mapping) {
  const Tree& request = mapping.stub["request"];
  const Tree& response = mapping.stub["response"];
  const std::vector<Tree>& bodies = request["bodyPatterns"].items();
  Entry entry{
      .place = mapping.place,
      .method = request["method"].text(),
      .url = request["url"].text() + request["urlPath"].text(),
      .request = {.body = bodies.empty() ? "" : ExactWireMockValue(bodies.front())},
      .status = ParseWholeNumber(response["status"].text()).value_or(200),
      .response = {HeadersOf(response["headers"]), MappedBody(response)},
      .duration =
          ParseDuration(response["fixedDelayMilliseconds"].text(), "ms").value_or(Duration())};
  std::vector<Field> query;
  const bool is_exact = HasOnly(request, {"method", "url", "urlPath", "headers", "queryParameters",
                                          "bodyPatterns"}) &&
                        HasOnly(response, {"status", "statusMessage", "headers", "body", "jsonBody",
                                           "base64Body", "fixedDelayMilliseconds"}) &&
                        mapping.flaw.empty() && entry.status != 429 && entry.status != 503 &&
                        !IsOneOf(entry.method, {"", "ANY", "GET_OR_HEAD"}) && !entry.url->empty() &&
                        bodies.size() < 2 && entry.request.body &&
                        ReadWireMockFields(request["headers"], entry.request.headers) &&
                        ReadWireMockFields(request["queryParameters"], query);
  if (!is_exact) return std::nullopt;
  if (!query.empty() && !Contains(*entry.url, "?")) *entry.url += "?" + FormatForm(query);
  return entry;
}

StateStep StepOf(const Tree& stub) {
  StateStep step;
  for (const auto& [key, states] : {std::pair("requiredScenarioState", &step.needs),
                                    std::pair("newScenarioState", &step.leaves)}) {
    if (stub[key].is_string())
      (*states)[stub["scenarioName"].text()] =
          stub[key].text() == "Started" ? "" : stub[key].text();
  }
  return step;
}

// Mappings do not say whose answers they hold, but links to their own paths do.
std::string AddOrigin(std::vector<Entry>& entries) {
  static const RE2 link(R"re((https?://[\w.:-]+)(/[^\s"'<>?#\\]+))re", RE2::Latin1);
  std::set<std::string> paths;
  for (const Entry& entry : entries) paths.insert(entry.url->substr(0, entry.url->find('?')));
  std::map<std::string, int> votes;
  for (const Entry& entry : entries) {
    const std::string text =
        fmt::format("{} {}", entry.response.body.value_or(""),
                    FindHeader(entry.response.headers, "location").value_or(""));
    re2::StringPiece rest(text);
    std::string origin;
    std::string path;
    while (RE2::FindAndConsume(&rest, link, &origin, &path)) {
      if (paths.contains(path)) ++votes[origin];
    }
  }
  const auto best =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  if (best == votes.end()) return "";
  for (Entry& entry : entries) entry.url->insert(0, best->first);
  return best->first;
}

// Some versions of WireMock's recorder number the newest exchange first. That shows in the steps of
// scenarios, in dates, and in reads that stand before the write whose answer gave their key.
bool RunsBackwards(const std::vector<Mapping>& set) {
  static const RE2 key(R"re("(?:id|\w+_id|\w+Id|key|name)"\s*:\s*"?([\w.-]+))re", RE2::Latin1);
  int backwards = 0;
  std::set<std::string> awaited;
  std::set<std::string> made;
  std::set<std::string> named;
  std::optional<Time> latest;
  for (const Mapping& mapping : set) {
    const StateStep step = StepOf(mapping.stub);
    for (const auto& [scenario, state] : step.leaves)
      backwards += awaited.contains(scenario + '\n' + state) ? 1 : -1;
    for (const auto& [scenario, state] : step.needs) awaited.insert(scenario + '\n' + state);
    const std::optional<Entry> entry = ReadWireMockEntry(mapping);
    if (!entry) continue;
    if (const auto date = ParseHttpDate(FindHeader(entry->response.headers, "date").value_or(""))) {
      backwards += !latest || date == latest ? 0 : date < latest ? 1 : -1;
      latest = date;
    }
    const std::vector<std::string> segments = PathSegments(Request{.target = *entry->url}.path());
    for (const std::string& segment : segments) backwards -= static_cast<int>(made.erase(segment));
    std::string given;
    if (entry->method == "POST" &&
        RE2::PartialMatch(entry->response.body.value_or(""), key, &given) &&
        std::ranges::count(segments, given) == 0) {
      backwards += named.contains(given) ? 1 : 0;
      made.insert(given);
    }
    named.insert(segments.begin(), segments.end());
  }
  return backwards > 0;
}

void AddSet(std::vector<Mapping>& set, Recording& recording) {
  std::ranges::stable_sort(set, {}, InsertionIndex);
  // As stubs they keep their order, in which the last one wins.
  const std::size_t first = recording.mappings.size();
  recording.mappings.insert(recording.mappings.end(), set.begin(), set.end());
  const bool is_reversed = RunsBackwards(set);
  if (is_reversed) std::ranges::reverse(set);
  // A scenario is an exchange in all its steps or in none.
  std::set<std::string> patterned = {};
  std::vector<std::optional<Entry>> entries;
  std::vector<StateStep> steps;
  for (const Mapping& mapping : set) {
    entries.push_back(ReadWireMockEntry(mapping));
    steps.push_back(StepOf(mapping.stub));
  }
  const std::vector<std::size_t> order = InStateOrder(steps);
  const std::set<std::size_t> reached(order.begin(), order.end());
  for (std::size_t i = 0; i < set.size(); ++i) {
    const Tree& scenario = set[i].stub["scenarioName"];
    if (scenario.is_string() && (!entries[i] || !reached.contains(i)))
      patterned.insert(scenario.text());
  }
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (entries[i] && reached.contains(i) &&
        !patterned.contains(set[i].stub["scenarioName"].text()))
      continue;
    entries[i].reset();
    recording.skipped.Add(set[i].flaw.empty()
                              ? "a mapping that is a pattern, which `serve` uses as a stub"
                              : "a mapping whose body file cannot be read",
                          set[i].place);
  }
  std::vector<Entry> session;
  for (const std::size_t index : order) {
    if (entries[index]) session.push_back(*std::move(entries[index]));
  }
  const std::string origin = AddOrigin(session);
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (entries[i])
      recording.mappings[first + (is_reversed ? set.size() - 1 - i : i)].learned_origin = origin;
  }
  AddSession(fs::path(set.front().set).filename(), std::move(session), recording);
}

}  // namespace

std::optional<std::string> MappedBody(const Tree& response) {
  if (response["base64Body"].is_string()) return DecodeBase64(response["base64Body"].text());
  if (response["body"].is_string()) return response["body"].text();
  return response["jsonBody"].absent() ? "" : ToJson(response["jsonBody"]);
}

std::int64_t InsertionIndex(const Mapping& mapping) {
  return ParseInteger(mapping.stub["insertionIndex"].text()).value_or(0);
}

bool IsAmongMappings(const std::string& file) {
  return file.ends_with(".json") && RootOf(file) != fs::path(FolderOf(file));
}

void AddMappedSessions(Recording& recording) {
  std::map<std::string, std::vector<Mapping>> sets;
  for (Mapping& mapping : std::exchange(recording.mappings, {})) {
    std::vector<Mapping>& set = sets[mapping.set];
    set.push_back(std::move(mapping));
  }
  for (auto& [folder, set] : sets) AddSet(set, recording);
}

const RecordingFormat kWireMock{"WireMock mapping", IsWireMock, ReadWireMock};

}  // namespace tracelore
