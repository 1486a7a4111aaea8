#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "traces/call_tree.h"
#include "traces/trace_data.h"

namespace tracelore {

// Writes the attributes of spans into the rows of a table, in columns named SERVICE:KEY.
class FactWriter {
 public:
  // `is_output` is as in FactOptions, and may be empty.
  FactWriter(std::function<bool(const std::string&)> is_output, TraceData& data);

  // Rows must come in order.
  void StartRow(RowId row);
  void AddSpan(const CallTree::Node& node, bool has_traced_callee, bool is_on_path);
  void AddSilentService(TextId service, const std::vector<Attribute>& resource);

  // Where a service was called, as SERVICE:peer.address.
  void AddAddress(TextId service, TextId address);

  bool is_too_wide() const { return is_too_wide_; }

 private:
  struct Slot {
    std::optional<std::size_t> column;
    std::string name;
    bool is_output = false;
    bool is_address = false;
    bool was_left_out = false;
    bool is_inner = false;
    // Most columns repeat a few values, whose codes are kept here.
    std::array<std::pair<TextId, Code>, 8> recent{};
  };

  Slot& SlotOf(TextId service, KeyId key, bool is_call);
  Slot& FindSlot(std::uint64_t id, TextId service, KeyId key, bool is_call);
  void Put(Slot& slot, TextId value);

  std::function<bool(const std::string&)> is_output_;
  TraceData& data_;
  const SpanStore& store_;
  RowId row_ = 0;
  bool is_too_wide_ = false;
  absl::node_hash_map<std::uint64_t, Slot> slots_;
  // Some of them again, since each attribute of each span asks.
  std::array<std::pair<std::uint64_t, Slot*>, 1024> recent_slots_{};
  // For each service, the resource that was last written to this row.
  absl::flat_hash_map<TextId, const Resource*> written_;
};

}  // namespace tracelore
