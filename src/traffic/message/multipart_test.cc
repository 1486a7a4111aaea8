#include "traffic/message/multipart.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/json.h"
#include "base/text.h"

namespace tracelore {
namespace {

Headers Typed(const std::string& type) { return {{"Content-Type", type}}; }

// Lines of `body` end in a line feed.
std::string Fields(const std::string& body,
                   const std::string& type = "multipart/form-data; boundary=B") {
  const std::optional<Tree> fields = ParseMultipart(Typed(type), ReplaceAll(body, "\n", "\r\n"));
  return fields ? ToJson(*fields) : "refused";
}

TEST(Multipart, ReadsFieldsFilesAndRepeatedNames) {
  EXPECT_EQ(Fields("--B\nContent-Disposition: form-data; name=\"tag\"\n\na\n"
                   "--B\ncontent-disposition: form-data; name=tag\n\n\n"
                   "--B\nContent-Disposition: form-data; filename=\"x.txt\"; name=\"file\"\n"
                   "Content-Type: text/plain\n\none\n\ntwo\n--B--\n"),
            R"({"tag":"a","tag~2":"","file":{"filename":"x.txt","type":"text/plain",)"
            R"("content":"one\r\n\r\ntwo"}})");
}

TEST(Multipart, SkipsThePreambleThePaddingAndTheEpilogue) {
  EXPECT_EQ(Fields("before\n--a b \nContent-Disposition: form-data; name=n\n\n1\n--a b--\nafter",
                   "Multipart/Form-Data; charset=utf-8; Boundary=\"a b\""),
            R"({"n":"1"})");
}

TEST(Multipart, TakesTheNameOnlyFromTheDisposition) {
  EXPECT_EQ(Fields("--B\nContent-Type: text/plain; name=other\n"
                   "Content-Disposition: form-data; name=n\n\n1\n--B--"),
            R"({"n":"1"})");
}

TEST(Multipart, AcceptsAnEmptyFormAndAPartWithoutABody) {
  EXPECT_EQ(Fields("--B--\n"), "{}");
  EXPECT_EQ(Fields("--B\nContent-Disposition: form-data; name=n\n\n--B--"), R"({"n":""})");
}

TEST(Multipart, RefusesWhatIsCutOffOrOfAnotherType) {
  const std::string part = "--B\nContent-Disposition: form-data; name=n\n\n1\n";
  EXPECT_EQ(Fields(part), "refused");
  EXPECT_EQ(Fields(part + "--B--", "text/plain; boundary=B"), "refused");
  EXPECT_EQ(Fields(part + "----", "multipart/form-data"), "refused");
}

RC_GTEST_PROP(Multipart, KeepsAnyBytes, (const std::string& content)) {
  const std::optional<Tree> fields = ParseMultipart(
      Typed("multipart/form-data; boundary=Edge"),
      "--Edge\r\nContent-Disposition: form-data; name=n\r\n\r\n" + content + "\r\n--Edge--");
  RC_ASSERT(fields.value()["n"].text() == content);
}

}  // namespace
}  // namespace tracelore
