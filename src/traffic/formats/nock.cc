// The fixtures of nock's recorder and of nock back. Each is one session.
#include <re2/re2.h>

#include "base/text.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

bool IsNock(std::string_view start) {
  static const RE2 list(R"(\A\s*\[\s*\{)", RE2::Latin1);
  static const RE2 scope(R"re("scope"\s*:\s*"https?:)re", RE2::Latin1);
  static const RE2 path(R"re((?s)"path"\s*:\s*"/.*"(body|response|rawHeaders)"\s*:)re",
                        RE2::Latin1);
  return RE2::PartialMatch(start, list) && RE2::PartialMatch(start, scope) &&
         RE2::PartialMatch(start, path);
}

// Before version 14, names and values take turns in one list.
Headers RawHeaders(const Tree& call) {
  const Tree& raw = call["rawHeaders"];
  if (!raw.is_array()) return HeadersOf(raw.absent() ? call["headers"] : raw);
  Tree map = Tree::Object();
  for (std::size_t i = 0; i + 1 < raw.size(); i += 2)
    map.Add(raw.items()[i].text(), raw.items()[i + 1]);
  return HeadersOf(map);
}

Entry ReadNockCall(const Tree& call) {
  Entry entry{
      .method = call["method"].absent() ? "GET" : StoredBody(call["method"]),
      .request = {HeadersOf(call["reqheaders"]), StoredBody(call["body"])},
      .status = call["status"].absent() ? 200 : ParseWholeNumber(call["status"].text()).value_or(0),
      .response = {RawHeaders(call), StoredBody(call["response"])}};
  if (call["path"].is_string()) entry.url = call["scope"].text() + call["path"].text();
  // Nothing marks a binary request, which stands in hexadecimal.
  if (const auto bytes = DecodeHex(call["body"].text());
      bytes && !IsUtf8(*bytes) && call["body"].is_string())
    entry.request.body = bytes;
  if (call["responseIsBinary"].is_true()) entry.response.body = DecodeHex(call["response"].text());
  if (const auto bytes = JoinChunks(call["response"], true);
      bytes && FindHeader(entry.response.headers, "content-encoding"))
    entry.response.body = bytes;
  for (const auto& [key, message] :
       {std::pair("body", &entry.request), {"response", &entry.response}}) {
    if (call[key].is_container() && message->headers.empty())
      message->headers.push_back({"Content-Type", "application/json"});
  }
  return entry;
}

Status ReadNock(Input& input, const std::string& name, Recording& recording) {
  ASSIGN_OR_RETURN(const Tree calls, ReadDocument(input));
  AddSession(name, ReadEntries(calls, input.name(), ReadNockCall), recording);
  return OkStatus();
}

}  // namespace

const RecordingFormat kNock{"nock fixture", IsNock, ReadNock};

}  // namespace tracelore
