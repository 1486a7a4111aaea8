// The cassettes of Ruby's VCR, vcrpy and go-vcr, as YAML or JSON. Each is one session.
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

bool IsCassette(std::string_view start) {
  static const RE2 list(
      R"re((?m)^:?(http_)?interactions:\s*(#.*\s*)*[-\[]|\A\s*\{[^\[{]*"(http_)?interactions"\s*:\s*\[\s*[{\]])re",
      RE2::Latin1);
  return RE2::PartialMatch(start, list);
}

const Tree& Either(const Tree& first, const Tree& second) {
  return first.absent() ? second : first;
}

// vcrpy pickles what the client was given: a file in memory, an iterator of chunks, or a map.
std::string BodyText(const Tree& body, const Headers& headers) {
  if (!body.is_container()) return StoredBody(body);
  if (const Tree& text = Either(body["string"], body["str"]); !text.absent())
    return BodyText(text, headers);
  if (const Tree& state = body["state"]; body.size() == 1 && state.size() == 3)
    return state.items()[0].text();
  if (const Tree& given = body["args"]; body["state"].is_number() && given.size() == 1) {
    std::string bytes;
    for (const Tree& chunk : given.items()[0].items()) bytes += chunk.text();
    return bytes;
  }
  // Betamax and Ruby write this much of an empty body.
  if (body.size() == 1 && !body["encoding"].absent()) return "";
  const std::string type = MediaType(headers);
  if (type.ends_with("urlencoded") || (type.empty() && !body["grant_type"].absent()))
    return FormatForm(HeadersOf(body));
  return ToJson(body);
}

Entry::Message ReadCassetteMessage(const Tree& message) {
  const Tree& body = Either(message["body"], message["content"]);
  Entry::Message read{HeadersOf(message["headers"])};
  read.body = body["base64_string"].is_string() ? DecodeBase64(body["base64_string"].text())
                                                : BodyText(body, read.headers);
  return read;
}

Entry ReadCassetteEntry(const Tree& interaction) {
  const Tree& request = interaction["request"];
  const Tree& response = interaction["response"];
  const Tree& status =
      Either(response["status"]["code"], Either(response["code"], response["status_code"]));
  const std::string& recorded_at = interaction["recorded_at"].text();
  Entry entry{.method = ReplaceAll(request["method"].text(), ":", ""),
              .request = ReadCassetteMessage(request),
              .status = ParseWholeNumber(Either(status, response["status"]).text()).value_or(0),
              .response = ReadCassetteMessage(response),
              .time = ParseHttpDate(recorded_at),
              .duration = ParseDuration(response["duration"].text(), "ns").value_or(Duration())};
  if (!entry.time) entry.time = ParseTimestamp(recorded_at);
  if (const Tree& url = Either(request["uri"], request["url"]); url.is_string())
    entry.url = url.text();
  return entry;
}

Status ReadCassette(Input& input, const std::string& name, Recording& recording) {
  ASSIGN_OR_RETURN(const Tree cassette, ReadDocument(input));
  const Tree& interactions = Either(cassette["http_interactions"], cassette["interactions"]);
  if (!interactions.is_array()) {
    return BadInput(AtLine(input.name(), 1), "the cassette has no list of interactions",
                    "record it again with a current version of its library");
  }
  AddSession(name, ReadEntries(interactions, input.name(), ReadCassetteEntry), recording);
  return OkStatus();
}

}  // namespace

const RecordingFormat kCassette{"VCR cassette", IsCassette, ReadCassette};

}  // namespace tracelore
