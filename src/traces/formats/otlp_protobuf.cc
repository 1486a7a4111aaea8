// OTLP's protobuf messages: one or several in a row, or each after its length in four bytes, as the
// Collector's file exporter writes them. The field numbers are those of trace.proto and
// common.proto in opentelemetry-proto.
#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <protozero/pbf_reader.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "traces/formats/format.h"

namespace tracelore {
namespace {

using Message = protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr char kFirstField = '\x0A';
constexpr std::size_t kPrefixBytes = 4;
constexpr int kMaxValueDepth = 8;

constexpr std::uint32_t FieldTag(std::uint32_t number, Wire wire = Wire::length_delimited) {
  return protozero::tag_and_type(number, wire);
}

std::string_view Bytes(Message& message) {
  const protozero::data_view view = message.get_view();
  return {view.data(), view.size()};
}

Message Parse(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

// The first field of that number that holds bytes; empty if there is none.
std::string_view BytesAt(std::string_view bytes, std::uint32_t number) {
  Message message = Parse(bytes);
  return message.next(number, Wire::length_delimited) ? Bytes(message) : "";
}

template <typename Visit>
void ForEachAt(std::string_view bytes, std::uint32_t number, Visit visit) {
  for (Message message = Parse(bytes); message.next(number, Wire::length_delimited);)
    visit(Bytes(message));
}

std::string Hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

// A batch starts with its resource or its spans, and a span with a trace id and a span id.
bool IsOtlpProtobuf(std::string_view start) {
  static const RE2 batch(
      R"((?s)^([\x00-\x09]...)?\x0A[\x80-\xFF]{0,4}[\x00-\x7F][\x0A\x12].*\x0A\x10.{16}\x12\x08)",
      RE2::Latin1);
  return RE2::PartialMatch(start, batch);
}

class ProtobufReader {
 public:
  explicit ProtobufReader(TraceData& data) : store_(data.spans), skipped_(data.skipped) {}

  void ReadBatch(std::string_view batch, const std::string& place) {
    // Tempo wraps the batches in one more message, so the "resource" holds spans.
    const std::string_view resource = BytesAt(batch, 1);
    if (!BytesAt(resource, 2).empty())
      return ForEachAt(batch, 1, [&](std::string_view inner) { ReadSpans(inner, place); });
    ReadSpans(batch, place);
  }

  void ReadSpans(std::string_view batch, const std::string& place) {
    ForEachAt(BytesAt(batch, 1), 1, [&](std::string_view pair) { AddAttribute(pair, "", 0); });
    const std::uint32_t resource = store_.AddResource();
    ForEachAt(batch, 2, [&](std::string_view scope) {
      ForEachAt(scope, 2, [&](std::string_view span) {
        if (!ReadSpan(span, resource)) skipped_.Add("a span without a valid id", place);
      });
    });
  }

 private:
  void AddAttribute(std::string_view pair, const std::string& prefix, int depth) {
    // Most values are plain text, which needs no copy.
    if (Message value = Parse(BytesAt(pair, 2));
        prefix.empty() && value.next() && value.tag_and_type() == FieldTag(1))
      return store_.AddAttribute(BytesAt(pair, 1), Bytes(value));
    const std::string key = prefix + std::string(BytesAt(pair, 1));
    const std::string text = ValueText(BytesAt(pair, 2), key, depth);
    store_.AddAttribute(key, text);
  }

  // A map has no text: its members become attributes.
  std::string ValueText(std::string_view any_value, const std::string& key, int depth) {
    Message value = Parse(any_value);
    if (depth > kMaxValueDepth || !value.next()) return "";
    std::vector<std::string> items;
    switch (value.tag_and_type()) {
      case FieldTag(1):
        return value.get_string();
      case FieldTag(2, Wire::varint):
        return value.get_uint64() != 0 ? "true" : "false";
      case FieldTag(3, Wire::varint):
        return std::to_string(value.get_int64());
      case FieldTag(4, Wire::fixed64):
        return FormatNumber(value.get_double());
      case FieldTag(5):
        ForEachAt(Bytes(value), 1,
                  [&](std::string_view item) { items.push_back(ValueText(item, key, depth + 1)); });
        return std::ranges::all_of(items, &std::string::empty) ? "" : Join(items, ",");
      case FieldTag(6):
        ForEachAt(Bytes(value), 1,
                  [&](std::string_view pair) { AddAttribute(pair, key + ".", depth + 1); });
        return "";
      case FieldTag(7):
        return EncodeBase64(Bytes(value));
      default:
        return "";
    }
  }

  static std::string_view ErrorMessage(std::string_view span) {
    std::string_view message = BytesAt(BytesAt(span, 15), 2);
    ForEachAt(span, 11, [&](std::string_view event) {
      ForEachAt(event, 3, [&](std::string_view pair) {
        if (message.empty() && BytesAt(pair, 1) == "exception.message")
          message = BytesAt(BytesAt(pair, 2), 1);
      });
    });
    return message;
  }

  // A link within the trace stands for the parent.
  void ReadLinks(std::string_view bytes, const std::string& trace_id, Span& span) {
    ForEachAt(bytes, 13, [&](std::string_view link) {
      const std::string other = Hex(BytesAt(link, 1));
      if (other == trace_id && span.parent_id == 0)
        span.parent_id = ToSpanId(Hex(BytesAt(link, 2)));
      if (span.linked_trace == 0) span.linked_trace = store_.Intern(other);
    });
    if (span.parent_id != 0) span.linked_trace = 0;
  }

  void AddFlag(std::string_view event) {
    if (!BytesAt(event, 2).starts_with("feature_flag")) return;
    store_.FoldFlag();
    ForEachAt(event, 3, [&](std::string_view pair) {
      if (BytesAt(pair, 1).starts_with(kFlagPrefix)) AddAttribute(pair, "", 0);
    });
  }

  bool ReadSpan(std::string_view bytes, std::uint32_t resource) {
    Span span{.resource = resource};
    std::string trace_id;
    std::vector<std::string_view> events;
    for (Message message = Parse(bytes); message.next();) {
      switch (message.tag_and_type()) {
        case FieldTag(1):
          trace_id = Hex(Bytes(message));
          break;
        case FieldTag(2):
          span.id = ToSpanId(Hex(Bytes(message)));
          break;
        case FieldTag(3):
          span.weight = WeightInTraceState(Bytes(message));
          break;
        case FieldTag(4):
          span.parent_id = ToSpanId(Hex(Bytes(message)));
          break;
        case FieldTag(5):
          span.name = store_.Intern(Bytes(message));
          break;
        case FieldTag(6, Wire::varint):
          span.kind = ToSpanKind(std::to_string(message.get_uint64()));
          break;
        case FieldTag(7, Wire::fixed64):
          span.start = Time(std::chrono::nanoseconds(message.get_sfixed64()));
          break;
        case FieldTag(8, Wire::fixed64):
          span.end = Time(std::chrono::nanoseconds(message.get_sfixed64()));
          break;
        case FieldTag(9):
          AddAttribute(Bytes(message), "", 0);
          break;
        case FieldTag(11):
          events.push_back(Bytes(message));
          break;
        case FieldTag(15): {
          Message status = message.get_message();
          span.failed = status.next(3, Wire::varint) && status.get_uint64() == 2;
          break;
        }
        case FieldTag(16, Wire::fixed32):
          span.parent = ParentInFlags(message.get_fixed32());
          break;
        default:
          message.skip();
      }
    }
    if (span.failed) span.message = store_.Intern(ErrorMessage(bytes));
    if (span.parent_id == 0) ReadLinks(bytes, trace_id, span);
    for (const std::string_view event : events) AddFlag(event);
    return store_.Add(trace_id, span);
  }

  SpanStore& store_;
  Skipped& skipped_;
};

// The next batch, without the lengths before it. Nothing at the end of the input.
StatusOr<std::optional<std::string_view>> NextBatch(Input& input, std::size_t& offset) {
  while (true) {
    ASSIGN_OR_RETURN(const std::string_view start, input.Peek(16));
    if (start.empty()) return std::nullopt;
    if (static_cast<unsigned char>(start[0]) > kFirstField || start.size() < kPrefixBytes)
      throw protozero::invalid_tag_exception();
    if (start[0] != kFirstField) {
      offset += input.Consume(kPrefixBytes).size();
      continue;
    }
    const char* body = start.data() + 1;
    const std::uint64_t length = protozero::decode_varint(&body, start.data() + start.size());
    if (length > limits::kMaxDocumentBytes) throw protozero::invalid_length_exception();
    const std::size_t header = body - start.data();
    ASSIGN_OR_RETURN(const std::string_view whole, input.Peek(header + length));
    if (whole.size() < header + length) throw protozero::end_of_buffer_exception();
    offset += header + length;
    return input.Consume(header + length).substr(header);
  }
}

Status ReadOtlpProtobuf(Input& input, TraceData& data) {
  ProtobufReader reader(data);
  const std::size_t spans = data.spans.span_count();
  for (std::size_t offset = 0;;) {
    const std::string place = fmt::format("{}: byte {}", input.name(), offset);
    try {
      ASSIGN_OR_RETURN(const std::optional<std::string_view> batch, NextBatch(input, offset));
      if (!batch) return OkStatus();
      reader.ReadBatch(*batch, place);
    } catch (const protozero::exception&) {
      if (data.spans.span_count() == spans)
        return BadInput(place, "the protobuf is damaged or cut off",
                        "copy or export the file again");
      data.spans.DropAttributes();
      data.skipped.Add("the rest of a protobuf file that is damaged or cut off", place);
      return OkStatus();
    }
  }
}

}  // namespace

Status ReadOtlpRequest(std::string_view bytes, const std::string& name, TraceData& data) {
  try {
    ProtobufReader reader(data);
    ForEachAt(bytes, 1, [&](std::string_view batch) { reader.ReadSpans(batch, name); });
    return OkStatus();
  } catch (const protozero::exception&) {
    return BadInput(name, "this is no OTLP request in protobuf", "check the exporter's protocol");
  }
}

const TraceFormat kOtlpProtobuf{"OTLP protobuf", IsOtlpProtobuf, ReadOtlpProtobuf, true};

}  // namespace tracelore
