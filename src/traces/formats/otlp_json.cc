// OTLP/JSON, as the OpenTelemetry protocol specifies it and as Jaeger and Tempo vary it.
#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include <array>

#include "base/json_documents.h"
#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

bool Recognises(std::string_view start) {
  static const RE2 top_key(R"re((?i)"(resource[ _-]?(spans|logs|metrics)|batches)"\s*:\s*\[)re",
                           RE2::Latin1);
  return RE2::PartialMatch(start, top_key);
}

// In lower-case hexadecimal; empty for the invalid id of all zeros.
std::string Id(JsonView written) {
  std::string id(Trim(written.text()));
  if (id.ends_with('=')) id = absl::BytesToHexString(DecodeBase64(id).value_or(""));
  return id.find_first_not_of('0') == std::string::npos ? "" : Lower(id);
}

// An enum is its number, or a name such as SPAN_KIND_SERVER.
template <std::size_t kSize>
std::size_t EnumIndex(JsonView written, const std::array<std::string_view, kSize>& names) {
  const std::string text = Lower(Trim(written.text()));
  for (std::size_t i = 0; i < kSize; ++i) {
    if (text.ends_with(names.at(i)) || text == std::to_string(i)) return i;
  }
  return 0;
}

std::string ValueText(JsonView any_value) {
  if (!any_value.is_object()) return any_value.text();
  if (const JsonView array = any_value["arrayValue"]; array.exists()) {
    std::vector<std::string> items;
    for (const JsonView item : array["values"].items()) items.push_back(ValueText(item));
    return Join(items, ",");
  }
  for (const JsonView alternative : any_value.items()) {
    if (alternative.exists()) return alternative.text();
  }
  return "";
}

JsonView EitherOf(JsonView parent, std::string_view name, std::string_view other_name) {
  return parent[name].exists() ? parent[name] : parent[other_name];
}

class OtlpReader {
 public:
  OtlpReader(SpanStore& store, Skipped& skipped) : store_(store), skipped_(skipped) {}

  void ReadDocument(JsonView document, const std::string& place) {
    if (document.is_array()) {
      for (const JsonView item : document.items()) ReadDocument(item, place);
      return;
    }
    if (document["result"].exists()) document = document["result"];
    const JsonView batches = EitherOf(document, "resourceSpans", "batches");
    if (!batches.is_array()) skipped_.Add("a document without spans", place);
    for (const JsonView batch : batches.items()) {
      const std::uint32_t resource = store_.AddResource(Attributes(batch["resource"]));
      for (const JsonView scope :
           EitherOf(batch, "scopeSpans", "instrumentationLibrarySpans").items()) {
        for (const JsonView span : scope["spans"].items()) ReadSpan(span, resource, place);
      }
    }
  }

 private:
  std::vector<Attribute> Attributes(JsonView owner) {
    std::vector<Attribute> attributes;
    for (const JsonView pair : owner["attributes"].items()) {
      store_.AddAttribute(pair["key"].text(), ValueText(pair["value"]), attributes);
    }
    return attributes;
  }

  void ReadSpan(JsonView written, std::uint32_t resource, const std::string& place) {
    static constexpr std::array<std::string_view, 6> kKinds = {
        "unspecified", "internal", "server", "client", "producer", "consumer"};
    static constexpr std::array<std::string_view, 3> kStatuses = {"unset", "ok", "error"};
    const auto time = [&](std::string_view name) {
      return Time(std::chrono::nanoseconds(written[name].integer().value_or(0)));
    };
    const std::string trace_id = Id(written["traceId"]);
    Span span{.id = Id(written["spanId"]),
              .parent_id = Id(written["parentSpanId"]),
              .name = store_.Intern(written["name"].text()),
              .resource = resource,
              .kind = static_cast<Span::Kind>(EnumIndex(written["kind"], kKinds)),
              .failed = kStatuses.at(EnumIndex(written["status"]["code"], kStatuses)) == "error",
              .start = time("startTimeUnixNano"),
              .end = time("endTimeUnixNano"),
              .attributes = Attributes(written)};
    if (trace_id.empty() || span.id.empty()) {
      skipped_.Add("a span without a valid id", place);
    } else {
      store_.Add(trace_id, std::move(span));
    }
  }

  SpanStore& store_;
  Skipped& skipped_;
};

Status Read(Input& input, SpanStore& spans, TraceData& data) {
  OtlpReader reader(spans, data.skipped);
  return ForEachJsonDocument(input, data.skipped, [&](JsonView document, std::size_t line) {
    reader.ReadDocument(document, AtLine(input.name(), line));
    return OkStatus();
  });
}

}  // namespace

const TraceFormat kOtlpJson{"OTLP JSON", Recognises, Read};

}  // namespace tracelore
