#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/clock.h"

namespace tracelore {

// The numbers of a text and of an attribute's key in a SpanStore. Text 0 is empty.
using TextId = std::uint32_t;
using KeyId = std::uint32_t;

// A hash of the id as written; 0 for none. Stores keep it, so it must not change.
using SpanId = std::uint64_t;

struct Attribute {
  KeyId key = 0;
  TextId value = 0;

  auto operator<=>(const Attribute&) const = default;
};

// The process that emitted some spans.
struct Resource {
  TextId service = 0;
  std::vector<Attribute> attributes;
};

struct Span {
  // In OTLP's order.
  enum class Kind : std::uint8_t {
    kUnspecified,
    kInternal,
    kServer,
    kClient,
    kProducer,
    kConsumer
  };

  // Where its parent ran, if OTLP's flags say.
  enum class Parent : std::uint8_t { kUnsaid, kLocal, kRemote };

  SpanId id = 0;
  SpanId parent_id = 0;
  Time start;
  Time end;
  TextId name = 0;
  TextId message = 0;       // Of its error.
  TextId linked_trace = 0;  // Of a root: the trace that sent the message which it handles.
  std::uint32_t resource = 0;
  float weight = 0;  // How many requests its trace stands for, if it says.
  Kind kind = Kind::kUnspecified;
  bool failed = false;
  bool shares_id = false;  // With the client span that called it, as Zipkin allows.
  Parent parent = Parent::kUnsaid;
  std::span<const Attribute> attributes;

  bool is_call() const { return kind == Kind::kClient || kind == Kind::kProducer; }
  bool is_entry() const { return kind == Kind::kServer || kind == Kind::kConsumer; }
};

// Letter case does not matter. Zeros alone are no id.
SpanId ToSpanId(std::string_view written);
// The 64 bits of a trace id that some services shorten it to, as 16 digits; empty if it is neither
// 16 nor 32 digits long.
inline std::string_view LowHalf(std::string_view trace_id) {
  return trace_id.size() == 16 || trace_id.size() == 32 ? trace_id.substr(trace_id.size() - 16)
                                                        : "";
}
// From a name such as "client" or SPAN_KIND_CLIENT, or from OTLP's number.
Span::Kind ToSpanKind(std::string_view written);
Span::Parent ParentInFlags(std::uint64_t flags);
// Zero if there is no count, or it is out of range.
std::chrono::nanoseconds Microseconds(std::optional<std::int64_t> count);
// The inverse of the sampling probability in a W3C trace state; 0 if it has none.
float WeightInTraceState(std::string_view state);

}  // namespace tracelore
