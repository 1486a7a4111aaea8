#include "traces/trace_reader.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "traces/facts.h"

namespace tracelore {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

StatusOr<TraceData> Read(const std::vector<std::string>& files) {
  TraceReader reader;
  for (const std::string& text : files) {
    Input input = Input::FromText("f", text);
    RETURN_IF_ERROR(reader.Read(input));
  }
  ASSIGN_OR_RETURN(TraceData data, reader.Finish());
  if (data.from_spans()) RETURN_IF_ERROR(ExtractFacts({}, data));
  return data;
}

std::vector<std::string> CellTexts(const Table& table, RowId row) {
  std::vector<std::string> cells;
  for (const Column& column : table.columns()) {
    const Code code = column[row];
    cells.push_back(column.name() + "=" +
                    (code == kUnknown  ? "?"
                     : code == kAbsent ? ""
                                       : column.text(code)));
  }
  return cells;
}

std::vector<std::string> Rows(const std::vector<std::string>& files) {
  const StatusOr<TraceData> data = Read(files);
  if (!data.ok()) return {data.status().ToString()};
  std::vector<std::string> rows;
  for (const RowId row : data->table.AllRows())
    rows.push_back(Join(CellTexts(data->table, row), " "));
  return rows;
}

std::string Error(const std::string& text) { return Read({text}).status().ToString(); }

TEST(Csv, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {
           "a,b,result\n1,x y,ok\n2,,fault\n",
           "a;b;result\r\n1;x y;ok\r\n2;;fault",
           "a\tb\tresult\r1\tx y\tok\r2\t\tfault\r",
           "a|b|result|\n1|x y|ok|\n2||fault|\n",
           "sep=;\na; b ;result\n\"1\";\"x y\";ok\n\n;;\n2;;fault\n",
           "Nightly runs, March,\n\na,b,result\n1,x y,ok\na,b,result\n2,,fault\nEnd of report\n",
           "# by ci, nightly, all\nRuns,,\na,b,result\n1,x y,ok\n2,,fault\n",
       }) {
    EXPECT_THAT(Rows({text}), ElementsAre("a=1 b=x y result=ok", "a=2 b= result=fault")) << text;
  }
}

TEST(Csv, TellsTheHeaderFromAWideTitleAndFromData) {
  std::string rows;
  for (int i = 0; i < 12; ++i)
    rows += std::to_string(i + 1) + (i % 2 == 0 ? ",eu,ok\n" : ",us,fault\n");
  EXPECT_EQ(Rows({"Report: shop, prod, today\nn,zone,result\n" + rows}).at(0),
            "n=1 zone=eu result=ok");
  EXPECT_THAT(Error(rows), HasSubstr("f:1: this row holds data"));
}

TEST(Csv, JoinsFilesByColumnName) {
  EXPECT_THAT(Rows({"a,result\n1,ok\n", "RESULT,b\nfault,2\n"}),
              ElementsAre("a=1 result=ok b=?", "a=? result=fault b=2"));
}

TEST(Csv, NamesTheLineOfAFlaw) {
  EXPECT_THAT(Error("a,b,result\n1,2,ok\n1,2,ok\n1,2,3,ok\n"), HasSubstr("f:4: 4 cells"));
  EXPECT_THAT(Error("a,b,result\n1,2,ok\n1,2"), HasSubstr("f:3: 2 cells"));
  EXPECT_THAT(Error("a,result\n1,ok\n\"2,ok\n3,ok\n"), HasSubstr("f:3: a quote is never closed"));
  EXPECT_THAT(Error("a,result\ncaf\xe9,ok\n"), HasSubstr("f:2: not UTF-8"));
  EXPECT_THAT(Error("a,result\n"), HasSubstr("holds no traces"));
}

// A blank last line keeps a file off the fast path.
RC_GTEST_PROP(Csv, TheFastPathAgreesWithTheParser, ()) {
  const auto cell = rc::gen::element<std::string>("", "?", "a", " a ", "\"a\"", "\"\"", "1234567",
                                                  "12345678", "a long value", "é");
  const std::string end = *rc::gen::element<std::string>("\n", "\r\n");
  std::string text = "first,second,result" + end;
  for (int rows = *rc::gen::inRange(1, 9); rows > 0; --rows)
    text += *cell + "," + *cell + ",ok" + end;
  RC_ASSERT(Rows({text}) == Rows({text + end}));
}

constexpr const char* kArffHeader =
    "% note\n@RELATION r\n@attribute 'a b' {x, 'y,z'}\n@Attribute n REAL\n@attribute c "
    "{p,q}\n@data\n";

