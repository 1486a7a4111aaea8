#include "standin/stubs/matcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/json.h"
#include "base/text.h"
#include "standin/stubs/date_matcher.h"
#include "standin/stubs/java_forms.h"
#include "standin/stubs/json_equality.h"
#include "standin/stubs/json_path.h"
#include "standin/stubs/xml_equality.h"
#include "standin/stubs/xml_path.h"
#include "traffic/message/json_schema.h"

namespace tracelore {
namespace {

using Values = std::vector<std::string>;

template <typename Test>
Matcher AnyValue(Test test) {
  return [test](const Values& values) { return std::ranges::any_of(values, test); };
}

bool IsOn(const Tree& flag) { return flag.text() == "true"; }

StatusOr<Matcher> ReadText(const Tree& json, const std::string& kind, const std::string& at) {
  if (!json[kind].is_scalar()) return BadStub(at, kind + " takes a string");
  const std::optional<std::string> wanted =
      kind == "binaryEqualTo" ? DecodeBase64(json[kind].text()) : json[kind].text();
  if (!wanted) return BadStub(at, "this is not base64");
  const Matcher contains =
      AnyValue([part = *wanted](const std::string& value) { return Contains(value, part); });
  if (kind == "contains") return contains;
  if (kind == "doesNotContain") return std::not_fn(contains);
  if (!IsOn(json["caseInsensitive"]))
    return AnyValue([whole = *wanted](const std::string& value) { return value == whole; });
  // RE2 also knows the cases of letters beyond ASCII.
  ASSIGN_OR_RETURN(const std::shared_ptr<const RE2> regex,
                   ReadRegex("(?i)" + RE2::QuoteMeta(*wanted), at));
  return AnyValue([regex](const std::string& value) { return RE2::FullMatch(value, *regex); });
}

StatusOr<Matcher> ReadPattern(const Tree& json, const std::string& kind, const std::string& at) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const RE2> regex, ReadRegex(json[kind], at));
  const Matcher matches = AnyValue(
      [regex](const std::string& value) { return RE2::FullMatch(AsJavaText(value), *regex); });
  return kind == "matches" ? matches : std::not_fn(matches);
}

StatusOr<Matcher> ReadJson(const Tree& json, const std::string& kind, const std::string& at) {
  const std::optional<Tree> wanted =
      json[kind].is_string() ? ParseJson(json[kind].text()) : json[kind];
  if (!wanted) return BadStub(at, "this is not JSON");
  RETURN_IF_ERROR(CheckPlaceholders(*wanted, at));
  const JsonLeeway leeway{IsOn(json["ignoreArrayOrder"]), IsOn(json["ignoreExtraElements"])};
  if (leeway.any_order) RETURN_IF_ERROR(CheckUnorderedLists(*wanted, at));
  return AnyValue([wanted, leeway](const std::string& value) {
    return FitsJson(ParseJson(value).value_or(Tree()), *wanted, leeway);
  });
}

// Puts JsonUnit's placeholders in place of XMLUnit's, so that one comparison serves both.
void TranslatePlaceholders(Tree& xml) {
  static const RE2 regex(R"(\$\{xmlunit\.matchesRegex\((.*)\)\})");
  for (Tree& item : xml.items()) TranslatePlaceholders(item);
  if (xml.text() == "${xmlunit.ignore}") xml = "${json-unit.ignore}";
  if (xml.text() == "${xmlunit.isNumber}")
    xml = R"(${json-unit.regex}[-+]?\d+(\.\d+)?([eE][-+]?\d+)?)";
  if (std::string pattern; RE2::FullMatch(xml.text(), regex, &pattern))
    xml = "${json-unit.regex}.*(?:" + pattern + ").*";
}

StatusOr<Matcher> ReadXml(const Tree& json, const std::string& kind, const std::string& at) {
  std::optional<Tree> wanted = ComparableXml(json[kind].text());
  if (!wanted) return BadStub(at, "this is not XML");
  if (IsOn(json["enablePlaceholders"])) {
    TranslatePlaceholders(*wanted);
    if (Contains(ToJson(*wanted), "${xmlunit."))
      return BadStub(at, "one of its placeholders is not supported");
    RETURN_IF_ERROR(CheckPlaceholders(*wanted, at));
  }
  return AnyValue([wanted](const std::string& value) {
    return FitsJson(ComparableXml(value).value_or(Tree()), *wanted, {});
  });
}

