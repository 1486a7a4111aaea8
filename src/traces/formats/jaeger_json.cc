// What Jaeger's query API returns, and its user interface downloads.
#include <re2/re2.h>

#include <map>

#include "base/json_documents.h"
#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

bool IsJaegerJson(std::string_view start) {
  static const RE2 operation(R"re((?i)"operation[ _-]?name"\s*:)re", RE2::Latin1);
  static const RE2 nested(R"re((?i)"(spans|references|tags)"\s*:\s*\[)re", RE2::Latin1);
  static const RE2 no_traces(R"re(^\s*\{\s*"data"\s*:\s*(\[\s*\]|null))re", RE2::Latin1);
  return (RE2::PartialMatch(start, operation) && RE2::PartialMatch(start, nested)) ||
         RE2::PartialMatch(start, no_traces);
}

class JaegerReader {
 public:
  explicit JaegerReader(TraceData& data) : store_(data.spans), skipped_(data.skipped) {}

  // A response, a list of traces, a trace, or a span with its process inline.
  void Read(JsonView document, const std::string& place) {
    if (document["data"].exists()) document = document["data"];
    if (document.is_array()) return document.ForEachItem([&](JsonView item) { Read(item, place); });
    processes_.clear();
    document["processes"].ForEachMember([&](std::string_view id, JsonView process) {
      processes_.emplace(id, AddProcess(process));
    });
    for (const JsonView span :
         document["spans"].is_array() ? document["spans"].items() : std::vector{document}) {
      if (!ReadSpan(span)) skipped_.Add("a span without a valid id", place);
    }
  }

 private:
  std::uint32_t AddProcess(JsonView process) {
    store_.AddAttribute("service.name", process["serviceName"].text());
    process["tags"].ForEachItem(
        [&](JsonView tag) { store_.AddAttribute(tag["key"].text(), tag["value"].text(scratch_)); });
    return store_.AddResource();
  }

  // A parent in the same trace, preferably one that waits for the span.
  void ReadReferences(JsonView written, Span& span) {
    span.parent_id = ToSpanId(written["parentSpanID"].text(scratch_));
    const auto low_bits = [](const std::string& id) {
      return ToSpanId(id.substr(id.size() - std::min<std::size_t>(id.size(), 16)));
    };
    const std::string trace = written["traceID"].text();
    bool is_child = span.parent_id != 0;
    written["references"].ForEachItem([&](JsonView reference) {
      const std::string other = reference["traceID"].text();
      if (!other.empty() && ToSpanId(other) != ToSpanId(trace) &&
          (std::min(other.size(), trace.size()) > 16 || low_bits(other) != low_bits(trace))) {
        span.linked_trace = store_.Intern(other);
      } else if (!is_child) {
        span.parent_id = ToSpanId(reference["spanID"].text(scratch_));
        is_child = EqualsIgnoringCase(reference["refType"].text(scratch_), "CHILD_OF");
      }
    });
  }

  void ReadTag(const std::string& key, std::string_view value, Span& span) {
    if (key == "span.kind") {
      span.kind = ToSpanKind(value);
    } else if (EqualsIgnoringCase(Trim(key), "error") || key == "otel.status_code") {
      span.failed |= IsOneOf(Lower(value), {"true", "error"});
    } else if (key == "otel.status_description") {
      span.message = store_.Intern(value);
    } else if (key == "w3c.tracestate") {
      span.weight = WeightInTraceState(value);
    } else if (key != "internal.span.format") {
      store_.AddAttribute(key, value);
    }
  }

  static std::string LoggedError(JsonView written) {
    std::string message;
    written["logs"].ForEachItem([&](JsonView log) {
      log["fields"].ForEachItem([&](JsonView field) {
        if (IsOneOf(field["key"].text(), {"exception.message", "error.object", "error", "message"}))
          message = field["value"].text();
      });
    });
    return message;
  }

  bool ReadSpan(JsonView written) {
    const auto process = processes_.find(written["processID"].text());
    const Time start(Microseconds(written["startTime"].integer()));
    Span span{
        .id = ToSpanId(written["spanID"].text(scratch_)),
        .start = start,
        .end = start + Microseconds(written["duration"].integer()),
        .name = store_.Intern(written["operationName"].text(scratch_)),
        .resource = process != processes_.end() ? process->second : AddProcess(written["process"])};
    ReadReferences(written, span);
    written["tags"].ForEachItem(
        [&](JsonView tag) { ReadTag(tag["key"].text(), tag["value"].text(scratch_), span); });
    store_.FoldFlag();
    written["logs"].ForEachItem([&](JsonView log) {
      log["fields"].ForEachItem([&](JsonView field) {
        if (field["key"].text(scratch_).starts_with(kFlagPrefix))
          store_.AddAttribute(field["key"].text(), field["value"].text(scratch_));
      });
      store_.FoldFlag();
    });
    if (span.failed && span.message == 0) span.message = store_.Intern(LoggedError(written));
    return store_.Add(written["traceID"].text(scratch_), span);
  }

  SpanStore& store_;
  Skipped& skipped_;
  std::map<std::string, std::uint32_t> processes_;  // Of the present trace.
  std::string scratch_;
};

Status ReadJaegerJson(Input& input, TraceData& data) {
  JaegerReader reader(data);
  return ForEachJsonDocument(input, data.skipped, [&](JsonView document, std::size_t line) {
    reader.Read(document, AtLine(input.name(), line));
    return OkStatus();
  });
}

}  // namespace

const TraceFormat kJaegerJson{"Jaeger JSON", IsJaegerJson, ReadJaegerJson, true};

}  // namespace tracelore