TEST(Arff, ReadsDenseSparseAndWeightedRows) {
  const std::string text = kArffHeader + std::string("'y,z', 1.5, q % why\n?,2,p,{3}\n{2 q}\n");
  EXPECT_THAT(Rows({text}), ElementsAre("a b=y,z n=1.5 c=q", "a b=? n=2 c=p", "a b=x n=0 c=q"));
  EXPECT_EQ(Read({text})->table.weight(1), 3);
  EXPECT_EQ(Read({text})->outcome_column, "c");
}

TEST(Arff, RefusesAnUndeclaredValue) {
  EXPECT_THAT(Error(kArffHeader + std::string("w,1,p\n")),
              HasSubstr("f:7: 'w' is not a value of a b"));
}

std::string Batch(const std::string& service, const std::string& span) {
  return R"({"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":")" +
         service + R"("}}]},"scopeSpans":[{"spans":[)" + span + "]}]}]}";
}

std::string Root() {
  return Batch("web",
               R"({"traceId":"0AF1","spanId":"01","name":"GET /","kind":2,"status":{"code":2},)"
               R"("attributes":[{"key":"http.target","value":{"stringValue":"/buy?n=1"}}]},)"
               R"({"traceId":"0af1","spanId":"02","parentSpanId":"01","kind":3,"attributes":[)"
               R"({"key":"http.method","value":{"stringValue":"PUT"}},)"
               R"({"key":"server.port","value":{"intValue":"81"}}]})");
}

std::string Callee() {
  return Batch("cart", R"({"traceId":"0af1","spanId":"03","parentSpanId":"02",)"
                       R"("attributes":[{"key":"items","value":{"intValue":7}}]})");
}

TEST(Otlp, AssemblesATraceAcrossFiles) {
  const TraceData data = Read({Callee(), Root()}).value();
  ASSERT_EQ(data.table.row_count(), 1);
  EXPECT_EQ(data.span_count, 3);
  EXPECT_THAT(
      CellTexts(data.table, 0),
      IsSupersetOf({"root.status=error", "web:url.path=/buy", "web:url.query=n=1",
                    "web:operation=GET /", "web:call.http.request.method=PUT", "cart:items=7"}));
  EXPECT_THAT(data.callee_addresses, ElementsAre("web:call.server.port"));
}

TEST(Otlp, ReadsTheSameHoweverItWasSaved) {
  const std::string lines = Root() + "\n" + Callee() + "\n";
  for (const std::string& text : {
           "Traces of March\r\n" + Root() + "\r\n\r\n[INFO] flushed\r\n" + Callee(),
           "[" + Root() + ",\n" + Callee() + "]",
           "```json\n{\"result\":\n" + Root() + "}\n{\"result\":\n" + Callee() + "}\n```\n",
           ReplaceAll(ReplaceAll(lines, "resourceSpans", "batches"), ":2}",
                      ":\"STATUS_CODE_ERROR\"}"),
           ReplaceAll(ReplaceAll(lines, "traceId", "trace_id"), "\"01\"", "\"AQ==\""),
       }) {
    EXPECT_EQ(Rows({text}), Rows({lines})) << text;
  }
}

TEST(Otlp, ASpanWithoutItsParentIsJudgedUnlessItIsAFragment) {
  EXPECT_THAT(CellTexts(Read({Callee()})->table, 0), testing::Contains("root.status=ok"));

  const std::string local = ReplaceAll(Callee(), R"("spanId")", R"("flags":257,"spanId")");
  EXPECT_THAT(CellTexts(Read({local})->table, 0), testing::Contains("root.status=?"));

  std::vector<std::string> files = {Callee()};
  for (const char* trace : {"\"0a\"", "\"0b\"", "\"0c\""})
    files.push_back(
        ReplaceAll(ReplaceAll(Root() + "\n" + Callee(), "0AF1", "0af1"), "\"0af1\"", trace));
  const Table table = Read(files)->table;
  EXPECT_EQ(table.Find("root.status")->Counts()[kUnknown], 1);
}

RC_GTEST_PROP(Otlp, NeverAcceptsACutOffDocument, ()) {
  const std::string document = *rc::gen::element(Callee(), ReplaceAll(Callee(), ",", ",\n"));
  const auto kept = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, document.size()));
  const TraceData data = Read({Root() + "\n" + document.substr(0, kept)}).value();
  RC_ASSERT(data.span_count == 2U);
  RC_ASSERT(data.skipped.reasons().at("a line of JSON that is broken or cut off").places.front() ==
            "f:2");
}

TEST(TraceReader, RefusesOtherKindsOfFile) {
  EXPECT_THAT(Error(" \n"), HasSubstr("empty"));
  EXPECT_THAT(Error(R"({"name": "x", "version": 1})"), HasSubstr("not traces in a known format"));
  EXPECT_THAT(Read({Root(), "a,result\n1,ok\n"}).status().ToString(),
              HasSubstr("cannot be read together"));
}

}  // namespace
}  // namespace tracelore
