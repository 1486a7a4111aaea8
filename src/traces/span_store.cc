#include "traces/span_store.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <algorithm>
#include <ranges>

#include "base/secrets/hiding.h"
#include "base/secrets/values.h"
#include "base/text.h"
#include "traces/json_fields.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxTextBytes = 256;
// Enough to see the whole of a secret that starts in the part which is kept.
constexpr std::size_t kMaxSearchedBytes = 4096;
constexpr std::size_t kBlockAttributes = 1 << 16;

// Some systems write a 64-bit id with leading zeros, and others without.
std::string_view Unpadded(std::string_view id) {
  return id.size() == 32 && id.starts_with("0000000000000000") ? id.substr(16) : id;
}

// Others trim the zeros before the first digit. Shorter ids are made up, and stay as they are.
void RestoreZeros(std::string& id) {
  constexpr std::size_t kMostTrimmed = 4;
  const std::size_t missing = (id.size() <= 16 ? 16 : 32) - id.size();
  if (missing > 0 && missing <= kMostTrimmed && std::ranges::all_of(id, absl::ascii_isxdigit))
    id.insert(0, missing, '0');
}

}  // namespace

TextId SpanStore::Intern(std::string_view text) {
  // Only what has been looked at is in the pool.
  if (const std::optional<TextId> known = texts_.Find(text)) return *known;
  const std::optional<std::string> hidden = HideSecrets(text.substr(0, kMaxSearchedBytes));
  if (!hidden && text.size() <= kMaxTextBytes) return texts_.Add(text);
  std::string shown(hidden ? *hidden : text);
  if (shown.size() > kMaxTextBytes) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(shown));
    shown = fmt::format("{}{:08x}", Abbreviated(shown, kMaxTextBytes - 50), hash);
  }
  if (real_values_ != nullptr) real_values_->Note(shown, text);
  return texts_.Add(shown);
}

KeyId SpanStore::InternKey(std::string_view key) {
  const KeyId id = keys_.Add(key);
  if (id < notes_.size()) return id;
  notes_.push_back({.current = id, .role = RoleOf(key), .secrecy = SecrecyByValue(key)});
  has_flags_ |= notes_.back().role == KeyRole::kFlagName;
  // A flag's name is no key to anything.
  if (notes_.back().role == KeyRole::kFlagName) notes_.back().secrecy = Secrecy::kNone;
  const KeyId current = InternKey(CurrentName(key));
  notes_[id].current = current;
  return id;
}

void SpanStore::AddPlain(KeyId key, std::string_view value) {
  if (value.empty()) return;
  const KeyNote note = notes_[key];
  const bool is_secret = note.secrecy != Secrecy::kNone && IsSecretValue(value, note.secrecy);
  const TextId id = is_secret ? Intern(HiddenSecret(value, note.secrecy)) : Intern(value);
  if (is_secret && real_values_ != nullptr) real_values_->Note(text(id), value);
  pending_.push_back({note.current, id});
}

void SpanStore::AddAttribute(std::string_view key, std::string_view value, AttributeMemo& memo) {
  if (value.empty()) return;
  if (const Attribute* known = memo.Find(key, value)) return pending_.push_back(*known);
  const std::size_t before = pending_.size();
  const TextId first_new = texts_.size();
  AddNew(key, value);
  // An id that comes only once would push out what recurs.
  if (pending_.size() == before + 1 && pending_.back().value < first_new)
    memo.Keep(key, value, pending_.back());
}

void SpanStore::AddNew(std::string_view key, std::string_view value) {
  const KeyId id = InternKey(key);
  if (role(id) == KeyRole::kTarget) {
    const std::size_t mark = value.find('?');
    if (mark != std::string_view::npos) AddPlain(InternKey("url.query"), value.substr(mark + 1));
    return AddPlain(InternKey("url.path"), value.substr(0, mark));
  }
  const auto add_field = [&](std::string_view name, std::string_view field) {
    AddPlain(InternKey(name), field);
  };
  if (!MayHoldJsonFields(value) || !ForEachJsonField(key, value, add_field)) AddPlain(id, value);
}

void SpanStore::FoldFlag() {
  if (!has_flags_) return;
  const Span pending{.attributes = pending_};
  const TextId name = Find(pending, KeyRole::kFlagName);
  if (name == 0) return;
  const TextId variant = Find(pending, KeyRole::kFlagVariant);
  const TextId value = variant != 0 ? variant : Find(pending, KeyRole::kFlagValue);
  std::erase_if(pending_, [&](Attribute it) { return role(it.key) >= KeyRole::kFlagName; });
  // A colon would end the name of the service.
  const KeyId key = InternKey(std::string(kFlagPrefix) + ReplaceAll(text(name), ":", "_"));
  if (value != 0 && role(key) == KeyRole::kOther) AddPlain(key, std::string(text(value)));
}

