#include "traffic/formats/har_writer.h"

#include <re2/re2.h>
#include <cmath>

#include "base/formats.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/har_parts.h"

namespace tracelore {
namespace {

Tree NamesAndValues(const std::vector<Field>& fields) {
  Tree list = Tree::Array();
  for (const auto& [name, value] : fields)
    list.Push(Tree::Object({{"name", name}, {"value", value}}));
  return list;
}

// `own` is the prefix of the keys that HAR has for responses alone.
Tree HarContent(const Headers& headers, const std::string& body, std::size_t unsaved_bytes,
                const std::string& own) {
  Tree content =
      Tree::Object({{own + "size", Tree::Int(body.size() + unsaved_bytes)},
                    {"mimeType", std::string(FindHeader(headers, "content-type").value_or(""))}});
  if (unsaved_bytes > 0) {
    content.Add("comment", "The body is too large, or in an unknown encoding.");
  } else if (IsUtf8(body) && !Contains(body, {"\0", 1})) {
    content.Add("text", body);
  } else {
    content.Add("text", EncodeBase64(body));
    content.Add(own + "encoding", "base64");
  }
  return content;
}

Tree Message(Tree message, const Headers& headers) {
  message.Add("httpVersion", "HTTP/1.1");
  message.Add("cookies", Tree::Array());
  message.Add("headers", NamesAndValues(headers));
  message.Add("headersSize", Tree::Int(-1));
  message.Add("bodySize", Tree::Int(-1));
  return message;
}

Tree List(const std::set<std::string>& texts) {
  return Tree::Strings({texts.begin(), texts.end()});
}

std::set<std::string> Listed(const Tree& list) {
  std::set<std::string> texts;
  for (const Tree& text : list.items()) texts.insert(text.text());
  return texts;
}

template <typename Message>
void ReadOwnMessage(const Tree& json, const Tree& content, const std::string& own, Message& message,
                    std::size_t& unsaved_bytes) {
  for (const Tree& header : json["headers"].items())
    message.headers.push_back({header["name"].text(), header["value"].text()});
  message.body = content["text"].text();
  if (!content[own + "encoding"].absent()) message.body = DecodeBase64(message.body).value_or("");
  if (content["text"].absent())
    unsaved_bytes = ParseInteger(content[own + "size"].text()).value_or(0);
}

std::string Timestamp(Time time) {
  return FormatTimestamp(std::chrono::floor<std::chrono::microseconds>(time));
}

}  // namespace

Tree HarEntry(const Exchange& exchange, const HarNotes& notes) {
  const Request& asked = exchange.request;
  const Response& answered = exchange.response;
  std::string url = exchange.origin + asked.target;
  if (exchange.is_socket() && url.starts_with("http")) url.replace(0, 4, "ws");
  Tree request = Message(Tree::Object({{"method", asked.method},
                                       {"url", url},
                                       {"queryString", NamesAndValues(ParseForm(asked.query()))}}),
                         asked.headers);
  if (asked.body.size() + notes.unsaved_request_bytes > 0 && !exchange.is_socket())
    request.Add("postData",
                HarContent(asked.headers, asked.body, notes.unsaved_request_bytes, "_"));
  Tree response = Message(
      Tree::Object(
          {{"status", Tree::Int(notes.failure.empty() ? answered.status : 0)},
           {"statusText", ""},
           {"redirectURL", std::string(FindHeader(answered.headers, "location").value_or(""))}}),
      answered.headers);
  response.Add("content",
               HarContent(answered.headers, exchange.is_socket() ? std::string() : answered.body,
                          notes.unsaved_response_bytes, ""));
  if (!notes.failure.empty()) response.Add("_error", notes.failure);

  const Tree time = Tree::Number(std::round(1000 * Milliseconds(exchange.duration)) / 1000);
  Tree entry = Tree::Object(
      {{"pageref", notes.page}, {"startedDateTime", Timestamp(exchange.time)}, {"time", time}});
  entry.Add("request", std::move(request));
  entry.Add("response", std::move(response));
  entry.Add("cache", Tree::Object());
  entry.Add("timings",
            Tree::Object({{"send", Tree::Int(0)}, {"wait", time}, {"receive", Tree::Int(0)}}));
  if (exchange.is_socket()) {
    entry.Add("_resourceType", "websocket");
    entry.Add("_webSocketMessages", SocketMessagesOf(exchange));
  } else if (!exchange.beats.empty()) {
    entry.Add("_parts", PartsOf(exchange));
  }
  if (exchange.is_callback) entry.Add("_callback", Tree::Bool(true));
  if (!notes.descriptors.empty()) entry.Add("_protobuf", EncodeBase64(notes.descriptors));
  if (const std::string mount = SplitUrl(exchange.origin).target; mount != "/")
    entry.Add("_mount", mount);
  if (const std::optional<Pseudonyms>& own = exchange.pseudonyms) {
    entry.Add("_pseudonyms",
              Tree::Object({{"sent", List(own->sent)},
                            {"answered", List(own->answered)},
                            {"marked", own->marked.empty() ? Tree() : List(own->marked)}}));
  }
  return entry;
}

Exchange ReadHarEntry(const Tree& entry, HarNotes& notes) {
  const Tree& request = entry["request"];
  const Tree& response = entry["response"];
  const Url url = SplitUrl(request["url"].text());
  const std::string& mount = entry["_mount"].text();
  Exchange exchange{
      url.scheme + "://" + url.authority + mount,
      {request["method"].text(), url.target.substr(std::min(mount.size(), url.target.size()))},
      {static_cast<int>(ParseInteger(response["status"].text()).value_or(0))},
      ParseTimestamp(entry["startedDateTime"].text()).value_or(Time()),
      FromMilliseconds(ParseNumber(entry["time"].text()).value_or(0))};
  notes = {entry["pageref"].text(), response["_error"].text()};
  ReadOwnMessage(request, request["postData"], "_", exchange.request, notes.unsaved_request_bytes);
  ReadOwnMessage(response, response["content"], "", exchange.response,
                 notes.unsaved_response_bytes);
  notes.descriptors = DecodeBase64(entry["_protobuf"].text()).value_or("");
  exchange.is_callback = entry["_callback"].is_true();
  exchange.beats = ReadParts(entry["_parts"]);
  if (exchange.is_socket()) ReadSocketMessages(entry["_webSocketMessages"], exchange);
  if (exchange.origin.starts_with("ws")) exchange.origin.replace(0, 2, "http");
  if (const Tree& own = entry["_pseudonyms"]; own.is_object())
    exchange.pseudonyms = {Listed(own["sent"]), Listed(own["answered"]), Listed(own["marked"])};
  return exchange;
}

Status CheckOwnHarVersion(std::string_view start, const std::string& file) {
  static const RE2 version(R"(^"version":"(\d+))", RE2::Latin1);
  std::int64_t found = 0;
  if (start.starts_with(kOwnHarStart))
    RE2::PartialMatch(start.substr(kOwnHarStart.size()), version, &found);
  return formats::kRecording.CheckVersion(found, AtLine(file, 1));
}

Tree HarPage(const std::string& id, Time start) {
  return Tree::Object({{"id", id},
                       {"title", id},
                       {"startedDateTime", Timestamp(start)},
                       {"pageTimings", Tree::Object()}});
}

}  // namespace tracelore
