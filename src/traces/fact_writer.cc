#include "traces/fact_writer.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/mix.h"

namespace tracelore {
namespace {

// Keys that no span has.
constexpr KeyId kOperationKey = (KeyId{1} << 31) - 1;
constexpr KeyId kServiceKey = kOperationKey - 1;
constexpr KeyId kAddressKey = kOperationKey - 2;
constexpr std::array<std::string_view, 3> kOwnKeys = {"operation", "service.name", "peer.address"};

}  // namespace

FactWriter::FactWriter(std::function<bool(const std::string&)> is_output, TraceData& data)
    : is_output_(std::move(is_output)), data_(data), store_(data.spans) {}

void FactWriter::StartRow(RowId row) {
  row_ = row;
  written_.clear();
}

inline FactWriter::Slot& FactWriter::SlotOf(TextId service, KeyId key, bool is_call) {
  const std::uint64_t id = std::uint64_t{service} << 32 | key << 1 | (is_call ? 1U : 0U);
  auto& [known, slot] = recent_slots_[Mix(id) % recent_slots_.size()];
  if (std::exchange(known, id) != id || slot == nullptr)
    slot = &FindSlot(id, service, key, is_call);
  return *slot;
}

FactWriter::Slot& FactWriter::FindSlot(std::uint64_t id, TextId service, KeyId key, bool is_call) {
  const auto [place, is_new] = slots_.try_emplace(id);
  Slot& slot = place->second;
  if (!is_new) return slot;
  const std::string_view name =
      key >= kAddressKey ? kOwnKeys.at(kOperationKey - key) : store_.key(key);
  slot.name = fmt::format("{}:{}{}", store_.text(service),
                          is_call && DescribesCall(name) ? "call." : "", name);
  slot.is_output = is_output_ && is_output_(slot.name);
  slot.is_address = is_call && IsPeerAddress(name);
  return slot;
}

// An empty value is one that must not be known.
void FactWriter::Put(Slot& slot, TextId value) {
  if (!slot.column) {
    is_too_wide_ |= data_.table.columns().size() >= limits::kMaxColumns;
    if (is_too_wide_) return;
    slot.column = data_.table.AddColumn(slot.name, kAbsent);
  }
  Column& column = data_.table.column(*slot.column);
  if (value == 0) {
    if (column[row_] == kAbsent) column.Set(row_, kUnknown);
    return;
  }
  auto& [known, code] = slot.recent[Mix(value) % slot.recent.size()];
  if (std::exchange(known, value) != value) code = column.Encode(store_.text(value));
  column.AddValue(row_, code);
}

void FactWriter::AddSpan(const CallTree::Node& node, bool has_traced_callee, bool is_on_path) {
  const Resource& resource = store_.resource(*node.span);
  if (std::exchange(written_[node.service], &resource) != &resource) {
    Put(SlotOf(node.service, kServiceKey, false), node.service);
    for (const Attribute& attribute : resource.attributes) {
      if (store_.role(attribute.key) != KeyRole::kServiceName)
        Put(SlotOf(node.service, attribute.key, false), attribute.value);
    }
  }
  // The name of a fragment would only tell that its parent was lost.
  if ((node.span->is_entry() || (node.is_root && !node.is_fragment)) && node.span->name != 0)
    Put(SlotOf(node.service, kOperationKey, false), node.span->name);
  for (const Span* record : node.records) {
    for (const Attribute& attribute : record->attributes) {
      Slot& slot = SlotOf(node.service, attribute.key, node.span->is_call());
      if (!node.is_request && !std::exchange(slot.is_inner, true))
        data_.inner_columns.insert(slot.name);
      if (!slot.is_address || !has_traced_callee) {
        Put(slot, slot.is_output && (is_on_path || node.failed) ? 0 : attribute.value);
      } else if (!std::exchange(slot.was_left_out, true)) {
        data_.callee_addresses.insert(slot.name);
      }
    }
  }
}

void FactWriter::AddAddress(TextId service, TextId address) {
  Put(SlotOf(service, kAddressKey, false), address);
}

void FactWriter::AddSilentService(TextId service, const std::vector<Attribute>& resource) {
  written_[service] = nullptr;
  Put(SlotOf(service, kServiceKey, false), service);
  for (const Attribute& attribute : resource)
    Put(SlotOf(service, attribute.key, false), attribute.value);
}

}  // namespace tracelore