StatusOr<Matcher> ReadXmlPath(const Tree& json, const std::string& kind, const std::string& at) {
  Tree inner = json[kind];
  const std::string text = inner.is_object() ? inner["expression"].text() : inner.text();
  std::map<std::string, std::string> namespaces;
  for (const Tree* given : {&json["xPathNamespaces"], &json[kind]["xPathNamespaces"]}) {
    for (const std::string& prefix : given->keys()) namespaces[prefix] = (*given)[prefix].text();
  }
  const std::optional<XmlPath> path = XmlPath::Parse(text, namespaces);
  if (!path)
    return BadStub(at, fmt::format("the matchesXPath expression '{}' is not supported", text));
  if (inner.is_object()) inner.Erase("expression");
  Matcher of_found;
  if (inner.size() > 0) {
    ASSIGN_OR_RETURN(of_found, ReadMatcher(inner, at));
  }
  return AnyValue([path = *path, of_found](const std::string& value) {
    const Values found = path.Evaluate(value);
    return !found.empty() && (!of_found || of_found(found));
  });
}

StatusOr<Matcher> ReadSchemaMatcher(const Tree& json, const std::string& kind,
                                    const std::string& at) {
  const std::optional<Tree> schema =
      json[kind].is_string() ? ParseJson(json[kind].text()) : json[kind];
  if (!schema) return BadStub(at, "this is not JSON");
  const auto set = std::make_shared<const SchemaSet>(*schema);
  if (!set->unusable().empty())
    return BadStub(at,
                   fmt::format("the reference or pattern '{}' is not supported", set->unusable()));
  return AnyValue([set](const std::string& value) {
    const auto fits = [&](const Tree& it) { return set->Check(it, set->root(), "").empty(); };
    const std::optional<Tree> parsed = ParseJson(value);
    // A parameter is text, which may look like a number.
    return (parsed && fits(*parsed)) || (!(parsed && parsed->is_container()) && fits(value));
  });
}

// One for each item of a list.
Values TextsOf(const Tree& found) {
  Values texts;
  for (const Tree& item : found.is_array() ? std::span(found.items()) : std::span(&found, 1)) {
    if (!item.absent() && item != Tree::Null())
      texts.push_back(item.is_container() ? ToJson(item)
                      : item.is_number()  ? AsJavaNumber(item.text())
                                          : item.text());
  }
  return texts;
}

StatusOr<Matcher> ReadJsonPath(const Tree& json, const std::string& kind, const std::string& at) {
  Tree inner = json[kind];
  const std::string text = inner.is_object() ? inner["expression"].text() : inner.text();
  const std::optional<JsonPath> path = JsonPath::Parse(text);
  if (!path)
    return BadStub(at, fmt::format("the matchesJsonPath expression '{}' is not supported", text));
  if (inner.is_object()) inner.Erase("expression");
  Matcher of_found;
  if (inner.size() > 0) {
    ASSIGN_OR_RETURN(of_found, ReadMatcher(inner, at));
  }
  return AnyValue([path = *path, of_found, wants_json = !inner["equalToJson"].absent(),
                   wants_none = !inner["absent"].absent()](const std::string& value) {
    const std::optional<Tree> document = ParseJson(value);
    if (!document) return false;
    const Tree found = path.Evaluate(*document);
    if (!of_found) return IsGiven(found);
    if (wants_json && found.is_container()) return of_found({ToJson(found)});
    const Values texts = TextsOf(found);
    return (wants_none || !texts.empty()) && of_found(texts);
  });
}

StatusOr<Matcher> ReadList(const Tree& json, const std::string& kind, const std::string& at) {
  if (!json[kind].is_array()) return BadStub(at, kind + " takes a list of matchers");
  std::vector<Matcher> parts;
  for (const Tree& item : json[kind].items()) {
    ASSIGN_OR_RETURN(Matcher part, ReadMatcher(item, fmt::format("{}/{}", at, parts.size())));
    parts.push_back(std::move(part));
  }
  return [parts, kind](const Values& values) {
    const auto holds = [&](const Matcher& part) { return part(values); };
    if (kind == "hasExactly" && values.size() != parts.size()) return false;
    return kind == "or" ? std::ranges::any_of(parts, holds) : std::ranges::all_of(parts, holds);
  };
}

