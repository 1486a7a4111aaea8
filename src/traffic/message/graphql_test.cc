#include "traffic/message/graphql.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"

namespace tracelore {
namespace {

std::optional<GraphqlRequest> ParsedQuery(const std::string& query,
                                          const std::string& variables = "{}",
                                          const std::string& operation = "") {
  const Tree body = Tree::Object(
      {{"query", query}, {"variables", *ParseJson(variables)}, {"operationName", operation}});
  return ParseGraphql({"POST", "/graphql", {}, ToJson(body)});
}

std::string Arguments(const std::string& query, const std::string& variables = "{}") {
  return ToJson(ParsedQuery(query, variables).value().Arguments());
}

// What the query takes from `data`, and "?" if that lacks something.
std::string Selected(const std::string& query, const std::string& data) {
  bool complete = true;
  const Tree selected = Select(*ParseJson(data), ParsedQuery(query).value().selection, complete);
  return ToJson(selected) + (complete ? "" : "?");
}

TEST(Graphql, ReadsEverySortOfValue) {
  EXPECT_EQ(Arguments(R"({ f(a: -1.5e3, b: "x\"\u00e9", c: [true null], d: {e: OPEN}) })"),
            R"({"f":{"a":-1.5e3,"b":"x\"é","c":[true,null],"d":{"e":"OPEN"}}})");
}

TEST(Graphql, IgnoresCommentsCommasAndAByteOrderMark) {
  EXPECT_EQ(Arguments("\xEF\xBB\xBF# one\r{ f(a: \"#\",,) # two\n }"), R"({"f":{"a":"#"}})");
}

TEST(Graphql, TakesTheIndentationOffBlockStrings) {
  EXPECT_EQ(Arguments("{ f(a: \"\"\"\n    Hello,\r\n      \\\"\"\"you\n\n    \\n\n  \"\"\") }"),
            R"({"f":{"a":"Hello,\n  \"\"\"you\n\n\\n"}})");
}

TEST(Graphql, FillsInVariablesAndTheirDefaults) {
  const std::string query =
      "query Q($a: Int = 1, $b: [ID!] = [2], $c: ID) { f(a: $a, b: $b, c: $c, d: [$c]) }";
  EXPECT_EQ(Arguments(query), R"({"f":{"a":1,"b":[2],"d":[null]}})");
  EXPECT_EQ(Arguments(query, R"({"a":null,"c":"x"})"),
            R"({"f":{"a":null,"b":[2],"c":"x","d":["x"]}})");
}

TEST(Graphql, RunsTheNamedOperation) {
  const std::string document = "query A { a } mutation B { b { c(n: 1) } }";
  EXPECT_FALSE(ParsedQuery(document, "{}", "A")->mutates);
  EXPECT_TRUE(ParsedQuery(document, "{}", "B")->mutates);
  EXPECT_EQ(ToJson(ParsedQuery(document, "{}", "B")->Arguments()), R"({"b":{"c":{"n":1}}})");
}

TEST(Graphql, SelectsThroughAliasesFragmentsAndDirectives) {
  EXPECT_EQ(Selected("{ mine: u { a } mine: u { ...F c @skip(if: true) d @include(if: false) } }"
                     "fragment F on U { b ... on Other { e } }",
                     R"({"u":[{"d":4,"c":3,"b":2,"a":1}]})"),
            R"({"mine":[{"a":1,"b":2}]})");
  EXPECT_EQ(ToJson(WithoutAliases(*ParseJson(R"({"x":[{"y":1}]})"),
                                  ParsedQuery("{ x: u { y: a } }")->selection)),
            R"({"u":[{"a":1}]})");
}

TEST(Graphql, SaysWhenTheDataCannotAnswer) {
  EXPECT_EQ(Selected("{ a b }", R"({"a":1})"), R"({"a":1,"b":null}?)");
  EXPECT_EQ(Selected("{ ... on T { b } b }", "{}"), R"({"b":null}?)");
  EXPECT_EQ(Selected("{ x: a(n: 1) y: a(n: 2) }", R"({"a":1})"), R"({"x":1,"y":1}?)");
}

TEST(Graphql, RefusesOtherTextAndEndlessFragments) {
  for (const char* query : {"", "red shoes", "SELECT * FROM t", "{}", "{ a(b) }", "{ ...Missing }",
                            "{ ...F } fragment F on T { a ...F }"}) {
    EXPECT_FALSE(ParsedQuery(query)) << query;
  }
  EXPECT_FALSE(ParsedQuery("{ a(b: " + std::string(5000, '[') + std::string(5000, ']') + ") }"));
}

RC_GTEST_PROP(Graphql, CutOffAnywhereIsRefused, ()) {
  const std::string query =
      R"(query Q($v: [Int] = [1]) { x: a(b: {c: "d"}) @e { ... on T { f } } })";
  const auto kept = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, query.size()));
  RC_ASSERT(ParsedQuery(query).has_value());
  RC_ASSERT(!ParsedQuery(query.substr(0, kept)).has_value());
}

}  // namespace
}  // namespace tracelore
