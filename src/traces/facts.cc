#include "traces/facts.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/limits.h"
#include "base/text.h"

namespace tracelore {
namespace {

std::string_view Namespace(std::string_view key) { return key.substr(0, key.find('.')); }

// A client span uses these keys for its outgoing call, and a server span for the request it got.
bool DescribesCall(std::string_view key) {
  return IsOneOf(Namespace(key), {"http", "url", "net", "network", "server", "rpc", "db"});
}

bool IsPeerAddress(std::string_view key) {
  return IsOneOf(Namespace(key), {"net", "network", "server", "client", "peer"}) ||
         IsOneOf(key, {"url.full", "http.host"});
}

class FactExtractor {
 public:
  FactExtractor(const SpanStore& store, TraceData& data)
      : store_(store), data_(data), root_status_(data.table.AddColumn(kRootStatusColumn)) {}

  Status AddTrace(std::uint32_t trace, Time start) {
    row_ = data_.table.AddRow(
        {.sequence = data_.table.row_count(), .time = start, .trace_id = store_.trace_id(trace)},
        kAbsent);
    std::vector<const Span*> spans;
    absl::flat_hash_set<std::string_view> parents;
    for (const Span& span : store_.spans(trace)) {
      spans.push_back(&span);
      parents.insert(span.parent_id);
    }
    std::ranges::sort(spans, {}, [](const Span* span) { return std::tie(span->start, span->id); });

    bool has_root = false;
    bool failed = false;
    for (const Span* span : spans) {
      AddSpan(*span, parents.contains(std::string_view(span->id)));
      has_root |= span->parent_id.empty();
      failed |= span->parent_id.empty() && span->failed;
    }
    Column& status = data_.table.column(root_status_);
    status.Set(row_, has_root ? status.Encode(failed ? "error" : "ok") : kUnknown);
    if (!too_wide_) return OkStatus();
    return BadInput(fmt::format("{}: trace {}", data_.files.front().name, store_.trace_id(trace)),
                    fmt::format("more than {} different attributes", Grouped(limits::kMaxColumns)),
                    "keep ids out of attribute and service names");
  }

 private:
  static constexpr TextId kOperationKey = ~TextId{0};

  void AddSpan(const Span& span, bool has_children) {
    const Resource& resource = store_.resource(span);
    for (const Attribute& attribute : resource.attributes) Put(resource.service, attribute, false);
    if (span.kind == Span::Kind::kServer || span.parent_id.empty()) {
      Put(resource.service, {kOperationKey, span.name}, false);
    }
    const bool is_call = span.kind == Span::Kind::kClient;
    for (const Attribute& attribute : span.attributes) {
      const std::string& key = store_.text(attribute.key);
      const bool of_call = is_call && DescribesCall(key);
      if (!is_call || !has_children || !IsPeerAddress(key)) {
        Put(resource.service, attribute, of_call);
      } else if (dropped_.emplace(resource.service, attribute.key).second) {
        data_.callee_addresses.insert(ColumnName(resource.service, attribute.key, of_call));
      }
    }
  }

  std::string ColumnName(TextId service, TextId key, bool of_call) const {
    return fmt::format("{}:{}{}", store_.text(service), of_call ? "call." : "",
                       key == kOperationKey ? "operation" : store_.text(key));
  }

  void Put(TextId service, Attribute attribute, bool of_call) {
    const std::tuple identity(service, attribute.key, of_call);
    auto known = columns_.find(identity);
    if (known == columns_.end()) {
      too_wide_ = columns_.size() >= limits::kMaxColumns;
      if (too_wide_) return;
      const std::string name = ColumnName(service, attribute.key, of_call);
      known = columns_.emplace(identity, data_.table.AddColumn(name, kAbsent)).first;
    }
    Column& column = data_.table.column(known->second);
    const std::string& value = store_.text(attribute.value);
    if (!value.empty()) column.Set(row_, column.Encode(value));
  }

  const SpanStore& store_;
  TraceData& data_;
  std::size_t root_status_;
  RowId row_ = 0;
  bool too_wide_ = false;
  absl::flat_hash_map<std::tuple<TextId, TextId, bool>, std::size_t> columns_;
  absl::flat_hash_set<std::pair<TextId, TextId>> dropped_;
};

}  // namespace

Status ExtractFacts(const SpanStore& store, TraceData& data) {
  std::vector<std::pair<Time, std::uint32_t>> starts;
  for (std::uint32_t trace = 0; trace < store.trace_count(); ++trace) {
    starts.emplace_back(std::ranges::min_element(store.spans(trace), {}, &Span::start)->start,
                        trace);
  }
  std::ranges::sort(starts, {}, [&](const auto& start) {
    return std::tie(start.first, store.trace_id(start.second));
  });
  FactExtractor extractor(store, data);
  for (const auto& [start, trace] : starts) RETURN_IF_ERROR(extractor.AddTrace(trace, start));
  data.outcome_column = kRootStatusColumn;
  data.span_count = store.span_count();
  return OkStatus();
}

}  // namespace tracelore
