#include "traffic/message/message.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"
#include "traffic/message/body.h"

namespace tracelore {
namespace {

std::string ParsedBody(const std::string& type, const std::string& bytes,
                       const RepeatedElements& repeated = {}) {
  const Body body = ParseBody({{"Content-Type", type}}, bytes, repeated);
  return body.format + " " + ToJson(body.tree);
}

TEST(Body, BecomesATreeByItsContent) {
  EXPECT_EQ(ParsedBody("text/plain", R"({"a": 1.50})"), R"(json {"a":1.50})");
  EXPECT_EQ(ParsedBody("application/json", "{broken"), R"(text "{broken")");
  EXPECT_EQ(ParsedBody("application/x-www-form-urlencoded", "a=1&a=x+y"),
            R"(form {"a":"1","a~2":"x y"})");
  EXPECT_EQ(ParsedBody("text/calendar", "A:1\r\nB:2\r\n"), R"(crlf_lines ["A:1","B:2",""])");
  EXPECT_EQ(ParsedBody("image/png", "\x89PNG"), R"(bytes "iVBORw==")");
  EXPECT_EQ(ParsedBody("text/xml", R"(<r k="v"><i>1</i><i>2</i><e/></r>)"),
            R"(xml {"r":{"@k":"v","i":["1","2"],"e":""}})");
}

TEST(Xml, AnElementThatMayRepeatIsAlwaysAnArray) {
  RepeatedElements repeated;
  CollectRepeated(ParseXml("<r><a:i/><a:i/></r>").value(), repeated);
  EXPECT_EQ(ParsedBody("text/xml", "<r><b:i>1</b:i></r>", repeated), R"(xml {"r":{"b:i":["1"]}})");
}

TEST(Xml, ResponsesKeepNamespacesAndRequestsLoseThem) {
  const std::string xml = R"(<D:p xmlns:D="DAV:"><D:n>a &amp; &lt;b&gt;</D:n></D:p>)";
  EXPECT_THAT(BuildResponse(200, ResponseTree({200, {}, xml}, {})).body, testing::EndsWith(xml));
  EXPECT_EQ(ToJson(RequestTree({"PUT", "/", {}, xml}, {})["xml"]), R"({"p":{"n":"a & <b>"}})");
}

RC_GTEST_PROP(Body, OtherBytesComeBackUnchanged, (const std::string& rest)) {
  const std::string bytes = "x" + rest + *rc::gen::element("", "\n", "\r\n", "\na\r\n");
  const Body body = ParseBody({}, bytes);
  RC_ASSERT(FormatBody(body.format, body.tree) == bytes);
}

TEST(Response, KeepsRepeatedHeaders) {
  const Response response{201, {{"Set-Cookie", "a=1"}, {"Set-Cookie", "b=2"}}, "[]"};
  EXPECT_EQ(BuildResponse(201, ResponseTree(response, {})), response);
}

TEST(Body, AByteOrderMarkDoesNotMakeItText) {
  EXPECT_EQ(ParseBody({}, "\xEF\xBB\xBF<a><b>1</b></a>").tree,
            ParseBody({}, "<a><b>1</b></a>").tree);
  EXPECT_EQ(ParseBody({}, "\xEF\xBB\xBF{\"a\":1}").format, "json");
}

}  // namespace
}  // namespace tracelore
