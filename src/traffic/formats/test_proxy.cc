// The recordings of the test proxy of Azure's SDKs. Each is one session.
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

bool IsTestProxy(std::string_view start) {
  static const RE2 entries(
      R"re("Entries"\s*:\s*\[\s*(\{\s*"(Request|Response|Status)[A-Z]|\]\s*,\s*"Variables"))re",
      RE2::Latin1);
  return RE2::PartialMatch(start, entries);
}

// JSON stands as it is, other text as a string or a list of lines, and anything else in base64.
Entry::Message ReadTestProxyMessage(const Tree& headers, const Tree& body) {
  Entry::Message message{HeadersOf(headers), StoredBody(body)};
  const std::string type = MediaType(message.headers);
  const bool is_text = type.starts_with("text/") ||
                       HasWord(type, {"json", "xml", "urlencoded", "javascript", "yaml", "http"});
  if (body.is_string() && (!is_text || FindHeader(message.headers, "content-encoding")))
    message.body = DecodeBase64(body.text()).value_or(body.text());
  const bool is_multipart = type.starts_with("multipart/");
  if (!body.is_array() || !std::ranges::all_of(body.items(), &Tree::is_string)) return message;
  // JSON may be a list of strings too, and those do not end their lines.
  if (type.ends_with("json") && (body.size() == 0 || !body.items()[0].text().ends_with('\n')))
    return message;
  message.body->clear();
  for (const Tree& line : body.items()) {
    *message.body += is_multipart && line.text().starts_with("b64:")
                         ? DecodeBase64(line.text().substr(4)).value_or("")
                         : line.text();
  }
  return message;
}

Entry ReadTestProxyEntry(const Tree& json) {
  Entry entry{.method = StoredBody(json["RequestMethod"]),
              .request = ReadTestProxyMessage(json["RequestHeaders"], json["RequestBody"]),
              .status = ParseWholeNumber(json["StatusCode"].text()).value_or(0),
              .response = ReadTestProxyMessage(json["ResponseHeaders"], json["ResponseBody"])};
  if (json["RequestUri"].is_string()) entry.url = json["RequestUri"].text();
  return entry;
}

Status ReadTestProxy(Input& input, const std::string& name, Recording& recording) {
  ASSIGN_OR_RETURN(const Tree file, ReadDocument(input));
  AddSession(name, ReadEntries(file["Entries"], input.name(), ReadTestProxyEntry), recording);
  return OkStatus();
}

}  // namespace

const RecordingFormat kTestProxy{"test-proxy recording", IsTestProxy, ReadTestProxy};

}  // namespace tracelore
