#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/string_pool.h"

namespace tracelore {

// A string's number in a SpanStore.
using TextId = std::uint32_t;

struct Attribute {
  TextId key = 0;
  TextId value = 0;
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

  std::string id;
  std::string parent_id;  // Empty in a root.
  TextId name = 0;
  std::uint32_t resource = 0;
  Kind kind = Kind::kUnspecified;
  bool failed = false;
  Time start;
  Time end;
  std::vector<Attribute> attributes;
};

// Assembles spans, which may arrive in any order and from any file, into traces.
class SpanStore {
 public:
  TextId Intern(std::string_view text) { return texts_.Add(text); }
  const std::string& text(TextId id) const { return texts_[id]; }

  // Appends the attribute under its name in current semantic conventions.
  void AddAttribute(std::string_view key, std::string_view value, std::vector<Attribute>& to);
  // Returns the number by which spans refer to it.
  std::uint32_t AddResource(std::vector<Attribute> attributes);
  void Add(std::string_view trace_id, Span span);

  const Resource& resource(const Span& span) const { return resources_[span.resource]; }
  std::size_t span_count() const { return span_count_; }
  std::uint32_t trace_count() const { return trace_ids_.size(); }
  const std::string& trace_id(std::uint32_t trace) const { return trace_ids_[trace]; }
  // In order of arrival, with any duplicates.
  const std::vector<Span>& spans(std::uint32_t trace) const { return traces_[trace]; }

 private:
  StringPool texts_;
  StringPool trace_ids_;
  std::vector<Resource> resources_;
  std::vector<std::vector<Span>> traces_;
  std::size_t span_count_ = 0;
};

}  // namespace tracelore
