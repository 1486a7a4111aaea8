#include "traffic/formats/har_writer.h"

#include <re2/re2.h>
#include <cmath>

#include "base/formats.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "traffic/formats/har_parts.h"

namespace tracelore {
namespace {

// The recorder makes an entry of each exchange, and a tree of it would cost a tenth of its time.
class EntryText {
 public:
  EntryText& Raw(std::string_view json) {
    text_ += json;
    return *this;
  }

  EntryText& Text(std::string_view text) {
    AppendQuoted(text, text_);
    return *this;
  }

  EntryText& List(const std::set<std::string>& texts) {
    return Raw(ToJson(Tree::Strings({texts.begin(), texts.end()})));
  }

  EntryText& NamesAndValues(const std::vector<Field>& fields) {
    Raw("[");
    for (const Field& field : fields) {
      Raw(&field == fields.data() ? R"({"name":)" : R"(,{"name":)").Text(field.name);
      Raw(R"(,"value":)").Text(field.value).Raw("}");
    }
    return Raw("]");
  }

  EntryText& Head(const Headers& headers) {
    Raw(R"(,"httpVersion":"HTTP/1.1","cookies":[],"headers":)").NamesAndValues(headers);
    return Raw(R"(,"headersSize":-1,"bodySize":-1)");
  }

  // `own` is the prefix of the keys that HAR has for responses alone.
  EntryText& Content(const Headers& headers, std::string_view body, std::size_t unsaved_bytes,
                     std::string_view own) {
    Raw(R"({")").Raw(own).Raw(R"(size":)").Raw(std::to_string(body.size() + unsaved_bytes));
    Raw(R"(,"mimeType":)").Text(FindHeader(headers, "content-type").value_or(""));
    if (unsaved_bytes > 0)
      return Raw(R"(,"comment":"The body is too large, or in an unknown encoding."})");
    Raw(R"(,"text":)");
    if (IsUtf8(body) && !Contains(body, {"\0", 1})) return Text(body).Raw("}");
    return Text(EncodeBase64(body)).Raw(R"(,")").Raw(own).Raw(R"(encoding":"base64"})");
  }

  void AddRequest(const Exchange& exchange, const HarNotes& notes) {
    const Request& asked = exchange.request;
    std::string url = exchange.origin + asked.target;
    if (exchange.is_socket() && url.starts_with("http")) url.replace(0, 4, "ws");
    Raw(R"(,"request":{"method":)").Text(asked.method).Raw(R"(,"url":)").Text(url);
    Raw(R"(,"queryString":)").NamesAndValues(ParseForm(asked.query())).Head(asked.headers);
    if (asked.body.size() + notes.unsaved_request_bytes > 0 && !exchange.is_socket())
      Raw(R"(,"postData":)").Content(asked.headers, asked.body, notes.unsaved_request_bytes, "_");
    Raw("}");
  }

  void AddResponse(const Exchange& exchange, const HarNotes& notes) {
    const auto& headers = exchange.response.headers;
    const int status = notes.failure.empty() ? exchange.response.status : 0;
    const std::string_view body = exchange.response.body;
    Raw(R"(,"response":{"status":)").Raw(std::to_string(status));
    Raw(R"(,"statusText":"","redirectURL":)").Text(FindHeader(headers, "location").value_or(""));
    Head(headers).Raw(R"(,"content":)");
    Content(headers, exchange.is_socket() ? "" : body, notes.unsaved_response_bytes, "");
    if (!notes.failure.empty()) Raw(R"(,"_error":)").Text(notes.failure);
    Raw("}");
  }

  std::string Take() { return std::move(text_); }

 private:
  std::string text_;
};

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

std::string HarEntry(const Exchange& exchange, const HarNotes& notes) {
  const std::string time = FormatNumber(std::round(1000 * Milliseconds(exchange.duration)) / 1000);
  EntryText entry;
  entry.Raw(R"({"pageref":)").Text(notes.page);
  entry.Raw(R"(,"startedDateTime":)").Text(Timestamp(exchange.time)).Raw(R"(,"time":)").Raw(time);
  entry.AddRequest(exchange, notes);
  entry.AddResponse(exchange, notes);
  entry.Raw(R"(,"cache":{},"timings":{"send":0,"wait":)").Raw(time).Raw(R"(,"receive":0})");
  if (exchange.is_socket()) {
    entry.Raw(R"(,"_resourceType":"websocket","_webSocketMessages":)");
    entry.Raw(ToJson(SocketMessagesOf(exchange)));
  } else if (!exchange.beats.empty()) {
    entry.Raw(R"(,"_parts":)").Raw(ToJson(PartsOf(exchange)));
  }
  if (exchange.is_callback) entry.Raw(R"(,"_callback":true)");
  if (!notes.descriptors.empty())
    entry.Raw(R"(,"_protobuf":)").Text(EncodeBase64(notes.descriptors));
  if (const std::string mount = SplitUrl(exchange.origin).target; mount != "/")
    entry.Raw(R"(,"_mount":)").Text(mount);
  if (const std::optional<Pseudonyms>& own = exchange.pseudonyms) {
    entry.Raw(R"(,"_pseudonyms":{"sent":)").List(own->sent);
    entry.Raw(R"(,"answered":)").List(own->answered);
    if (!own->marked.empty()) entry.Raw(R"(,"marked":)").List(own->marked);
    entry.Raw("}");
  }
  return entry.Raw("}").Take();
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
