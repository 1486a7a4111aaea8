// HTTP Archive 1.2. Each page is a session, and so are the entries of a file that name no page.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/json_documents.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

bool Recognises(std::string_view start) {
  static const RE2 log(
      R"re((?i)"log"\s*:\s*\{\s*"(_\w+|version|creator|browser|comment|pages|entries)")re",
      RE2::Latin1);
  return RE2::PartialMatch(start, log);
}

Headers ReadHeaders(JsonView message, JsonView content) {
  Headers headers;
  for (const JsonView header : message["headers"].items()) {
    const std::string name(Trim(header["name"].text()));
    if (name.empty() || IsTransferHeader(name)) continue;
    // Browsers join repeated Set-Cookie headers with line feeds.
    for (const std::string& value : Split(header["value"].text(), "\n")) {
      headers.push_back({name, std::string(Trim(value))});
    }
  }
  const std::string type = content["mimeType"].text();
  const bool has_body = !content["text"].text().empty() || !content["params"].items().empty();
  if (headers.empty() && has_body && Contains(type, "/")) headers.push_back({"Content-Type", type});
  return headers;
}

std::optional<std::string> ReadBody(JsonView content) {
  std::string text = content["text"].text();
  if (EqualsIgnoringCase(Trim(content["encoding"].text()), "base64")) return DecodeBase64(text);
  if (!text.empty()) return text;
  std::vector<Field> fields;
  for (const JsonView param : content["params"].items()) {
    fields.push_back({param["name"].text(), param["value"].text()});
  }
  return FormatForm(fields);
}

bool LacksItsBody(JsonView response, const Exchange& exchange) {
  const int status = exchange.response.status;
  const bool needs_body = status / 100 != 3 && status != 204 && exchange.request.method != "HEAD";
  const JsonView content = response["content"];
  return needs_body && !content["text"].exists() &&
         (content["size"].integer().value_or(0) > 0 || content["file"].exists());
}

// Returns why the entry is unusable, or null.
const char* ReadEntry(JsonView entry, Exchange& exchange) {
  const JsonView request = entry["request"];
  const JsonView response = entry["response"];
  std::string method(Trim(request["method"].text()));
  std::ranges::transform(method, method.begin(), [](unsigned char c) { return std::toupper(c); });
  if (method.empty() || !request["url"].exists()) return "an entry without a request";
  const Url url = SplitUrl(Trim(request["url"].text()));
  const std::int64_t status = response["status"].integer().value_or(0);
  if (status < 100 || status > 999) return "a request that got no answer";
  if (!IsOneOf(url.scheme, {"", "http", "https"}) || status < 200 || method == "CONNECT") {
    return "a tunnel, a socket or a URL that is not HTTP";
  }
  const std::optional<std::string> sent = ReadBody(request["postData"]);
  const std::optional<std::string> answered = ReadBody(response["content"]);
  if (!sent || !answered) return "a body that is not valid base64";

  if (!url.scheme.empty()) exchange.origin = url.scheme + "://" + url.authority;
  exchange.request = {method, url.target, ReadHeaders(request, request["postData"]), *sent};
  exchange.response = {static_cast<int>(status), ReadHeaders(response, response["content"]),
                       *answered};
  // A browser records the body from its cache.
  if (status == 304) exchange.response.body.clear();
  return LacksItsBody(response, exchange) ? "a response whose body was not saved" : nullptr;
}

void ReadLog(JsonView log, const std::string& file, Recording& recording) {
  StringPool pages;
  std::vector<Session> sessions;
  std::size_t number = 0;
  Time latest;
  for (const JsonView entry : log["entries"].items()) {
    ++number;
    latest = ParseTimestamp(Trim(entry["startedDateTime"].text())).value_or(latest);
    Exchange exchange{.time = latest};
    if (const char* flaw = ReadEntry(entry, exchange)) {
      recording.skipped.Add(flaw, fmt::format("{}: entry {}", file, number));
      continue;
    }
    const std::string page = entry["pageref"].text();
    const std::uint32_t index = pages.Add(page);
    if (index == sessions.size()) sessions.push_back({page.empty() ? file : page});
    sessions[index].exchanges.push_back(std::move(exchange));
  }
  for (Session& session : sessions) {
    std::ranges::stable_sort(session.exchanges, {}, &Exchange::time);
    recording.sessions.push_back(std::move(session));
  }
}

Status Read(Input& input, Recording& recording) {
  return ForEachJsonDocument(input, recording.ignored, [&](JsonView document, std::size_t line) {
    for (const JsonView archive : document.is_array() ? document.items() : std::vector{document}) {
      if (!archive["log"]["entries"].is_array()) {
        return BadInput(AtLine(input.name(), line), "the archive has no list log.entries",
                        "export it again as HAR");
      }
      ReadLog(archive["log"], input.name(), recording);
    }
    return OkStatus();
  });
}

}  // namespace

const RecordingFormat kHar{"HAR", Recognises, Read};

}  // namespace tracelore
