// Zipkin's v2 JSON: a list of spans, or a list of such lists.
#include <re2/re2.h>

#include "base/json_documents.h"
#include "base/text.h"
#include "traces/formats/format.h"
#include "traces/json_fields.h"

namespace tracelore {
namespace {

bool IsZipkinJson(std::string_view start) {
  static const RE2 endpoint(R"re((?i)"(local|remote)[ _-]?endpoint"\s*:\s*\{)re", RE2::Latin1);
  static const RE2 bare(
      R"re(^[\s\[]*\[\s*\{\s*"traceId"\s*:\s*"\w+"\s*,\s*("parentId"[^,]*,\s*)?"id"\s*:)re",
      RE2::Latin1);
  return RE2::PartialMatch(start, endpoint) || RE2::PartialMatch(start, bare);
}

class ZipkinReader {
 public:
  explicit ZipkinReader(TraceData& data) : store_(data.spans), skipped_(data.skipped) {}

  void Read(JsonView document, const std::string& place) {
    if (document.is_array()) return document.ForEachItem([&](JsonView item) { Read(item, place); });
    if (!ReadSpan(document)) skipped_.Add("a span without a valid id", place);
  }

 private:
  // The format has no place for a resource, so exporters put its attributes among the tags.
  std::uint32_t AddResource(JsonView written) {
    store_.AddAttribute("service.name", written["localEndpoint"]["serviceName"].text(scratch_));
    store_.AddAttribute("host.ip", written["localEndpoint"]["ipv4"].text(scratch_));
    written["tags"].ForEachMember([&](std::string_view key, JsonView value) {
      if (DescribesResource(key) && key != "service.name")
        store_.AddAttribute(key, value.text(scratch_));
    });
    return store_.AddResource();
  }

  void ReadTag(std::string_view key, std::string_view value, Span& span) {
    if (key == "error") {
      if (EqualsIgnoringCase(value, "false")) return;
      span.failed = true;
      if (!EqualsIgnoringCase(value, "true") && span.message == 0)
        span.message = store_.Intern(value);
    } else if (key == "otel.status_description") {
      span.message = store_.Intern(value);
    } else if (key == "otel.status_code") {
      span.failed |= Lower(value).ends_with("error");
    } else if (key == "w3c.tracestate") {
      span.weight = WeightInTraceState(value);
    } else if (!DescribesResource(key)) {
      store_.AddAttribute(key, value);
    }
  }

  // Exporters write an event as its name and a JSON object: name|{...}|0, or "name":{...}.
  void ReadEvent(std::string_view text, Span& span) {
    const std::size_t first = text.find('{');
    const std::size_t last = text.rfind('}');
    if (first == text.npos || last == text.npos || last < first) return;
    ForEachJsonField("", text.substr(first, last + 1 - first),
                     [&](std::string_view key, std::string_view value) {
                       if (key.ends_with("exception.message") && span.failed && span.message == 0)
                         span.message = store_.Intern(value);
                       if (Contains(key, kFlagPrefix))
                         store_.AddAttribute(key.substr(key.find(kFlagPrefix)), value);
                     });
    store_.FoldFlag();
  }

  bool ReadSpan(JsonView written) {
    const Time start(Microseconds(written["timestamp"].integer()));
    Span span{.id = ToSpanId(written["id"].text(scratch_)),
              .parent_id = ToSpanId(written["parentId"].text(scratch_)),
              .start = start,
              .end = start + Microseconds(written["duration"].integer()),
              .name = store_.Intern(written["name"].text(scratch_)),
              .resource = AddResource(written),
              .kind = ToSpanKind(written["kind"].text(scratch_)),
              .shares_id = EqualsIgnoringCase(written["shared"].text(scratch_), "true")};
    written["tags"].ForEachMember(
        [&](std::string_view key, JsonView value) { ReadTag(key, value.text(scratch_), span); });
    store_.FoldFlag();
    written["annotations"].ForEachItem(
        [&](JsonView event) { ReadEvent(event["value"].text(scratch_), span); });
    if (span.is_call()) {
      const JsonView remote = written["remoteEndpoint"];
      store_.AddAttribute("peer.service", remote["serviceName"].text(scratch_));
      store_.AddAttribute("peer.ipv4", remote["ipv4"].text(scratch_));
      store_.AddAttribute("peer.port", remote["port"].text(scratch_));
    }
    return store_.Add(written["traceId"].text(scratch_), span);
  }

  SpanStore& store_;
  Skipped& skipped_;
  std::string scratch_;
};

Status ReadZipkinJson(Input& input, TraceData& data) {
  ZipkinReader reader(data);
  return ForEachJsonDocument(input, data.skipped, [&](JsonView document, std::size_t line) {
    reader.Read(document, AtLine(input.name(), line));
    return OkStatus();
  });
}

}  // namespace

const TraceFormat kZipkinJson{"Zipkin JSON", IsZipkinJson, ReadZipkinJson, true};

}  // namespace tracelore