StatusOr<Matcher> ReadOfKind(const Tree& json, const std::string& kind, const std::string& at) {
  if (IsOneOf(kind, {"equalTo", "binaryEqualTo", "contains", "doesNotContain"}))
    return ReadText(json, kind, at);
  if (IsOneOf(kind, {"matches", "doesNotMatch"})) return ReadPattern(json, kind, at);
  if (IsOneOf(kind, {"and", "or", "hasExactly", "includes"})) return ReadList(json, kind, at);
  if (kind == "equalToJson") return ReadJson(json, kind, at);
  if (kind == "equalToXml") return ReadXml(json, kind, at);
  if (kind == "matchesJsonPath") return ReadJsonPath(json, kind, at);
  if (kind == "matchesXPath") return ReadXmlPath(json, kind, at);
  if (kind == "matchesJsonSchema") return ReadSchemaMatcher(json, kind, at);
  if (IsOneOf(kind, {"before", "after", "equalToDateTime"})) return ReadDateMatcher(json, kind, at);
  if (kind == "anything") return [](const Values& /*values*/) { return true; };
  if (kind == "absent") {
    // WireMock takes false for true, which nobody means.
    if (json[kind].text() == "false") return BadStub(at, R"(write {"not": {"absent": true}})");
    return [](const Values& values) { return values.empty(); };
  }
  if (kind != "not") return BadStub(at, fmt::format("the matcher '{}' is not supported", kind));
  ASSIGN_OR_RETURN(const Matcher inner, ReadMatcher(json[kind], at));
  return std::not_fn(inner);
}

}  // namespace

Status BadStub(const std::string& pointer, const std::string& cause) {
  return absl::InvalidArgumentError(pointer + ": " + cause);
}

bool IsGiven(const Tree& member) {
  return !member.absent() && member != Tree::Null() &&
         (!member.is_container() || member.size() > 0);
}

Status RefuseOthers(const Tree& json, const std::string& pointer,
                    std::initializer_list<std::string_view> known) {
  if (!json.is_object()) return BadStub(pointer, "this must be a JSON object");
  for (std::size_t i = 0; i < json.size(); ++i) {
    const std::string& key = json.keys()[i];
    if (IsGiven(json.items()[i]) && !IsOneOf(key, known))
      return BadStub(pointer + "/" + key, fmt::format("'{}' is not supported", key));
  }
  return OkStatus();
}

StatusOr<std::shared_ptr<const RE2>> ReadRegex(const Tree& json, const std::string& pointer) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  const std::optional<std::string> pattern = FromJavaRegex(json.text());
  if (!pattern)
    return BadStub(
        pointer, fmt::format("the intersection or negation within a class of '{}' is not supported",
                             json.text()));
  auto regex = std::make_shared<const RE2>(*pattern, options);
  if (regex->ok() && json.is_scalar()) return regex;
  return BadStub(pointer, fmt::format("the regular expression '{}' is not supported ({})",
                                      json.text(), regex->error()));
}

StatusOr<Matcher> ReadMatcher(const Tree& json, const std::string& pointer) {
  std::vector<Matcher> parts;
  for (const std::string& key : json.keys()) {
    if (IsOneOf(key, {"caseInsensitive", "ignoreArrayOrder", "ignoreExtraElements",
                      "enablePlaceholders", "xPathNamespaces", "schemaVersion", "actualFormat",
                      "truncateExpected", "truncateActual", "expectedOffset", "expectedOffsetUnit",
                      "applyTruncationLast"}) ||
        json[key] == Tree::Null() || (key == "exemptedComparisons" && !IsGiven(json[key])))
      continue;
    ASSIGN_OR_RETURN(Matcher part, ReadOfKind(json, key, pointer + "/" + key));
    parts.push_back(std::move(part));
  }
  if (parts.empty())
    return BadStub(pointer, R"(this needs a matcher, such as {"equalTo": "text"})");
  const Matcher all = [parts](const Values& values) {
    return std::ranges::all_of(parts, [&](const Matcher& part) { return part(values); });
  };
  if (!json["hasExactly"].absent() || !json["includes"].absent()) return all;
  // Of several values, one must pass the whole matcher, also one that negates.
  return [all](const Values& values) {
    if (values.size() <= 1) return all(values);
    return std::ranges::any_of(values, [&](const std::string& value) { return all({value}); });
  };
}

}  // namespace tracelore