std::uint32_t SpanStore::NumberOfTrace(std::string_view id) {
  const std::string_view half = LowHalf(id);
  if (half.empty()) return trace_ids_.Add(id);
  const bool is_short = half.size() == id.size();
  const bool is_first_of_length = !std::exchange(has_length_.at(is_short ? 0 : 1), true);
  if (!has_length_[0] || !has_length_[1]) return trace_ids_.Add(id);
  for (std::uint32_t trace = 0; is_first_of_length && trace < trace_count(); ++trace)
    by_low_half_.try_emplace(std::string(LowHalf(trace_ids_[trace])), trace);
  const auto [known, is_new] = by_low_half_.try_emplace(std::string(half));
  if (is_new) known->second = trace_ids_.Add(id);
  if (!is_short && trace_id(known->second) == half) whole_ids_[known->second] = id;
  return is_short || trace_id(known->second) == id ? known->second : trace_ids_.Add(id);
}

const std::string& SpanStore::trace_id(std::uint32_t trace) const {
  const auto whole = whole_ids_.find(trace);
  return whole != whole_ids_.end() ? whole->second : trace_ids_[trace];
}

std::uint32_t SpanStore::AddResource() {
  const auto [known, is_new] = resource_numbers_.try_emplace(pending_, resources_.size());
  if (is_new) {
    Resource resource{Find({.attributes = pending_}, KeyRole::kServiceName)};
    if (resource.service == 0) {
      resource.service = Intern(kUnknownService);
      pending_.push_back({InternKey("service.name"), resource.service});
    }
    resource.attributes = pending_;
    resources_.push_back(std::move(resource));
  }
  pending_.clear();
  return known->second;
}

bool SpanStore::EnterTrace(std::string_view written) {
  if (!written.empty() && written == latest_.first) return true;
  lowered_id_ = Unpadded(Trim(written));
  absl::AsciiStrToLower(&lowered_id_);
  if (lowered_id_.find_first_not_of('0') == std::string::npos) return false;
  RestoreZeros(lowered_id_);
  latest_.first = written;
  latest_.second = NumberOfTrace(lowered_id_);
  return true;
}

bool SpanStore::Add(std::string_view trace_id, Span span) {
  if (span.id == 0 || !EnterTrace(trace_id)) {
    pending_.clear();
    ++refused_count_;
    return false;
  }
  FoldFlag();
  if (attribute_blocks_.empty() ||
      attribute_blocks_.back().size() + pending_.size() > attribute_blocks_.back().capacity())
    attribute_blocks_.emplace_back().reserve(std::max(kBlockAttributes, pending_.size()));
  std::vector<Attribute>& block = attribute_blocks_.back();
  block.insert(block.end(), pending_.begin(), pending_.end());
  span.attributes = std::span(block).last(pending_.size());
  pending_.clear();

  const std::uint32_t trace = latest_.second;
  latest_span_.resize(trace_ids_.size());
  if (span.parent_id == span.id && !span.shares_id) span.parent_id = 0;
  span.start = std::max(span.start, Time());
  span.end = std::max(span.end, span.start);
  spans_.push_back(span);
  earlier_span_.push_back(std::exchange(latest_span_[trace], spans_.size()));
  return true;
}

void SpanStore::SplitTrace(std::uint32_t trace,
                           const std::map<const Span*, std::uint32_t>& part_of) {
  const std::string id = trace_id(trace);
  std::vector<std::uint32_t> places;
  for (std::uint32_t place = std::exchange(latest_span_[trace], 0); place != 0;
       place = earlier_span_[place - 1])
    places.push_back(place);
  for (const std::uint32_t place : std::views::reverse(places)) {
    const std::uint32_t part = part_of.at(&spans_[place - 1]);
    const std::uint32_t own =
        part == 0 ? trace : trace_ids_.Add(fmt::format("{}#{}", id, part + 1));
    latest_span_.resize(trace_ids_.size());
    earlier_span_[place - 1] = std::exchange(latest_span_[own], place);
  }
}

TextId SpanStore::Find(const Span& span, KeyRole role) const {
  for (const Attribute& attribute : span.attributes) {
    if (notes_[attribute.key].role == role) return attribute.value;
  }
  return 0;
}

std::optional<std::uint32_t> SpanStore::FindTrace(std::string_view id) const {
  std::string spelled = Lower(Unpadded(id));
  RestoreZeros(spelled);
  if (const std::optional<std::uint32_t> trace = trace_ids_.Find(spelled)) return trace;
  const auto known = by_low_half_.find(std::string(LowHalf(spelled)));
  return known != by_low_half_.end() && !known->first.empty() ? std::optional(known->second)
                                                              : std::nullopt;
}

void SpanStore::ExpectSpans(std::uint32_t trace) const {
  for (std::uint32_t place = latest_span_[trace]; place != 0; place = earlier_span_[place - 1]) {
    __builtin_prefetch(&spans_[place - 1].id);
    __builtin_prefetch(&spans_[place - 1].attributes);
  }
}

void SpanStore::ListSpans(std::uint32_t trace, std::vector<const Span*>& spans) const {
  spans.clear();
  for (std::uint32_t place = latest_span_[trace]; place != 0; place = earlier_span_[place - 1])
    spans.push_back(&spans_[place - 1]);
}

}  // namespace tracelore
