#include "traffic/message/xml_rpc.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "traffic/message/xml.h"

namespace tracelore {
namespace {

Tree ReadXmlRpc(const std::string& xml) { return FromXmlRpc(ParseXml(xml).value()).value(); }

std::string Returning(const std::string& value) {
  return "<methodResponse><params><param><value>" + value +
         "</value></param></params></methodResponse>";
}

TEST(XmlRpc, ReadsACallWithAndWithoutParameters) {
  EXPECT_EQ(
      ToJson(ReadXmlRpc("<methodCall>\n <methodName>a.b</methodName>\n <params>\n  <param><value>"
                        "<int>41</int></value></param>\n </params>\n</methodCall>")),
      R"({"methodName":"a.b","params":[41]})");
  EXPECT_EQ(ToJson(ReadXmlRpc("<methodCall><methodName>a</methodName></methodCall>")),
            R"({"methodName":"a","params":[]})");
}

TEST(XmlRpc, ReadsEachTypeAndWritesItBackAsItWas) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<int>-12</int>", "-12"},
      {"<int>+012</int>", R"({"#int":"+012"})"},
      {"<i4>7</i4>", R"({"#i4":7})"},
      {"<double>-12.214</double>", "-12.214"},
      {"<double>3</double>", R"({"#double":3})"},
      {"<boolean>1</boolean>", "true"},
      {"<boolean>0</boolean>", "false"},
      {"<string> a &lt; b </string>", R"(" a < b ")"},
      {"<string/>", R"("")"},
      {"untyped", R"({"#value":"untyped"})"},
      {"<nil/>", "null"},
      {"<dateTime.iso8601>19980717T14:08:55</dateTime.iso8601>",
       R"({"#dateTime.iso8601":"19980717T14:08:55"})"},
      {"<base64>eW91</base64>", R"({"#base64":"eW91"})"},
      {"<array><data>\n</data></array>", "[]"},
      {"<array><data><value><int>1</int></value></data></array>", "[1]"},
      {"<array><data><value><int>1</int></value><value><struct>\n</struct></value></data></array>",
       "[1,{}]"},
      {"<struct><member><name>a</name><value><int>1</int></value></member></struct>", R"({"a":1})"},
  };
  for (const auto& [xml, json] : cases) {
    const Tree message = ReadXmlRpc(Returning(xml));
    EXPECT_EQ(ToJson(message["params"]), "[" + json + "]");
    EXPECT_THAT(ToXml(ToXmlRpc(message)), testing::EndsWith(Returning(xml)));
  }
}

TEST(XmlRpc, TellsAMemberFromATag) {
  const std::string xml =
      Returning("<struct><member><name>#rows</name><value><int>1</int></value></member></struct>");
  EXPECT_THAT(ToXml(ToXmlRpc(ReadXmlRpc(xml))), testing::EndsWith(xml));
}

TEST(XmlRpc, KeepsAFaultApartFromAResult) {
  const std::string xml =
      "<methodResponse><fault><value><struct><member><name>faultCode</name><value><int>4</int>"
      "</value></member><member><name>faultString</name><value><string>No</string></value>"
      "</member></struct></value></fault></methodResponse>";
  EXPECT_EQ(ToJson(ReadXmlRpc(xml)), R"({"fault":{"faultCode":4,"faultString":"No"}})");
  EXPECT_THAT(ToXml(ToXmlRpc(ReadXmlRpc(xml))), testing::EndsWith(xml));
}

TEST(XmlRpc, LeavesOtherDocuments) { EXPECT_FALSE(FromXmlRpc(*ParseXml("<methods/>"))); }

}  // namespace
}  // namespace tracelore
